"""Makes the home that every later version must open whole, with a backup and its exports.

    uv run python -m tests.production.make_stored_home NAME

Add one for a release that changes what is stored. Never make an earlier release's again.
"""

import shutil
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.installation import Installation
from tests.support.listeners import ApiListener
from tests.support.operating import connect, report_jobs, set_up
from tests.support.rounds import in_rounds, rate
from tests.support.studies import RATING, grid, write_study
from tests.support.waiting import wait_for

STORED_HOMES = Path(__file__).with_name("stored_homes")
ROWS = grid(system=["alpha", "beta"], sentence=["s1", "s2"])
TAGGING = {"name": "acts", "paradigm": "tagging", "labels": ["greeting", "thanks"]}
TITLE = "Tones, judged by simulated listeners"


def answer(step):
    return ["thanks"] if step["paradigm"] == "tagging" else 1 + step["position"] % 5


def populate(site):
    """A draft, a closed study with its report, and two open ones with listeners under way."""
    studies = {
        "closed": {"rows": ROWS},
        "open": {"rows": ROWS, "parts": [RATING, TAGGING]},
        "rounds": in_rounds(),
    }
    set_up(site, **{slug: keys | {"title": TITLE} for slug, keys in studies.items()})
    site.run("load", write_study(site.folder / "draft", slug="draft", rows=ROWS, title=TITLE))
    server = site.serve()

    def listener(slug, name):
        return ApiListener(site.http, slug, participant=f"simulated-{name}")

    for name in "12":
        listener("closed", name).finish(lambda step, name=name: int(name) + step["position"] % 3)
        rate(listener("rounds", name))
    listener("open", "finished").finish(answer)
    listener("open", "withdrawn").withdraw()
    under_way = listener("open", "under-way")
    under_way.answer(under_way.steps()[0], 4, rt_ms=812.5, plays=[1])
    site.run("close", "closed")
    wait_for(lambda: report_jobs(site, "closed") == [("done", 1)])
    server.terminate()
    server.wait()
    return studies


def make(target):
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Installation(Path(scratch), DATABASE_URL="", REDIS_URL="")) as site,
    ):
        kept = site.folder / "kept"
        for slug in populate(site):
            for table in site.export(slug).glob("*.csv"):
                (kept / "exports" / slug).mkdir(parents=True, exist_ok=True)
                shutil.copy(table, kept / "exports" / slug)
        with connect(site) as database:
            # No password or token in it is of use to anyone.
            database.executescript(
                "UPDATE auth_user SET password = '!';"
                "UPDATE accounts_apitoken SET digest = 'revoked';"
                "VACUUM"
            )
        site.run("backup", kept / "backup.zip")
        shutil.copytree(
            site.home, kept / "home", ignore=shutil.ignore_patterns("secret-key", "lock")
        )
        target.parent.mkdir(exist_ok=True)
        with tarfile.open(target, "w:xz") as archive:
            for path in sorted(kept.iterdir()):
                archive.add(path, path.name, filter=_ownerless)


def _ownerless(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    target = STORED_HOMES / f"{sys.argv[1]}.tar.xz"
    make(target)
    print(f"Wrote {target.name}: {target.stat().st_size:,} bytes")
