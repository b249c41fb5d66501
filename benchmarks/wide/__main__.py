"""uv run python -m benchmarks.wide [--only TEXT]... [--skip TEXT]... [--sizes 1 10] [--list]"""

import argparse
import sys
import tempfile
import traceback
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.wide import commands, library, player, served
from benchmarks.wide.site import Site
from tests.support.postgres import Postgres

CASES = {**library.CASES, **commands.CASES, **player.CASES, **served.CASES}
HEADINGS = f"{'wall s':>8}{'CPU s':>8}{'peak MB':>8}"
WIDTH = max(map(len, CASES)) + 1


def chosen():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wide")
    text = {"action": "append", "metavar": "TEXT", "default": []}
    parser.add_argument("--only", **text, help="Run the cases whose name holds this.")
    parser.add_argument("--skip", **text, help="Leave out those whose name holds this.")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[1, 10], help="Multiples of the usual size."
    )
    parser.add_argument("--list", action="store_true", help="Name the cases, and run none.")
    parser.add_argument("--postgresql", action="store_true", help="Instead of SQLite.")
    asked = parser.parse_args()
    for part in asked.only + asked.skip:
        if not any(part in name for name in CASES):
            parser.error(f"no case's name holds '{part}'. See --list.")
    if min(asked.sizes) < 1:
        parser.error("a size is at least 1.")
    names = [name for name in CASES if any(part in name for part in asked.only or [""])]
    return [name for name in names if not any(part in name for part in asked.skip)], asked


def run(name, sites):
    """Prints its row, which ends with the growth from the first size to the last."""
    print(f"{name:{WIDTH}}", end="", flush=True)
    costs = []
    for site in sites:
        costs.append(CASES[name](site))
        print(costs[-1] or " " * len(HEADINGS), end="", flush=True)
    if len(costs) > 1 and all(costs):
        first, last = costs[0], costs[-1]
        growth = last.cpu / max(first.cpu, 0.002), last.megabytes / first.megabytes
        print(f"{growth[0]:8.1f}{growth[1]:8.1f}", end="")
    print(flush=True)


def main():
    names, asked = chosen()
    if asked.list:
        return print("\n".join(names))
    sizes, failed = sorted(set(asked.sizes)), []
    growth = len(sizes) > 1
    titles = (f"{f'{size} × the usual size':>24}" for size in sizes)
    print(" " * WIDTH + "".join(titles) + f"{'growth':>16}" * growth)
    print(" " * WIDTH + HEADINGS * len(sizes) + f"{'CPU':>8}{'memory':>8}" * growth)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        postgres = stack.enter_context(Postgres()) if asked.postgresql else None
        sites = [stack.enter_context(closing(Site(folder / str(n), n, postgres))) for n in sizes]
        for name in names:
            try:
                run(name, sites)
            except Exception:
                # One case must not cost the rest of a long run.
                print(f"  failed\n{traceback.format_exc(-3)}", flush=True)
                failed.append(name)
    return f"Failed: {'; '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
