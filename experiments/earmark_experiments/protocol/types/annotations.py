"""Reads what a field's type says: its core, its marks, and whether it may be empty."""

from dataclasses import dataclass, replace
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from earmark_experiments.protocol.types.schema import Mark

#: These decide how answers are analyzed, and not what they mean.
ANALYSIS_KEYS = ("analysis", "analyze_unfinished")


@dataclass(frozen=True)
class Shape:
    #: One type, or a union's several.
    branches: tuple[Any, ...]
    marks: frozenset[Mark] = frozenset()
    nullable: bool = False

    @property
    def core(self) -> Any:
        return self.branches[0]

    @property
    def origin(self) -> Any:
        """`tuple` for `tuple[str, ...]`, and `str` for `str`."""
        return get_origin(self.core) or self.core

    @property
    def inner(self) -> tuple[Any, ...]:
        return get_args(self.core)


def shape_of(annotation: Any) -> Shape:
    if isinstance(annotation, FieldInfo):
        return shape_of(annotation.rebuild_annotation())
    if get_origin(annotation) is Annotated:
        core, *notes = get_args(annotation)
        shape = shape_of(core)
        return replace(shape, marks=shape.marks | {n for n in notes if isinstance(n, Mark)})
    if get_origin(annotation) in (Union, UnionType):
        branches = tuple(one for one in get_args(annotation) if one is not NoneType)
        shape = shape_of(branches[0]) if len(branches) == 1 else Shape(branches)
        return replace(shape, nullable=NoneType in get_args(annotation))
    return Shape((annotation,))


def is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def is_correctable(key: str, field: FieldInfo) -> bool:
    """Whether it may still change once the study has opened."""
    shape = shape_of(field)
    if shape.origin is dict:
        shape = shape_of(shape.inner[1])
    return key in ANALYSIS_KEYS or Mark.WORDING in shape.marks
