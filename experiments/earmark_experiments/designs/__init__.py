"""Designs decide which stimuli each list plays, in what order. Each module holds one."""

from earmark_experiments.designs.base import Design
from earmark_experiments.vocabulary.registry import Registry

DESIGNS = Registry(__name__, Design, "type")
