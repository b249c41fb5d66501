"""Ties the lives of Earmark's processes together, so that none is left behind."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress


def exit_after(wait: Callable[[], object]) -> None:
    """End this process as soon as `wait` returns."""

    def watch() -> None:
        wait()
        os._exit(0)

    threading.Thread(target=watch, daemon=True).start()


class SupervisedWorker(threading.Thread):
    """Keeps a worker running. It ends with its standard input, even if this process is killed."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.stopping = threading.Event()

    def run(self) -> None:
        command = [sys.executable, "-P", "-m", "earmark", "worker", "--supervised"]
        while not self.stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
                while not self.stopping.wait(1) and worker.poll() is None:
                    pass
                # Safe at any point: a job that is cut short runs again.
                worker.kill()
                if sys.platform != "win32":
                    # With any processes that its job started.
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(worker.pid, signal.SIGKILL)

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, *exception: object) -> None:
        self.stopping.set()
        self.join()
