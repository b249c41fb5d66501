"""Experimenters, who use the admin and the API in this process."""

import io
import zipfile

from django.contrib.auth.models import User
from django.test import Client

from earmark_experiments.accounts.tokens import issue_token
from earmark_experiments.jobs.running import claimable, run_job

HOME = "/admin/studies/study/"
API = "/api/v1/studies/study"


def account(name, study=None, role="owner", **fields):
    user = User.objects.create(username=name, is_staff=True, **fields)
    if study:
        study.members.create(user=user, role=role)
    return user


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def with_token(user):
    return Client(headers={"Authorization": f"Bearer {issue_token(user, 'tests')[1]}"})


def work():
    """Does what a worker would."""
    while job := claimable().first():
        run_job(job.pk)


def body(response):
    assert response.status_code == 200, response
    return response.getvalue()


def text(response):
    return body(response).decode()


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
