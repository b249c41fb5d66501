"""The options that say how to read a file, which every way in shares."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from earmark_analysis.errors import InputError
from earmark_analysis.tables.encodings import known_encoding


def _texts(given: Any) -> tuple[str, ...]:
    return tuple(
        str(one).strip() for one in (given if isinstance(given, list | tuple) else [given])
    )


def _pairs(given: Any) -> tuple[tuple[str, tuple[str, ...]], ...]:
    """From a mapping, or from texts such as "Status=Rejected"."""
    if isinstance(given, Mapping):
        return tuple((str(name), _texts(values)) for name, values in given.items())
    pairs = []
    for text in _texts(given):
        name, equals, value = text.partition("=")
        if not equals:
            raise ValueError(f"'{text}' has no = in it. Write it as NAME=VALUE")
        pairs.append((name.strip(), (value.strip(),)))
    return tuple(pairs)


def _mapping(given: Any) -> dict[str, str]:
    mapping: dict[str, str] = {}
    for name, (value, *more) in _pairs(given):
        if mapping.setdefault(name, value) != value or more:
            raise ValueError(f"'{name}' is given twice. Give it once")
    return mapping


def _rules(given: Any) -> dict[str, str]:
    """Several may stand in one text, as "1=first, 2=second"."""
    if isinstance(given, Mapping):
        return _mapping(given)
    rules: list[str] = []
    for text in _texts(given):
        pieces = text.split(",")
        rules += pieces if all("=" in piece for piece in pieces) else [text]
    return _mapping(rules)


#: Each text is one value, or several with commas between them. `*` stands for any text.
Values = Annotated[tuple[str, ...], BeforeValidator(_texts)]
Filters = Annotated[tuple[tuple[str, tuple[str, ...]], ...], BeforeValidator(_pairs)]


class Reading(BaseModel):
    """How to read a file. The steps are taken in this order."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    #: Which encoding do the text files have? Name it, as GBK or Windows-1250, if it is not UTF-8,
    #: UTF-16 or Windows-1252.
    encoding: Annotated[str, AfterValidator(known_encoding)] = ""
    #: Which sheets of a workbook should be read? By default, the one that has the columns.
    sheets: Values = ()
    #: Which tool wrote the file? By default its headers tell, and "plain" means none.
    layout: str = ""
    #: Which columns go by other names? Each is written as system=vocoder.
    columns: Annotated[dict[str, str], BeforeValidator(_mapping)] = {}
    #: Which columns should be left unread?
    ignore: Values = ()
    #: Does each row hold several answers? Give the pattern of their headers, such as
    #: {system}_{sentence}.
    wide: str = ""
    #: Does one column hold several things? Give its pattern, as in url=*/{system}/{sentence}.wav.
    split: Annotated[dict[str, str], BeforeValidator(_mapping)] = {}
    #: Is there a table of clips? Its columns are added where its file is the answer's stimulus.
    stimuli: Path | None = None
    #: Which rows should be kept? Write it as status=approved.
    only: Filters = ()
    #: Which rows should be left out? Write it as status=rejected.
    without: Filters = ()
    #: Which values in other columns stand for an empty cell? Write it as confidence=99.
    unknown: Filters = ()
    #: Which answers mean that no answer was given? An example is -1.
    missing: Values = ()
    #: Which answers should be rewritten? Write each as A=first.
    recode: Annotated[dict[str, str], BeforeValidator(_rules)] = {}
    #: What stands between the tags of one answer? By default, it is |.
    separator: str = ""
    #: Which values look like slips or codes, but are meant as they stand?
    keep: Values = ()
    #: Are names that differ only in letter case the same? By default, such a file is refused.
    #: `ignore`: Yes, they are the same
    #: `keep`: No, they are different
    letter_case: Literal["ignore", "keep"] | None = None
    #: Is a session that comes twice, with the same answers, a copy? By default, such a file is
    #: refused.
    #: `drop`: Yes, count it once
    #: `keep`: No, it is a real repeat
    copies: Literal["drop", "keep"] | None = None

    @classmethod
    def out_of(cls, options: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """The reading that `options` ask for, and the options that are left for the analysis."""
        own = {
            name: value
            for name, value in options.items()
            if name in cls.model_fields and value not in (None, "")
        }
        try:
            reading = cls.model_validate(own)
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
            raise InputError(f"Option '{fault['loc'][0]}': {cause}.") from error
        return reading, {k: v for k, v in options.items() if k not in cls.model_fields}

    @property
    def named(self) -> list[str]:
        """The columns that the options work on, each by its header or its role."""
        return [*self.split, *dict(self.only + self.without + self.unknown)]

    def header_for(self, role: str) -> str | None:
        """The header that `columns` gives a role."""
        return {key.strip().casefold(): text for key, text in self.columns.items()}.get(role)
