"""Paradigms decide what is asked and what a valid answer is. Each module holds one."""

from earmark_experiments.protocol.paradigms.base import Part
from earmark_experiments.protocol.types.registry import Registry
from earmark_frontend.words import WORDS

PARADIGMS = Registry(__name__, Part, "paradigm")

#: All that the player may say, by name and in English.
PLAYER_WORDS = WORDS | {
    n: text for kind in PARADIGMS.kinds.values() for n, text in kind.player_words.items()
}
