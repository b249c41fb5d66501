"""Remarks on what a part shows: text that tells listeners too much, or braces that stay."""

import re
from collections.abc import Iterable, Iterator, Sequence

from earmark_analysis.document.wording import joined
from earmark_experiments.protocol.paradigms.shown_attributes import in_braces
from earmark_experiments.protocol.types.remark import Remark

#: For each clip or trial: what listeners read, and what they should not learn from it.
Pairs = Sequence[tuple[str, str]]


def tells(pairs: Pairs) -> bool:
    """Whether the text settles the secret, and either spells it or is little but a name for it.

    >>> tells([("new model", "b"), ("new model", "b"), ("old model", "a")])
    True
    >>> tells([("A cat sat.", "a1"), ("A dog ran.", "a2")]), tells([("Say bap.", "bap"), ("", "x")])
    (False, False)
    """
    distinct = set(pairs)
    texts, secrets = ({pair[side] for pair in distinct} for side in (0, 1))
    if len(secrets) < 2 or len(distinct) > len(texts):
        return False
    is_a_name = len(texts) <= 2 * len(secrets) and len(texts) < len(pairs)
    return is_a_name or all(_spells(text, secret) for text, secret in distinct)


def _spells(text: str, secret: str) -> bool:
    whole = rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])"
    return bool(secret and re.search(whole, text, re.IGNORECASE))


def giveaways(attribute: str, key: str, systems: Pairs, answers: Pairs) -> Iterator[Remark]:
    if tells(systems):
        yield Remark(
            "shown-attribute-unblinds",
            f"Listeners will read each clip's {attribute}, which tells them its system. The test "
            "will not be blind. Show another attribute, unless that is what you want.",
            (key,),
        )
    if tells(answers):
        yield Remark(
            "shown-attribute-gives-answer",
            f"Listeners will read each clip's {attribute}, which tells them the right answer "
            "without listening. Show another attribute.",
            (key,),
        )


def unfilled_braces(names: Iterable[str], attributes: Sequence[str]) -> Iterator[Remark]:
    if stray := [f"{{{name}}}" for name in names if name not in attributes]:
        known = f" The attributes are {joined(attributes, 12)}." * bool(attributes)
        yield Remark(
            "braces-as-typed",
            f"Listeners will read {joined(stray)} as typed, since the clips have no such "
            f"attribute.{known}",
            ("question",),
        )


def braces_outside_questions(texts: Iterable[str], attributes: Sequence[str]) -> Iterator[Remark]:
    named = dict.fromkeys(name for text in texts for name in in_braces(text))
    if stray := [f"{{{name}}}" for name in named if name in attributes]:
        yield Remark(
            "braces-as-typed",
            f"Listeners will read {joined(stray)} as typed in the instructions or among the "
            "answers, since only a question is filled in. Move it to the question.",
        )
