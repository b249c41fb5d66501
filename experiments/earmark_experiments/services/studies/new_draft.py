"""Makes new drafts, from a template or as a copy."""

import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.utils.text import slugify

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.apps.accounts.access import access_to
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.stimuli.models import Intake
from earmark_experiments.apps.studies.locking import write_turn
from earmark_experiments.apps.studies.models import Event, Study
from earmark_experiments.services.stimuli.uploads import check_uploads, request_copy, request_upload
from earmark_experiments.services.studies.editing import keys_of, read_keys
from earmark_experiments.services.studies.templates import STAND_IN, templates

#: With its random ending, a slug then has at most 50 characters.
LONGEST_NAME = 37


def start_study(
    owner: User,
    *,
    title: str = "",
    slug: str = "",
    template: str = "rating",
    copy_of: str = "",
    files: Sequence[UploadedFile] = (),
) -> Study:
    """An upload that is plainly bad is refused before there is a study."""
    if copy_of:
        if files:
            raise InputError("A copy has the original's stimuli. Replace them once it is made.")
        return _copy(access_to(owner, copy_of).study, owner, title, slug)
    if files:
        check_uploads(files)
    slug = _new_slug(owner, slug, title or Path((files and files[0].name) or "").stem)
    study = _from_template(owner, title, slug, template)
    if files:
        request_upload(study, files, owner.username)
    return study


def _from_template(owner: User, title: str, slug: str, template: str) -> Study:
    if template not in templates():
        raise InputError(f"There is no template '{template}'. {suggestion(template, templates())}")
    paper = templates()[template].protocol
    stand_in = {"parts": [{"name": STAND_IN, "paradigm": "rating"}]}
    return _create(
        owner, paper.model_dump(mode="json") if paper else stand_in, title, slug, template
    )


def _copy(original: Study, owner: User, title: str, slug: str) -> Study:
    """Its protocol and its stimuli, without its listeners or members."""
    with write_turn(), transaction.atomic():
        slug = _new_slug(owner, slug, title or str(original))
        study = _create(owner, keys_of(original), title, slug, original.template)
        intake, own = Intake.of(original), Intake.of(study)
        intake.pk, intake.study, intake.given_title = own.pk, study, own.given_title
        intake.save()
        original.log(Event.Kind.EXPORTED, "Exported a copy, as a new study.", owner.username)
        if original.stimuli.exists():
            request_copy(study, original)
    return study


def _new_slug(owner: User, typed: str, title: str) -> str:
    """Only an administrator sees every study, and so may learn whether a slug is taken."""
    slug = typed or slugify(title)[:LONGEST_NAME].strip("-_") or "study"
    if owner.is_superuser and (typed or not Study.objects.filter(slug=slug).exists()):
        return slug
    return f"{slug[:LONGEST_NAME]}-{secrets.token_hex(6)}"


def _create(owner: User, keys: dict[str, Any], title: str, slug: str, template: str) -> Study:
    named = {"slug": slug} | ({"title": title} if title else {})
    protocol = read_keys(keys | named)
    try:
        with write_turn(), transaction.atomic():
            study = Study.objects.create(
                slug=protocol.slug, protocol_json=protocol.model_dump_json(), template=template
            )
            Intake.objects.create(study=study, given_title="" if title else protocol.title)
            study.members.create(user=owner, role=Role.OWNER)
            study.log(Event.Kind.CREATED, "Created.", owner.username)
    except IntegrityError:
        raise InputError(f"The slug '{protocol.slug}' is taken. Choose another.") from None
    return study
