"""Which listeners of two evaluations are the same people."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from earmark_analysis.document.wording import count

#: Earmark numbers the listeners of every study from L001, and other tools from 1.
_RUNNING_NUMBER = re.compile(r"L\d+|\d{1,4}")
#: Where this share of the smaller side took both tests, one follows up the people of the other.
FOLLOW_UP = 0.8
_COMPARED = ("system", "condition", "first", "second")


def people(answers: pd.DataFrame, *, trust_numbers: bool) -> dict[str, str]:
    """For each listener who can be known again elsewhere, their participant id or else their name.

    >>> answers = pd.DataFrame({"listener": ["L001", "L002", "7", "ann"]})
    >>> people(answers.assign(participant=["5f3a", "", "", ""]), trust_numbers=False)
    {'L001': '5f3a', 'ann': 'ann'}
    """
    if "listener" not in answers:
        return {}
    rows = answers.drop_duplicates("listener")
    ids = rows["participant"] if "participant" in rows else rows["listener"]
    known = {name: own or name for name, own in zip(rows["listener"], ids, strict=True)}
    return {
        name: person
        for name, person in known.items()
        if trust_numbers or not _RUNNING_NUMBER.fullmatch(person)
    }


def shared_people(
    first: pd.DataFrame, second: pd.DataFrame, paired: bool | None
) -> list[dict[str, str]]:
    """For each side, the listeners who are in both, with the name that they go by in both.

    `paired` is True to match even running numbers, and False to match nobody.
    """
    sides = [people(answers, trust_numbers=bool(paired)) for answers in (first, second)]
    both = set(sides[0].values()) & set(sides[1].values()) if paired is not False else set()
    return [{name: person for name, person in side.items() if person in both} for side in sides]


def followed_up(
    first: pd.DataFrame, second: pd.DataFrame, paired: bool | None
) -> list[pd.DataFrame]:
    """The answers to compare: in a follow-up, only those of people who took both tests.

    Who drops out is no matter of chance. If the weakest do, the rest would seem to have improved.
    """
    sides, both = [first, second], shared_people(first, second, paired)
    if (shared := min(map(len, both))) < 2:
        return sides
    if shared < FOLLOW_UP * min(side["listener"].nunique() for side in sides):
        return sides
    kept = [side[side["listener"].isin(own)] for side, own in zip(sides, both, strict=True)]
    loses_a_condition = any(
        rows[column].nunique() < side[column].nunique()
        for rows, side in zip(kept, sides, strict=True)
        for column in side.columns.intersection(list(_COMPARED))
    )
    return sides if loses_a_condition else kept


def left_out_note(left_out: Iterable[Sequence[set[str]]], names: tuple[str, str]) -> list[str]:
    """`left_out` has, for each group, the listeners of each side who took only its test."""
    sizes = [len(set().union(*side)) for side in zip(*left_out, strict=True)] or [0, 0]
    told = [f"{count(n, 'listener')} of {name}" for n, name in zip(sizes, names, strict=True) if n]
    if not told:
        return []
    return [
        "Only people who took part in both evaluations were compared, since those who drop out "
        f"may differ from those who stay. That leaves out {' and '.join(told)}."
    ]


def pairing_notes(first: pd.DataFrame, second: pd.DataFrame, paired: bool | None) -> list[str]:
    """What was assumed of who is who, unless the user said so, and how to say otherwise.

    A report may be made by a command, in Python or in the admin, so they name no flag.
    """
    if paired is not None:
        return []
    ones, others = shared_people(first, second, None)
    # A participant id is no guess at who someone is, as a listener's name is.
    if same := sorted(name for name, person in ones.items() if name == person == others.get(name)):
        return [
            f"Both evaluations have {count(len(same), 'listener')} of the same name, such as "
            f"{same[0]}, and each name was taken to be one person. If the names were reused for "
            "other people, the tests are still valid, but the sentence on pairing in the methods "
            "is not. In that case, compare the two again as unpaired, or correct that sentence."
        ]
    if not ones and (numbers := sorted(shared_people(first, second, True)[0].values())):
        return [
            f"Both evaluations have listeners of the same number, such as {numbers[0]}, who were "
            "taken to be different people. If they are the same people, compare the two again as "
            "paired, with the same number as the same person. That finds smaller changes."
        ]
    return []
