"""What a piece of work costs the processes that do it."""

import os
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace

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


def cost_to(processes, work, repeats=1):
    """Of one run of `work`, to processes that outlive it."""
    before = _cpu(processes)
    wall, megabytes = _watch(processes, lambda: [work() for _ in range(repeats)])
    return Cost(wall / repeats, (_cpu(processes) - before) / repeats, megabytes)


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
        _, megabytes = _watch([command], until or command.communicate)
        cost = Cost(time.perf_counter() - start, 0, megabytes)
        if until:
            return replace(cost, cpu=_cpu([command, *command.children(recursive=True)]))
    finally:
        if command.poll() is None:
            command.terminate()
            command.communicate()
    assert command.returncode == status, installation.log.read_text()[-2000:]
    return replace(cost, cpu=sum(os.times()[2:4]) - sum(before[2:4]))


def _cpu(processes):
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def _watch(processes, work):
    sizes, done = [], threading.Event()

    def sample():
        with suppress(psutil.NoSuchProcess):
            while True:
                sizes.extend(process.memory_info().rss for process in processes)
                if done.wait(0.01):
                    return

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
