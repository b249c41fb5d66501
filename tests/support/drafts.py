"""Drafts made from uploads of tiny clips, and the cures that they offer."""

import html
import io

import soundfile

from earmark_experiments.apps.studies.models import Study
from tests.support.experimenters import API, HOME, text, work, zipped
from tests.support.studies import RATE, tone

ATTRIBUTES = f"{HOME}stimuli/attributes/"
JSON = "application/json"


def wav(rate=RATE, kind="WAV", seconds=0.05):
    file = io.BytesIO()
    soundfile.write(file, tone(rate=rate, seconds=seconds), rate, format=kind)
    return file.getvalue()


WAV = wav()
GRID = {f"{system}/s{n}.wav": WAV for system in "abc" for n in (1, 2, 3)}


def create(api, files=None, **fields):
    sent = {"files": zipped(files)} if files else {}
    assert api.post("/api/v1/studies", {"slug": "study"} | sent | fields).status_code == 201
    work()


def send(api, files, **fields):
    api.post(f"{API}/stimuli", {"files": zipped(files), **fields})
    work()


def problems(api):
    return api.get(f"{API}/clip-problems").json()["results"]


def key_of(api, label):
    return next(c["key"] for p in problems(api) for c in p["cures"] if c["text"] == label)


def cure(api, label):
    assert api.post(f"{API}/clip-problems", {"cure": key_of(api, label)}).status_code == 200
    work()


def clips():
    return {c.file: (c.attributes, c.role) for c in Study.objects.get().stimuli.all()}


def opening(api):
    reply = api.post(f"{API}/open").json()
    return reply.get("state") or reply["message"]


def shown(client, url):
    return html.unescape(text(client.get(url)))
