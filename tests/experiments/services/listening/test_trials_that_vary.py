"""A step's own question, text and labels, and the comment on it, through the listeners' API."""

import importlib
import json

import pytest
from django.apps import apps

from earmark_analysis.errors import InputError
from earmark_experiments.services.datasets.anonymous import anonymized
from earmark_experiments.services.datasets.rows import response_rows
from earmark_experiments.services.datasets.stored import stored_dataset
from earmark_experiments.services.exports.files import export_file
from earmark_experiments.services.listening.invitations import invite
from earmark_experiments.services.studies import editing
from tests.support.listeners import ApiListener, join
from tests.support.rhymes import RHYMES, rhyme_rows
from tests.support.studies import RATING, grid, row_heard

WORDS = {"s1": "<b>bap</b>", "s2": "{system}", "s3": "=dap"}
ROWS = [row | {"word": WORDS[row["sentence"]]} for row in grid()]
ASKING = RATING | {"question": "Is {Word} in {tune}?"}


def reworded(study, question):
    study.refresh_from_db()
    keys = editing.keys_of(study)
    keys["parts"][0] |= {"question": question}
    editing.revise(study, keys, "")


def listed_comments(study):
    return b"".join(export_file(study, "comments.csv").chunks).decode().splitlines()[1:]


def test_a_question_holds_the_heard_clips_attribute_and_nothing_else_of_it(load, http):
    check = {"file": "check.wav", "role": "check", "expected": "5", "word": "gap"}
    load(rows=[*ROWS, check], parts=[ASKING])
    status = ApiListener(http).status()
    for step in status["steps"]:
        row = row_heard(http.get(step["audio"][0]).content, [*ROWS, check])
        assert step["question"] == f"Is {row['word']} in {{tune}}?"
    assert len({tuple(step) for step in status["steps"]}) == 1
    assert "alpha" not in json.dumps(status)


def test_what_a_question_shows_is_frozen_by_opening_and_its_wording_is_not(load, http):
    study = load(rows=ROWS, parts=[ASKING])
    for question in ("Is {word} by {system}?", "Is it good?"):
        with pytest.raises(InputError, match="cannot be added or removed"):
            reworded(study, question)
    reworded(study, "Was {word} clear?")
    assert ApiListener(http).steps()[0]["question"].startswith("Was ")


def test_a_study_that_was_open_before_the_upgrade_keeps_its_braces(load, http):
    opened, draft = load(rows=ROWS, parts=[ASKING]), load(slug="b", parts=[ASKING], opened=False)
    name = "earmark_experiments.apps.studies.migrations.0009_questions_as_typed"
    importlib.import_module(name).keep_the_braces(apps, None)
    reworded(opened, "Is {word} good?")
    status = ApiListener(http).status()
    assert status["parts"]["0"]["question"] == "Is {word} good?"
    assert not any("question" in step for step in status["steps"])
    draft.refresh_from_db()
    assert draft.protocol.parts[0].fill_question


def test_a_comment_is_part_of_its_answer_and_of_no_anonymous_export(load, http, exported):
    study = load(parts=[RATING | {"comment": True}])
    listener = ApiListener(http)
    first, second, third, *_ = listener.steps()
    for _ in range(2):
        listener.answer(first, comment=" I am\nAda\x00 ")
    assert listener.put(first, comment="Another").status_code == 409
    listener.answer(second, comment=" ")
    listener.answer(second)
    for faulty in ("x" * 1001, 7, ["a"]):
        assert listener.put(third, comment=faulty).status_code == 400
    assert [row["comment"] for row in exported(study)] == ["I am Ada", ""]
    assert "Ada" not in str(list(response_rows(anonymized(stored_dataset(study))).rows))
    heard = row_heard(http.get(first["audio"][0]).content)["file"]
    given = exported(study)[0]["answer"]
    assert listed_comments(study) == [f"L001,mos,1,test,{heard},{given},I am Ada"]
    listener.withdraw()
    assert exported(study) == listed_comments(study) == []


