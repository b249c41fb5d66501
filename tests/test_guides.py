"""The tutorial and the guides work as written, on tiny generated inputs."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
import yaml

from tests.support import webmushra
from tests.support.guide_reader import Reader
from tests.support.manual import PAGES, ROOT, blocks
from tests.support.prolific_stand_in import stand_in_for
from tests.support.rhymes import rhyme_rows
from tests.support.studies import RATE, tone, write_study

TUTORIAL = ROOT / "docs/first-study.md"
GUIDES = [TUTORIAL, *sorted(ROOT.glob("docs/guides/*.md"))]


def numbered(count):
    return [f"{number + 1:02}" for number in range(count)]


def place(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    return Path(name)


def clips(files):
    for number, file in enumerate(files):
        soundfile.write(place(file), tone(300 + 10 * number), RATE)


def folder(name, subfolders, files):
    clips(f"{name}/{one}/{file}.wav" for one, file in product(subfolders, files))


def table(name, rows):
    pd.DataFrame(rows, dtype=str).to_csv(name, index=False)
    clips(row["file"] for row in rows)


def ratings(**columns):
    rows = pd.DataFrame(product(*columns.values()), columns=list(columns))
    return rows.assign(answer=np.random.default_rng(0).integers(1, 6, len(rows)))


def study_file(page, slug):
    files = (yaml.safe_load(one.text) for one in blocks(page) if one.language == "yaml")
    return next(one for one in files if one.get("slug") == slug)


def first_study(reader):
    folder("audio", ["natural", "baseline", "proposed"], numbered(6))


def tutorial_files(reader):
    first_study(reader)
    Path("study.yaml").write_text(yaml.safe_dump(study_file(PAGES[TUTORIAL], "naturalness")))


def finished_tutorial(reader):
    tutorial_files(reader)
    reader.run([["load", "study.yaml", "--open"]])
    reader.wait_for_listeners()


def mos_on_prolific(reader):
    cells = product(["proposed", "baseline", "c", "d", "e"], numbered(20))
    rows = [{"file": f"{a}/{b}.wav", "system": a, "sentence": b} for a, b in cells]
    rows += [{"file": f"extra/practice-{n}.wav", "role": "practice"} for n in range(3)]
    checks = enumerate("51" * 5)
    rows += [{"file": f"extra/check-{n}.wav", "role": "check", "expected": e} for n, e in checks]
    table("stimuli.csv", rows)
    reader.run([["account", "ada"]])


def prolific(reader):
    study = write_study(Path(), slug="accents")
    reader.run([["load", str(study)], ["prolific", "set-up", "accents"], ["open", "accents"]])


def discrimination(reader):
    folder("audio", "abcdef", numbered(10))
    folder("codecs", ["original", "mp3", "opus"], numbered(4))


def annotating(reader):
    clips(
        f"audio/{language}/{language}{n}.wav" for language, n in product(["dutch", "thai"], "123")
    )


def old_file(reader):
    rows = ratings(listener="1234", signal="abc", condition=["Reference", "Anchor", "x", "y"])
    rows["score"] = (rows.pop("answer") * 15).mask(rows["condition"] == "Reference", 100)
    rows.assign(kept_by_authors=1).to_csv("codecs.csv", index=False)


def reviewer(reader):
    listeners = [f"EN0{number}" for number in numbered(6)]
    rows = ratings(listener=listeners, system=["team10", "team13"], sentence="ab", speaker="ABCD")
    rows["gender"] = np.where(rows["speaker"] < "C", "female", "male")
    rows.to_csv("ratings.csv", index=False)


def paper(reader):
    rows = ratings(listener="abcd", system=["natural", "ckpt_40k", "vits"], sentence="123")
    rows.to_csv("answers.csv", index=False)


def rhyme_tests(reader):
    page = PAGES[ROOT / "docs/guides/rhyme-tests.md"]
    clips(re.findall(r"^\S+\.wav", page, re.MULTILINE))
    rows = rhyme_rows()
    table(
        "days.csv",
        [one | {"session": ("test", "training")[n % 8 // 4]} for n, one in enumerate(rows)],
    )
    heard = pd.DataFrame(rows).rename(columns={"file": "stimulus", "word": "truth"})
    answers = heard.merge(pd.Series(list("abc"), name="listener"), how="cross")
    answers.assign(answer=answers["pair"].str.split("|").str[0]).to_csv("answers.csv", index=False)
    for slug, only_after in ("pre-test", []), ("post-test", "training"):
        study = study_file(page, "training") | {"slug": slug, "only_after": only_after}
        study["parts"][0]["where"] = {"session": "test"}
        del study["parts"][0]["feedback"], study["parts"][0]["repeats"]
        Path(f"{slug}.yaml").write_text(yaml.safe_dump(study))


def from_webmushra(reader):
    config = webmushra.config_of(webmushra.mushra("one"), webmushra.mushra("two"))
    for name, content in webmushra.files_of(config).items():
        place("webMUSHRA/" + name.replace("test.yaml", "codecs.yaml")).write_bytes(content)


#: What each page takes its reader to have already.
INPUTS = {
    "first-study": first_study,
    "annotating": annotating,
    "discrimination": discrimination,
    "from-webmushra": from_webmushra,
    "mos-on-prolific": mos_on_prolific,
    "old-file": old_file,
    "paper": paper,
    "prolific": prolific,
    "public-link": tutorial_files,
    "publishing": finished_tutorial,
    "reviewer": reviewer,
    "rhyme-tests": rhyme_tests,
}


@pytest.fixture
def reader(http, settings, tmp_path, monkeypatch, quickly):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("earmark.home.start_django", lambda: None)
    settings.MEDIA_ROOT = tmp_path / "stored"
    with stand_in_for(settings) as stand_in:
        yield Reader(http, stand_in)


@pytest.mark.slow
@pytest.mark.parametrize("path", GUIDES, ids=lambda path: path.stem)
def test_a_guide_works_as_written(path, reader):
    if prepare := INPUTS.get(path.stem):
        prepare(reader)
    reader.follow(PAGES[path])
    assert reader.commands_run
    named = re.findall(r"`([\w-]+/[\w./-]+)`", PAGES[path])
    promised = [Path(name) for name in named if Path(name).parts[0] in reader.folders_written]
    assert [file for file in promised if not file.exists()] == []
