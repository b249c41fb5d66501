"""Paradigms decide what is asked and what a valid answer is. Each module holds one."""

from earmark_experiments.paradigms.base import Part
from earmark_experiments.vocabulary.registry import Registry

PARADIGMS = Registry(__name__, Part, "paradigm")
