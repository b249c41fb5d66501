"""Small invented webMUSHRA tests."""

import re

import yaml

from tests.support.drafts import wav

CLIP = wav(rate=16_000)


def mushra(name, systems=("a", "b"), /, **keys):
    stimuli = {system: f"audio/{system}/{name}.wav" for system in systems}
    usual = {"id": name, "content": "How close?", "reference": f"audio/ref/{name}.wav"}
    return {"type": "mushra", **usual, "stimuli": stimuli, **keys}


def likert(name, systems=("a", "b"), kind="single", **keys):
    points = [{"value": -1, "label": "Worse"}, {"value": 0}, {"value": 1, "label": "<b>Better</b>"}]
    page = mushra(name, systems, type=f"likert_{kind}_stimulus", response=points) | keys
    del page["reference"]
    return page


def config_of(*pages, **keys):
    return yaml.safe_dump({"testId": "moved", "pages": list(pages), **keys}, sort_keys=False)


def files_of(config):
    """As they lie in webMUSHRA's folder."""
    clips = dict.fromkeys(re.findall(r"audio/[\w/]+\.wav", config), CLIP)
    return {"configs/test.yaml": config.encode(), **clips}
