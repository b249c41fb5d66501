"""Trained models on disk: safetensors, which holds arrays and text and can run no code."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from earmark_analysis.errors import InputError
from earmark_analysis.language.model import Model
from earmark_analysis.language.systems import system_named
from earmark_analysis.language.systems.base import Learned, nested, part_of

_LEARNED = ("encoding", "fitted", "calibrations")


class Description(BaseModel):
    format: Literal[1] = 1
    system: str
    #: The fingerprint of each, by name.
    recognizers: dict[str, str]
    label: str
    languages: list[str]
    trained_on: str
    #: Those of training, by which to refuse a test on the same voices.
    speakers: list[str]
    seconds: float = Field(ge=1)
    bandwidths: list[int] = Field(min_length=1)


@dataclass(frozen=True)
class SavedModel:
    description: Description
    #: By bandwidth, since a model trained on wideband speech is no judge of telephone speech.
    models: Mapping[int, Model]

    def write(self, path: Path) -> None:
        from safetensors.numpy import save

        arrays: Learned = {}
        for bandwidth, model in self.models.items():
            for name in _LEARNED:
                arrays |= nested(f"{bandwidth}/{name}", getattr(model, name))
        # The format stores memory as it lies, so a transposed view would come back scrambled.
        arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(save(arrays, {"earmark": self.description.model_dump_json()}))

    @classmethod
    def read(cls, path: Path) -> Self:
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(path, "numpy") as file:
                about = Description.model_validate_json((file.metadata() or {}).get("earmark", ""))
                arrays = file.get_tensors()
        except (OSError, SafetensorError, ValidationError):
            raise InputError(
                f"{path}: this is not a model that Earmark saved. Make one with --save."
            ) from None
        system = system_named(about.system, list(about.recognizers))
        for recognizer in system.recognizers:
            if recognizer.fingerprint != about.recognizers.get(recognizer.name):
                raise InputError(
                    f"{path}: {recognizer.name} has changed since this was trained. Train it again."
                )
        models = {
            band: Model(
                system, about.languages, *(part_of(arrays, f"{band}/{n}") for n in _LEARNED)
            )
            for band in about.bandwidths
        }
        return cls(about, models)
