"""What a piece of work costs the processes that do it."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count

import psutil

from tests.support.installation import EARMARK


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float
    #: The resident memory of the largest process, sampled every 10 ms.
    megabytes: float

    def __str__(self):
        return f"{self.wall:8.3f}{self.cpu:8.3f}{self.megabytes:8.0f}"


def cost_to(process, work, repeats=1):
    """Of one run of `work`, to a process that outlives it, and to all that it starts."""
    before = _cpu(process)
    wall, megabytes = _watch(process, lambda: [work() for _ in range(repeats)])
    return Cost(wall / repeats, (_cpu(process) - before) / repeats, megabytes)


def cost_of_command(installation, *arguments, status=0, until=None):
    """Up to its end, or for one that serves, up to the return of `until`."""
    start, before = time.perf_counter(), os.times()
    with installation.log.open("a") as log:
        command = psutil.Popen(
            [*EARMARK, *map(str, arguments)],
            env=installation.environment,
            cwd=installation.folder,
            stdout=log,
            stderr=subprocess.STDOUT,
        )
    try:
        _, megabytes = _watch(command, until or command.communicate)
        cost = Cost(time.perf_counter() - start, 0, megabytes)
        if until:
            return replace(cost, cpu=_cpu(command))
    finally:
        if command.poll() is None:
            command.terminate()
            command.communicate()
    assert command.returncode == status, installation.log.read_text()[-2000:]
    return replace(cost, cpu=sum(os.times()[2:4]) - sum(before[2:4]))


def _family(process):
    """A job has a process of its own, which may begin and end during a case."""
    with suppress(psutil.NoSuchProcess):
        return [process, *process.children(recursive=True)]
    return []


def _each(processes, measure):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            yield measure(process)


def _cpu(process):
    """The time of a process that has ended is in its parent's."""
    return sum(_each(_family(process), lambda one: sum(one.cpu_times()[:4])))


def _watch(process, work):
    sizes, done, family = [], threading.Event(), _family(process)

    def sample():
        for turn in count(1):
            sizes.extend(_each(family, lambda one: one.memory_info().rss))
            if done.wait(0.01):
                return
            if turn % 25 == 0:
                family[:] = _family(process)

    sampler = threading.Thread(target=sample)
    sampler.start()
    start = time.perf_counter()
    try:
        work()
        wall = time.perf_counter() - start
    finally:
        done.set()
        sampler.join()
    return wall, max(sizes) / 1e6
