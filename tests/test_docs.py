"""The manual covers the product, and its examples fit it. test_guides.py runs them."""

import re
from typing import get_args

import click
import pytest
import yaml

from earmark.cli import main
from earmark_experiments.protocol.designs import DESIGNS
from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.schema import Schema
from tests.support.manual import PAGES, ROOT, blocks, commands

#: Filled in by Earmark, and never written by a user.
INTERNAL_KEYS = {"contents"}


def keys_of(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Schema):
        for name, field in annotation.model_fields.items():
            yield name
            yield from keys_of(field.annotation)
    for inner in get_args(annotation):
        yield from keys_of(inner)


def test_every_key_paradigm_and_design_has_an_entry():
    kinds = PARADIGMS.kinds | DESIGNS.kinds
    names = {*kinds, *(key for schema in (Protocol, *kinds.values()) for key in keys_of(schema))}
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", "\n".join(PAGES.values()), re.DOTALL))
    assert names - INTERNAL_KEYS - set(re.findall(r"[\w-]+", code)) == set()


def test_every_command_has_an_entry():
    documented = re.findall(r"`earmark ([a-z-]+)", PAGES[ROOT / "docs/reference/commands.md"])
    assert set(main.list_commands(None)) == set(documented)


def test_the_shell_examples_use_real_commands_and_options():
    examples = [words for text in PAGES.values() for one in blocks(text) for words in commands(one)]
    assert examples
    for name, *words in examples:
        command = main.get_command(click.Context(main), name)
        if isinstance(command, click.Group):
            command = command.commands[words[0]]
        known = {option for parameter in command.params for option in parameter.opts}
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known, name


def yaml_examples():
    for path, text in PAGES.items():
        examples = [one.text for one in blocks(text) if one.language == "yaml"]
        for number, block in enumerate(examples, start=1):
            yield pytest.param(yaml.load(block, yaml.CBaseLoader), id=f"{path.stem}-{number}")


@pytest.mark.parametrize("example", list(yaml_examples()))
def test_the_yaml_examples_fit_the_schema(example):
    """An example is a study, some of a study's keys, some parts, or some of a part's keys."""
    if isinstance(example, list):
        example = {"parts": example}
    elif not example.keys() <= Protocol.model_fields.keys():
        paradigm = "same-different" if "pairs" in str(example.get("design")) else "rating"
        example = {"parts": [{"name": "part", "paradigm": paradigm} | example]}
    part = {"name": example.get("rounds", {}).get("part", "mos"), "paradigm": "rating"}
    assert Protocol.model_validate({"slug": "example", "parts": [part]} | example).parts


def test_every_link_within_the_manual_leads_somewhere():
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), (path.name, file)
            if anchor:
                headings = re.findall(r"^#+ (.*)", PAGES[target].lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", one).replace(" ", "-") for one in headings]
                assert anchor in anchors, (path.name, file, anchor)


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    linked = {index.parent / file for file in re.findall(r"\]\(([^)#]*)", PAGES[index])}
    assert set(index.parent.rglob("*.md")) - linked == {index}
