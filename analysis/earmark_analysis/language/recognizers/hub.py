"""Hugging Face models, by name or folder. No code that comes with a model is ever run."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from earmark_analysis.errors import InputError
from earmark_analysis.language.speech import RATE

#: The most speech that a model hears at once.
WINDOW_SECONDS = 30
MODEL_FILES = (".json", ".safetensors", ".bin")


def revision(name: str) -> str:
    """The hub's commit, or a digest of the folder's files."""
    from huggingface_hub import hf_hub_download

    if not Path(name).is_dir():
        with _loading(name):
            return Path(hf_hub_download(name, "config.json")).parent.name
    digest = hashlib.sha256()
    for path in sorted(p for p in Path(name).iterdir() if p.suffix in MODEL_FILES):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def load(name: str, model_class: str) -> tuple[Any, Any]:
    """The feature extractor and the model. Tokenizers stay out: phone models' need eSpeak."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with _loading(name):
        extractor = transformers.AutoFeatureExtractor.from_pretrained(name, trust_remote_code=False)
        model, loaded = getattr(transformers, model_class).from_pretrained(
            name, trust_remote_code=False, dtype="float32", output_loading_info=True
        )
    if getattr(extractor, "sampling_rate", None) != RATE:
        raise InputError(f"{name}: it is not a model of speech at 16 kHz. Name one that is.")
    # The library fills missing weights with random numbers. One of them is only used in training.
    if absent := sorted(k for k in loaded["missing_keys"] if not k.endswith("masked_spec_embed")):
        raise InputError(f"{name}: it has no weights for {absent[0]}. Name a fine-tuned model.")
    return extractor, model.eval().requires_grad_(False)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        raise InputError(
            f"{name}: this model cannot be loaded ({reason}). "
            "Give the name of a model on Hugging Face, or a folder that holds one."
        ) from None
