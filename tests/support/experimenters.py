"""Experimenters, who use the admin and the API in this process."""

import io
import zipfile
from html.parser import HTMLParser

from django.contrib.auth import get_user_model
from django.test import Client

HOME = "/admin/studies/study/"
UNSENT = ("file", "checkbox", "radio")
API = "/api/v1/studies/study"


def account(name, study=None, role="owner", **fields):
    user = get_user_model().objects.create(username=name, is_staff=True, **fields)
    if study:
        study.members.create(user=user, role=role)
    return user


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def with_token(user):
    # Imported late, since pytest may load this module before it sets Django up.
    from earmark_experiments.services.accounts.tokens import issue_token

    return Client(headers={"Authorization": f"Bearer {issue_token(user, 'tests')[1]}"})


def work():
    """Does what a worker would."""
    from earmark_experiments.apps.jobs.queue import claimable_jobs
    from earmark_experiments.services.worker.jobs import run_job

    while job := claimable_jobs().first():
        run_job(job.pk)


def body(response):
    assert response.status_code == 200, response
    return response.getvalue()


def text(response):
    return body(response).decode()


class Form(HTMLParser):
    """The fields that a browser would send from a page, to change and post back."""

    def __init__(self, client, url, response=None):
        super().__init__()
        self.client, self.url = client, url
        self.fields, self.options, self.open = {}, {}, None
        self.html = text(response or client.get(url))
        self.feed(self.html)

    def handle_starttag(self, tag, pairs):
        given = dict(pairs)
        name = None if "disabled" in given else given.get("name")
        if tag in ("select", "textarea"):
            self.open = (tag, name)
            if name:
                self.fields.setdefault(name, [])
        elif tag == "option" and self.open:
            self.options.setdefault(self.open[1], []).append(given.get("value"))
            if "selected" in given and self.open[1]:
                self.fields[self.open[1]].append(given["value"])
        elif tag == "input" and name and (given.get("type") not in UNSENT or "checked" in given):
            self.fields.setdefault(name, []).append(given.get("value") or "")

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea" and self.open[1]:
            self.fields[self.open[1]].append(data.removeprefix("\n").replace("\n", "\r\n"))

    def handle_endtag(self, tag):
        if self.open and tag == self.open[0]:
            self.open = None

    def send(self, changes=None, do=None):
        """The form as it comes back, or None once it is saved."""
        changed = {f"keys.{name}": value for name, value in (changes or {}).items()}
        assert all(f'name="{name}"' in self.html for name in changed), changed
        action = {} if do is None else {"do": do.replace(" ", " keys.")}
        response = self.client.post(self.url, self.fields | changed | action)
        return None if response.status_code == 302 else Form(self.client, self.url, response)


def zipped(files, name="audio.zip"):
    """An upload of a zip, from a folder or from a mapping of names to contents."""
    if not isinstance(files, dict):
        found = (path for path in files.rglob("*") if path.is_file())
        files = {path.relative_to(files).as_posix(): path.read_bytes() for path in found}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in files.items():
            archive.writestr(member, content)
    return upload(name, buffer.getvalue())


def upload(name, content):
    file = io.BytesIO(content)
    file.name = name
    return file
