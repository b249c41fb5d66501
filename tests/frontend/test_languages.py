"""The catalogues, and a study's language reaching everything that its listeners read."""

import ast
import gettext
import io
import re
import subprocess
from functools import cache
from pathlib import Path

import pytest

import earmark_experiments
import earmark_frontend
from earmark_experiments.protocol.paradigms import PLAYER_WORDS
from earmark_experiments.protocol.paradigms.scales import PRESETS
from earmark_experiments.protocol.study.schema import Protocol
from earmark_frontend.translation import LOCALE, translate
from tests.support.experimenters import HOME, Form, account, logged_in
from tests.support.needs import program
from tests.support.studies import RATING
from tests.support.tour import PARTS

LANGUAGES = ["cs", "de", "es", "fi", "fr", "zh"]
SETTINGS = f"{HOME}design/settings/"


@cache
def marked():
    sources = (
        path.read_text("utf-8")
        for package in (earmark_frontend, earmark_experiments)
        for path in Path(package.__file__).parent.rglob("*.py")
    )
    return {
        node.args[0].value
        for source in sources
        if "gettext_noop as _" in source
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "_"
    }


def entries(compiled):
    found = gettext.GNUTranslations(io.BytesIO(compiled))._catalog
    return {english: text for english, text in found.items() if english}


def catalogue(language, suffix):
    return LOCALE / language / "LC_MESSAGES" / f"django.{suffix}"


def placeholders(text):
    return sorted(re.findall(r"\{.*?\}", text))


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_marked_string_is_translated_with_its_placeholders(language):
    translated = entries(catalogue(language, "mo").read_bytes())
    assert translated.keys() == marked() >= {*PLAYER_WORDS.values()}
    for english, text in translated.items():
        assert placeholders(text) == placeholders(english), english
    for _, labels in PRESETS.values():
        assert len({translated[label] for label in labels}) == len(labels)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_compiled_catalogue_is_up_to_date(language):
    source = catalogue(language, "po")
    compiled = subprocess.check_output([program("msgfmt"), "--output-file=-", source])
    assert entries(compiled) == entries(catalogue(language, "mo").read_bytes())
    assert "machine-translated" in source.read_text("utf-8")


def test_a_region_or_script_takes_its_language_and_any_other_language_english():
    texts = [translate("Start", code) for code in ("de-AT", "FI", "zh-Hans", "sv")]
    assert texts == ["Starten", "Aloita", "开始", "Start"]


def test_the_manual_names_every_word():
    manual = (Path(__file__).parents[2] / "docs/reference/player.md").read_text("utf-8")
    assert not PLAYER_WORDS.keys() - {*re.findall(r"`([\w-]+)`", manual)}


def test_changing_a_drafts_language_in_the_admin_gives_what_a_study_file_would(load):
    parts = [part for part in PARTS if "practice" not in part]
    study = load(opened=False)
    client = logged_in(account("ada", study))

    def protocol(language):
        return Protocol.model_validate({"slug": "study", "language": language, "parts": parts})

    study.protocol_json = protocol("en").model_dump_json()
    study.save()
    for language in ("de", "zh", "en"):
        assert Form(client, SETTINGS).send({"language": language}) is None
        study.refresh_from_db()
        assert study.protocol.model_dump()["parts"] == protocol(language).model_dump()["parts"]
    assert protocol("de").parts != protocol("en").parts


def test_the_experimenters_own_text_stays_and_new_parts_take_the_language(load):
    own = RATING | {"question": "Good", "scale": ["Bad", "Poor", "OK", "Good", "Excellent"]}
    study = load(opened=False, parts=[own])
    client, before = logged_in(account("ada", study)), study.protocol.parts[0]
    assert Form(client, SETTINGS).send({"language": "de"}) is None
    for paradigm in ("rating", "preference"):
        assert Form(client, f"{HOME}design/parts/new/?paradigm={paradigm}").send() is None
    study.refresh_from_db()
    kept, rating, preference = study.protocol.parts
    assert kept.model_dump() == before.model_dump()
    assert rating.question == "Wie natürlich klingt es?"
    assert rating.scale[0].label == "Völlig unnatürlich"
    assert preference.question == "Welche Hörprobe klingt besser?"
