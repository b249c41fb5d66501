import os
import time


def timed(work):
    """Wall seconds, and the processor seconds of the commands that it ran."""
    start, before = time.perf_counter(), os.times()
    work()
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
