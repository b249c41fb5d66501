"""uv run python -m benchmarks.wide [--only NAME]... [--usual-only] [--postgresql]"""

import argparse
import tempfile
from contextlib import closing, nullcontext
from pathlib import Path

from benchmarks.wide import commands, library, served
from benchmarks.wide.site import Site
from tests.support.postgres import Postgres

CASES = {**library.CASES, **commands.CASES, **served.CASES}
HEADINGS = f"{'wall s':>8}{'CPU s':>8}{'peak MB':>8}"


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.wide")
    parser.add_argument("--only", action="append", metavar="NAME", help="Part of a case's name.")
    parser.add_argument("--usual-only", action="store_true", help="Leave out the larger size.")
    parser.add_argument("--postgresql", action="store_true", help="Instead of SQLite.")
    asked = parser.parse_args()
    names = [name for name in CASES if any(part in name for part in asked.only or [""])]
    if not names:
        parser.error(f"no such case. There are: {', '.join(CASES)}")

    print(f"{'':40}{'usual size':>24}{'ten times':>24}{'growth':>16}")
    print(f"{'':40}{HEADINGS}{HEADINGS}{'CPU':>8}{'memory':>8}")
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres() if asked.postgresql else nullcontext() as postgres,
        closing(Site(Path(folder, "usual"), 1, postgres)) as usual,
        closing(Site(Path(folder, "large"), 10, postgres)) as large,
    ):
        for name in names:
            print(f"{name:40}{(first := CASES[name](usual))}", end="", flush=True)
            if not asked.usual_only and (second := CASES[name](large)):
                growth = second.cpu / max(first.cpu, 0.002), second.megabytes / first.megabytes
                print(f"{second}{growth[0]:8.1f}{growth[1]:8.1f}", end="")
            print(flush=True)


if __name__ == "__main__":
    main()
