"""Every paradigm in the registry has all of its pieces. A new one is tested without being named."""

import json
import re
from itertools import chain
from pathlib import Path

import pytest

import earmark_experiments
from earmark_analysis.paradigms import find_analysis
from earmark_analysis.reports.analysis import load_part
from earmark_experiments.protocol.paradigms import PARADIGMS, PLAYER_WORDS
from earmark_experiments.protocol.paradigms.capabilities import RecordsTakes
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.review.outline import outline
from earmark_experiments.protocol.review.remarks import remarks
from earmark_experiments.protocol.types.help_text import note_of
from earmark_experiments.protocol.types.stimulus import Stimulus
from earmark_experiments.services.datasets.dataset import Dataset, ListenerRecord
from earmark_experiments.services.reports.rehearsal import simulated_responses
from earmark_experiments.services.studies.templates import templates
from earmark_frontend.assets import player_files
from earmark_frontend.words import WORDS
from tests.support.datasets import responses_frame
from tests.support.studies_in_memory import study

DOCS = Path(__file__).parents[4] / "docs"
#: What only an experimenter can write, and so no template holds.
OWN_WORDS = {
    "text": {"text": "Welcome."},
    "questionnaire": {"questions": [{"name": "age", "question": "Age?", "type": "number"}]},
}
STIMULI = [
    Stimulus(
        f"{system}-{number}.wav",
        {"system": system, "sentence": f"s{number}", "text": text, "label": "xy"[number % 2]},
        seconds=2,
    )
    for system in ("natural", "one", "two")
    for number, text in enumerate(["a cat sat", "the dog ran", "we all sang", "it was late"])
]

every_paradigm = pytest.mark.parametrize("name", PARADIGMS.kinds)


def from_template(name):
    keys = PARADIGMS.kinds[name].suggest(STIMULI) | OWN_WORDS.get(name, {})
    return study({"name": "part", "paradigm": name} | keys)


def rehearsed(protocol):
    records = []
    for planned in Plan(protocol, STIMULI).lists(6):
        responses = list(simulated_responses(protocol, planned))
        records.append(ListenerRecord(f"l{planned.number}", "", planned.number, responses.__iter__))
    return Dataset(protocol, STIMULI, records, 16_000, simulated=True)


@every_paradigm
def test_its_schema_explains_itself_to_the_admin(name):
    kind = PARADIGMS.kinds[name]
    assert templates()[name].summary
    notes = {key: note_of(kind, key) for key in kind.model_fields}
    unexplained = [key for key, note in notes.items() if not (note.help or note.label[-1] == "?")]
    assert unexplained in ([], ["paradigm"])


@every_paradigm
def test_its_template_makes_a_part_that_survives_being_stored(name):
    protocol = from_template(name)
    assert type(protocol).model_validate_json(protocol.model_dump_json()) == protocol


@every_paradigm
def test_its_template_is_outlined_and_draws_no_remark_of_its_own(name):
    protocol = from_template(name)
    plan = Plan(protocol, STIMULI)
    assert outline(protocol, plan)[1].text.startswith("They will ")
    assert not [one for one in remarks(protocol, STIMULI, plan) if one.location[:1] == ("parts",)]


@every_paradigm
def test_it_has_a_player_module_whose_words_exist(name):
    (part,) = from_template(name).parts
    script = player_files()[f"paradigms/{part.player_module()}.js"].text
    assert re.search(r"export (async )?(function|const) run\b", script)
    assert set(re.findall(r'\bword\("(\w+)"', script)) <= PLAYER_WORDS.keys()
    assert isinstance(json.loads(json.dumps(part.display())), dict)


@every_paradigm
def test_its_simulated_listener_gives_answers_that_it_takes_screens_and_exports(name):
    dataset = rehearsed(from_template(name))
    (part,) = dataset.protocol.parts
    responses = list(dataset.records[0].responses())
    assert responses
    columns = {"answer", *part.columns(list(STIMULI[0].attributes))}
    for step, answer, *_ in responses:
        if not isinstance(part, RecordsTakes):
            assert part.read_answer(answer, len(step.trial.stimuli)) == answer
            assert all(row.cells.keys() <= columns for row in part.rows(step.trial, answer))
        if isinstance(part, ListeningPart):
            # A take is no judgment, so screening cannot weigh it against other listeners'.
            assert bool(list(part.judgments(step.trial, answer))) != isinstance(part, RecordsTakes)
            assert part.required_seconds(step.trial) > 0


@pytest.mark.parametrize(
    "name", [name for name, kind in PARADIGMS.kinds.items() if issubclass(kind, ListeningPart)]
)
def test_its_export_has_an_analysis_with_findings_methods_and_a_report_section(name):
    assert find_analysis(name)
    dataset = rehearsed(from_template(name))
    (part,) = dataset.protocol.parts
    analysis = load_part(responses_frame(dataset), name, None, part.analysis_options()).whole
    assert part.methods()
    assert list(analysis.findings())
    assert list(analysis.methods())
    assert any(section.blocks for section in analysis.sections())
    assert all(len(rows) for rows in analysis.measures().values())


@every_paradigm
def test_its_page_of_the_docs_names_each_of_its_own_keys(name):
    about = rf"(\A# .*|paradigm: )\b{name}(?![\w-])"
    pages = (path.read_text("utf-8") for path in (DOCS / "paradigms").glob("*.md"))
    page = "".join(text for text in pages if re.search(about, text, re.IGNORECASE))
    assert page, "No page of docs/paradigms has it in its title, or in an example."
    own = PARADIGMS.kinds[name].model_fields.keys() - ListeningPart.model_fields.keys()
    assert [key for key in own if not re.search(rf"`{key}\b|\b{key}:", page)] == []


@every_paradigm
def test_its_words_take_no_others_names(name):
    kinds = PARADIGMS.kinds
    others = [WORDS, *(kind.player_words for other, kind in kinds.items() if other != name)]
    assert not any(kinds[name].player_words.keys() & words.keys() for words in others)


def test_the_core_imports_no_paradigm():
    """A further analysis may, since it is an addition of its own."""
    own = {re.sub(r"\.part$", "", kind.__module__) for kind in PARADIGMS.kinds.values()}
    root = Path(earmark_experiments.__file__).parent
    core = [path for path in root.rglob("*.py") if not {"paradigms", "kinds"} & {*path.parts}]
    imports = (re.findall(r"from (\S+) import", path.read_text("utf-8")) for path in core)
    assert own.isdisjoint(chain.from_iterable(imports))