def test_a_comment_that_nobody_asked_for_is_refused(load, http):
    load()
    listener = ApiListener(http)
    assert "takes no 'comment'" in listener.put(listener.steps()[0], comment="Hm").text


def test_a_question_named_comment_is_no_comment_on_a_trial(load, http):
    questions = [{"name": name, "question": "?", "type": "text"} for name in ("a", "comment")]
    about = {"name": "you", "paradigm": "questionnaire", "questions": questions}
    study = load(parts=[about, RATING | {"comment": True}])
    listener = ApiListener(http)
    listener.answer(listener.steps()[0], {"a": "x", "comment": "y"})
    listener.answer(listener.steps()[0], comment="=1}}")
    assert [row.split(",")[-1] for row in listed_comments(study)] == ["'=1}}"]


@pytest.mark.parametrize("paradigm", ["classification", "tagging"])
def test_an_answer_is_one_of_its_own_steps_labels(load, http, exported, paradigm):
    study = load(rows=rhyme_rows(), parts=[RHYMES | {"paradigm": paradigm}])
    listener = ApiListener(http)
    step, *others = listener.steps()
    foreign = next(one["labels"][0] for one in others if one["labels"][0] not in step["labels"])
    for faulty in (foreign, [foreign], None, [1], {}):
        assert listener.put(step, faulty).status_code == 400
    labels = step["labels"]
    for answer in [labels, labels[::-1]] if paradigm == "tagging" else [labels[1]] * 2:
        listener.answer(step, answer)
    (row,) = exported(study)
    assert row["offered"] == "|".join(labels)
    assert row["truth"] == row_heard(http.get(step["audio"][0]).content, rhyme_rows())["word"]


def test_a_later_session_admits_only_those_who_finished_the_earlier_one(load, http):
    load(slug="pre", rows=grid()[:2])
    ApiListener(http, "pre", participant="done").finish()
    slow = ApiListener(http, "pre", participant="slow")
    study = load(rows=grid()[:2], only_after="pre")
    (invited,) = invite(study, ["slow"])
    assert join(http).json()["code"] == "no_participant"
    for who in ({"participant": "stranger"}, {"invitation": invited.return_key}):
        assert join(http, **who).json()["code"] == "not_yet"
        assert http.post("/api/v1/studies/study/arrivals", json=who).json()["code"] == "not_yet"
    slow.finish()
    for who in ({"participant": "done"}, {"invitation": invited.return_key}):
        assert join(http, **who).status_code == 201
    with pytest.raises(InputError, match="only_after: there is no study 'per'"):
        load(slug="post", only_after="per")


def test_an_invitation_that_could_never_be_used_is_refused(load):
    invite(load(slug="pre", rows=grid()[:2], invited_only=True), ["ada", "cho"])
    study = load(rows=grid()[:2], only_after="pre")
    for name, meant in (("Ada", "ada"), ("chou", "cho")):
        with pytest.raises(InputError, match=f"has no listener '{name}'. Did you mean '{meant}'"):
            invite(study, ["ada", name])
    assert not study.listeners.exists()
    assert len(invite(study, ["ada", "cho"])) == 2


@pytest.mark.parametrize("paradigm", ["classification", "tagging"])
def test_in_training_a_check_is_sent_like_any_other_trial(load, http, paradigm):
    check = {"file": "check.wav", "role": "check", "expected": "Zib", "pair": "zib|sib"}
    part = RHYMES | {"paradigm": paradigm, "feedback": "always"}
    load(rows=[*rhyme_rows(), check], parts=[part])
    steps = ApiListener(http).steps()
    assert "zib" in {step["expected"] for step in steps}
    assert all(step["expected"] in step["labels"] for step in steps)
    assert len({tuple(step) for step in steps}) == 1
