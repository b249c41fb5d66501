"""Slips among the clips change no suggested design, and each is named with its cures."""

import pytest

from earmark_experiments.protocol.paradigms import PARADIGMS
from earmark_experiments.protocol.planning.audit import audit
from earmark_experiments.protocol.planning.clip_problems import cell_problems
from earmark_experiments.protocol.planning.plan import Plan
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.types.stimulus import Stimulus

SYSTEMS = ["fastpitch", "glow", "natural", "tacotron", "vits"]


def clips(systems=SYSTEMS, sentences=6, without=(), more=()):
    cells = [(s, f"s{n}") for s in systems for n in range(1, sentences + 1)]
    cells = [cell for cell in cells if cell not in without] + list(more)
    return [
        Stimulus(
            f"{n}-{s}-{i}.wav" if (s, i) in cells[:n] else f"{s}-{i}.wav",
            {"system": s, "sentence": i},
        )
        for n, (s, i) in enumerate(cells)
    ]


def suggested(paradigm, stimuli, **keys):
    part = {"name": "p", "paradigm": paradigm} | PARADIGMS.kinds[paradigm].suggest(stimuli)
    return Protocol.model_validate({"slug": "s", "parts": [part | keys]})


GAP = [("glow", "s3")]
SLIPS = {
    "missing": (clips(without=GAP), "missing", "no clip of system 'glow' with sentence 's3'"),
    "item": (clips(without=GAP, more=[("glow", "s03")]), "misspelt", "Is it glow-s03.wav"),
    "condition": (clips(without=GAP, more=[("Glow", "s3")]), "misspelt", "has system 'Glow'"),
    "stray": (clips(more=[("glow", "notes")]), "stray", "glow-notes.wav does not fit in"),
    "far stray": (clips(more=[("misc", "notes")]), "stray", "misc-notes.wav does not fit in"),
    "doubled": (clips(more=GAP), "uneven", "has 2 clips, where most cells have 1"),
    "of two": (clips("ab", 4, [("b", "s3")], [("b", "s3x")]), "misspelt", "Is it b-s3x.wav"),
}


@pytest.mark.parametrize("paradigm", ["rating", "preference", "mushra", "same-different", "abx"])
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_named_and_leaves_the_design_as_it_would_be(paradigm, slip):
    stimuli, kind, words = SLIPS[slip]
    protocol = suggested(paradigm, stimuli)
    whole = suggested(paradigm, clips("ab", 4) if slip == "of two" else clips())
    assert protocol.parts[0].design == whole.parts[0].design
    (problem,) = cell_problems(protocol, stimuli)
    assert (problem.kind, problem.blocks) == (kind, kind != "uneven")
    assert words in problem.text


def test_another_sentences_number_is_no_misspelling():
    stimuli = clips(without=GAP, more=[("glow", "s9")])
    assert [one.kind for one in cell_problems(None, stimuli)] == ["missing", "stray"]


def test_a_system_that_names_its_sentences_its_own_way_gets_a_correction_for_each():
    stimuli = clips(SYSTEMS[:4], 3, more=[("vits", f"0{n}") for n in (1, 2, 3)])
    assert suggested("rating", stimuli).parts[0].design.type == "latin-square"
    assert [(p.cures[0].names, p.cures[0].attributes) for p in cell_problems(None, stimuli)] == [
        ((f"vits-0{n}.wav",), {"sentence": f"s{n}"}) for n in (1, 2, 3)
    ]


@pytest.mark.parametrize("paradigm", ["rating", "same-different"])
def test_clips_that_were_never_meant_to_cross_raise_no_alarm(paradigm):
    own = clips([], more=[(s, f"{s}{n}") for s in SYSTEMS for n in range(4)])
    two_pools = clips("ab", 4, more=[(s, f"t{n}") for s in "cd" for n in range(4)])
    for stimuli in (own, two_pools, clips()):
        protocol = suggested(paradigm, stimuli)
        assert cell_problems(protocol, stimuli) == []
        assert Plan(protocol, stimuli).set_size


def kinds_of_trial(protocol, stimuli):
    lists = list(Plan(protocol, stimuli).lists(2))
    (row,) = (row for row in audit(protocol, stimuli, lists) if row.what.startswith("same and"))
    pairs = [step.trial.stimuli for step in lists[0].steps]
    same = sum(first["system"] == second["system"] for first, second in pairs)
    return row, same, len(pairs) - same


@pytest.mark.parametrize(
    ("voices", "each"), [(2, 12), (3, 12), (5, 20), (6, 30), (8, 24), (40, 30)]
)
def test_the_suggested_same_different_test_is_balanced(voices, each):
    stimuli = clips([f"v{n}" for n in range(voices)], 3)
    row, same, different = kinds_of_trial(suggested("same-different", stimuli), stimuli)
    assert same == different == each
    assert row.verdict == f"exact: {each} same and {each} different"


def test_it_is_balanced_where_the_clips_say_only_who_speaks():
    stimuli = [Stimulus(f"{s}{n}.wav", {"system": s}) for s in "abc" for n in range(2)]
    assert kinds_of_trial(suggested("same-different", stimuli), stimuli)[1:] == (12, 12)


def test_the_audit_counts_both_kinds_in_an_unbalanced_design():
    stimuli = clips("abcdef")
    design = {"type": "all-pairs", "condition": "system", "item": "sentence"}
    row, *counts = kinds_of_trial(suggested("same-different", stimuli, design=design), stimuli)
    assert counts == [row.least, row.most] == [6, 15]
    assert "6 same and 15 different" in row.verdict
    assert not row.balanced
