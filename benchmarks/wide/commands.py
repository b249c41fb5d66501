"""From the command line, start-up included. A case with no larger size gives None for it."""

import shutil
from contextlib import closing
from functools import partial
from importlib.util import find_spec

import yaml

from benchmarks.stored import add_answers, write_rating_study
from benchmarks.wide.answers import ANALYSES, PER_LISTENER, SENTENCES, SYSTEMS, rating
from benchmarks.wide.files import SHAPES, saved_as
from tests.support.installation import is_healthy
from tests.support.waiting import wait_for

OUT = ("--out", "out")


def one_size(case):
    return lambda site: case(site) if site.scale == 1 else None


def faulty_study(site):
    (site.folder / "faulty.yaml").write_text("slug: study\nparts: [{name: a, paradigm: ratng}]")
    return site.command("plan", "faulty.yaml", status=2)


def empty_home(site):
    with closing(site.beside("empty")) as empty:
        return empty.command("close", "nothing", status=2)


def start(command, site):
    with closing(site.beside(command)) as new:
        ready = partial(wait_for, lambda: is_healthy(new.origin))
        return new.command(command, "--port", new.port, until=ready)


def restore(site):
    assert site.backup
    with closing(site.beside("restored")) as empty:
        return empty.command("restore", site.folder / "backup.zip")


def open_study(site, listeners, **keys):
    """On the usual number of clips, which are short, for cases that never touch their sound."""
    sizes = {"systems": SYSTEMS, "sentences": SENTENCES, "listeners": listeners}
    site.run("load", path := write_rating_study(site.folder, "study", **sizes, **keys), "--open")
    return path


def finish_study(site, listeners, *, spare=0, **keys):
    """`spare` of its lists stay free."""
    open_study(site, listeners, **keys)
    add_answers(site, "study", listeners - spare)


def load_again(site):
    with closing(site.beside("draft")) as new:
        new.run("load", site.study_file)
        added = site.write_system(SYSTEMS, site.study_file.parent / "audio")
        try:
            return new.command("load", site.study_file)
        finally:
            shutil.rmtree(added)


def import_webmushra(site):
    """A MUSHRA page of eight systems and a reference for each sentence."""
    pages = [
        {
            "type": "mushra",
            "id": f"s{n}",
            "content": "How close is each to the reference?",
            "reference": f"audio/v0/s{n}.wav",
            "stimuli": {f"v{system}": f"audio/v{system}/s{n}.wav" for system in range(1, 9)},
        }
        for n in range(SENTENCES * site.scale)
    ]
    (site.folder / "webmushra.yaml").write_text(yaml.safe_dump({"pages": pages}))
    audio = ("--audio", site.study_file.parent)
    return site.command("import", "webmushra.yaml", *audio, "--out", "imported")


def publish(site):
    """Of a closed study whose report is written."""
    with closing(site.beside("closed")) as new:
        new.run("load", site.study_file, "--open")
        add_answers(new, "study", site.listeners)
        new.run("close", "study")
        new.run("export", "study", *OUT)
        return new.command("export", "study", "--publish", "--out", "published")


def advance(site):
    with closing(site.beside("rounds")) as new:
        rounds = {"part": "mos", "keep": [10], "advance": "manual"}
        finish_study(new, site.listeners, per_listener=PER_LISTENER, rounds=rounds)
        return new.command("advance", "study")


def erase(site):
    site.answered().run("invite", "study", "leaving")
    return site.command("erase", "study", "leaving", "--yes")


def export_million(site):
    """A tenth of it at the usual size. Memory should not grow."""
    with closing(site.beside("million")) as new:
        finish_study(new, listeners := 100 * site.scale, per_listener=1000)
        cost = new.command("export", "study", *OUT)
        with (new.folder / "out" / "responses.csv").open() as rows:
            assert sum(1 for _ in rows) == 1 + 1000 * listeners
    return cost


def analyze(name, site):
    case = ANALYSES[name]
    options = (f"--option={key}={value}" for key, value in (case.options or {}).items())
    return site.command(
        "analyze", site.answers_file(name), "--paradigm", case.paradigm, *options, *OUT
    )


def analyze_files(shape, site):
    options = (f"--{key}={value}" for key, value in SHAPES[shape][1].items())
    return site.command("analyze", saved_as(shape, site), "--paradigm", "rating", *options, *OUT)


def compare(site):
    rating(site.scale, seed=1).to_csv(site.folder / "second.csv", index=False)
    files = site.answers_file("rating"), "second.csv"
    return site.command("compare", *files, "--paradigm", "rating", *OUT)


def power(site, *more):
    pilot = site.answers_file("rating")
    return site.command("power", pilot, "--paradigm", "rating", "--difference", 0.2, *more, *OUT)


def compare_groups(site):
    groups = ("--by", "Style", "--groups", "plain", "stressed")
    return site.command("compare-groups", site.recordings, *groups, *OUT)


def recognize_language(system, site):
    """The first run, which decodes. It is left out without the extra `language`."""
    with closing(site.beside(system)) as new:
        options = ("--system", system, "--label", "Style", "--jobs", 1)
        return new.command("recognize-language", site.recordings, *options, *OUT)


CASES = {
    "command --help": one_size(lambda site: site.command("--help")),
    "command plan, a faulty study": one_size(faulty_study),
    "command setting up an empty home": one_size(empty_home),
    "command serve, until ready": one_size(partial(start, "serve")),
    "command demo, until ready": one_size(partial(start, "demo")),
    "command plan": lambda site: site.command("plan", site.study_file, "--out", "lists.csv"),
    "command load --open": lambda site: site.loading,
    "command load, with one more system": load_again,
    "command import, from webMUSHRA": import_webmushra,
    "command simulate": lambda site: site.answered().command("simulate", "study", *OUT),
    "command export, while open": lambda site: site.answered().command("export", "study", *OUT),
    "command export, 100,000 and a million": export_million,
    "command export --publish": publish,
    "command invite": lambda site: site.answered().command("invite", "study", "a", "b", "c"),
    "command erase": erase,
    "command add-listeners": lambda site: site.answered().command("add-listeners", "study", 10),
    "command advance": advance,
    "command backup": lambda site: site.backup,
    "command restore": restore,
    **{f"command analyze {name}": partial(analyze, name) for name in ANALYSES},
    **{f"command analyze, from {shape}": partial(analyze_files, shape) for shape in SHAPES},
    "command compare": compare,
    "command power": power,
    "command power --stop-early": lambda site: power(
        site, "--stop-early", "--option=planned=s1 vs s0"
    ),
    "command compare-groups": compare_groups,
    **{
        f"command recognize-language {system}": partial(recognize_language, system)
        for system in ("pprlm", "acoustic")
        if find_spec("pocketsphinx")
    },
}
