"""Things that a test needs from outside the project: absent, they skip it, or fail it under CI."""

import os
import shutil
from pathlib import Path

import pytest


def missing(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(*names):
    """The path of the first of these programs that is on PATH."""
    for name in names:
        if found := shutil.which(name):
            return found
    return missing(f"{names[0]} is not installed")


def reference_data():
    """The folder of other people's answers and audio, which their licences keep out of here."""
    folder = os.environ.get("EARMARK_REFERENCE_DATA")
    if not folder:
        pytest.skip("EARMARK_REFERENCE_DATA does not name the folder of reference data")
    return Path(folder)
