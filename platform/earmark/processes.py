"""Ties the lives of Earmark's processes together, so that none is left behind.

All that differs between Linux, macOS and Windows in running them is here.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def exit_after(wait: Callable[[], object]) -> None:
    """End this process as soon as `wait` returns, with any others of the group that it leads."""

    def watch() -> None:
        wait()
        kill_group(os.getpid())
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


def await_end_of_parent(pid: int) -> None:
    """Not by reading a pipe from it: on Windows, numpy cannot load while a thread reads stdin."""
    if sys.platform == "win32":
        import _winapi

        # It cannot be opened if it has ended already.
        with suppress(OSError):
            parent = _winapi.OpenProcess(_winapi.SYNCHRONIZE, False, pid)
            _winapi.WaitForSingleObject(parent, _winapi.INFINITE)
    else:
        while os.getppid() == pid:
            time.sleep(0.2)


def lead_group() -> None:
    """Ctrl-C then passes this process by, and `kill_group` reaches those that it starts."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setpgid(0, 0)


def kill_group(leader: int) -> None:
    if sys.platform == "win32":
        taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(leader)], capture_output=True)
    else:
        # macOS refuses when only zombies are left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(leader, signal.SIGKILL)


def give_way(*, to_all: bool = False) -> None:
    """Lower the priority of this process, and of those that it starts from now on."""
    if sys.platform == "win32":
        import ctypes

        level = subprocess.IDLE_PRIORITY_CLASS if to_all else subprocess.BELOW_NORMAL_PRIORITY_CLASS
        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, level)
    else:
        os.nice(10 if to_all else 5)


def be_first_to_go() -> None:
    """When memory runs out, Linux then kills this process sooner than a server."""
    if sys.platform == "linux":
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("500")


def peak_bytes() -> float:
    """The most memory that this process has had. Windows does not say, so there it is endless."""
    if sys.platform == "win32":
        return float("inf")
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


class SupervisedWorker(threading.Thread):
    """Keeps a worker running. It ends with this process, even if this one is killed."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.stopping = threading.Event()

    def run(self) -> None:
        command = [sys.executable, "-P", "-m", "earmark", "worker", "--supervised"]
        while not self.stopping.is_set():
            with subprocess.Popen(
                [*command, str(os.getpid())],
                stdin=subprocess.DEVNULL,
                # Ctrl-C is for the server alone. The first is ignored on Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            ) as worker:
                while not self.stopping.wait(1) and worker.poll() is None:
                    pass
                # Safe at any point: its jobs' processes follow it, and the jobs run again.
                worker.kill()

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *exception: object) -> None:
        self.stopping.set()
        self.join()
