"""Further analyses, of a study or of an account: what there is, starting one, and its runs."""

from typing import Any, ClassVar

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.apps.accounts.access import access_to
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.results.archives import archive_names
from earmark_experiments.services.analyses import runs
from earmark_experiments.services.analyses.shelf import Shelf
from earmark_experiments.services.exports.files import export_run_file
from earmark_experiments.web.api.base import FILE, Endpoint, JobReply, Listing, Shape
from earmark_experiments.web.downloads import as_download


class KindReply(Shape):
    kind = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()


class FieldReply(Shape):
    name = serializers.CharField()
    type = serializers.CharField()
    help = serializers.CharField()
    default = serializers.JSONField()
    choices = serializers.ListField(allow_null=True)


class RunReply(Shape):
    id = serializers.IntegerField()
    kind = serializers.CharField()
    by = serializers.CharField()
    created_at = serializers.DateTimeField()
    job = JobReply()
    asked = serializers.SerializerMethodField(help_text="What it was given, by short captions.")

    def get_asked(self, run: Run) -> dict[str, str]:
        return runs.asked_of(run)


class RunDetail(RunReply):
    files = serializers.SerializerMethodField()

    def get_files(self, run: Run) -> list[str]:
        return archive_names(run.archive) if run.archive else []


class _Schema(AutoSchema):
    def get_operation_id(self) -> str:
        """Each endpoint has two paths, and an operation's name must be unique."""
        names = getattr(self.view, "operations", {})
        if name := names.get(self.method):
            return str(name) if "{slug}" in self.path else f"own_{name}"
        return super().get_operation_id()


class ShelfEndpoint(Endpoint):
    """For the members of the study that the path names. Without one, for the account's own."""

    schema = _Schema()
    reads: ClassVar[Role] = Role.VIEWER
    #: By method, the names in the schema that the path would not give well.
    operations: ClassVar[dict[str, str]] = {}
    shelf: Shelf

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        needed = self.reads if request.method in SAFE_METHODS else Role.EDITOR
        access = access_to(self.user, kwargs["slug"], needed) if "slug" in kwargs else None
        self.shelf = Shelf(self.user, access)

    @property
    def started(self) -> QuerySet[Run]:
        """Drafts are the admin's alone."""
        return self.shelf.runs.filter(is_draft=False)


class Kinds(Listing, ShelfEndpoint):
    """The further analyses on offer."""

    serializer_class = KindReply

    def rows(self) -> list[dict[str, str]]:
        return [
            {"kind": name, "title": kind.title, "summary": kind.summary()}
            for name, kind in runs.offered_on(self.shelf).items()
        ]


class Kind(ShelfEndpoint):
    reads = Role.EDITOR
    pagination_class = None
    operations = {"GET": "analysis_fields"}

    @extend_schema(responses=FieldReply(many=True))
    def get(self, request: Request, kind: str, slug: str = "") -> Response:
        """The fields that this analysis takes."""
        fields = runs.analysis_named(kind, self.shelf)(self.shelf).fields
        return Response([_describe(name, field) for name, field in fields.items()])

    @extend_schema(request=dict, responses={202: RunDetail})
    def post(self, request: Request, kind: str, slug: str = "") -> Response:
        """Start it, with its fields as JSON, or as a multipart form if one is a file."""
        analysis = runs.analysis_named(kind, self.shelf)
        fields = analysis(self.shelf).fields
        sent: Any = request.data
        if not isinstance(sent, dict):
            raise InputError("The body must be a JSON object or a form.")
        for name in sent.keys() - fields.keys():
            raise InputError(f"There is no field '{name}'. {suggestion(name, fields)}")
        data = QueryDict(mutable=True)
        for name, field in fields.items():
            given = sent.getlist(name) if isinstance(sent, QueryDict) else sent.get(name)
            value = field.initial if name not in sent else given
            if value is not None and not isinstance(field, forms.FileField):
                data.setlist(name, list(map(str, value if isinstance(value, list) else [value])))
            # Django would take a script's "no" or 0 for a tick.
            tick = isinstance(field, forms.BooleanField) and data.get(name, "").lower()
            if tick and tick not in ("on", "true", "false"):
                raise ValidationError({name: ["Give true or false."]})
        form = analysis(self.shelf, data, request.FILES)
        if not form.is_valid():
            raise ValidationError({name: [*map(str, own)] for name, own in form.errors.items()})
        return Response(RunDetail(runs.start_run(kind, form)).data, 202)


def _describe(name: str, field: forms.Field) -> dict[str, Any]:
    choices = getattr(field, "choices", None)
    return {
        "name": name,
        "type": type(field).__name__.removesuffix("Field").lower(),
        "help": f"{field.label or ''} {field.help_text}".strip(),
        "default": field.initial,
        "choices": choices and [value for value, _ in choices],
    }


class Runs(Listing, ShelfEndpoint):
    """The further analyses that have been started, the newest first."""

    serializer_class = RunReply

    def rows(self) -> Any:
        return self.started


class OneRun(ShelfEndpoint):
    serializer_class = RunDetail
    operations = {"POST": "run_retry"}

    def get(self, request: Request, id: int, slug: str = "") -> Response:
        """Its progress, and its files once it is done."""
        return Response(RunDetail(get_object_or_404(self.started, pk=id)).data)

    @extend_schema(request=None, responses={202: RunDetail})
    def post(self, request: Request, id: int, slug: str = "") -> Response:
        """Try it again after a failure."""
        runs.retry_run(run := get_object_or_404(self.started, pk=id), self.shelf.by)
        return Response(RunDetail(run).data, 202)

    def delete(self, request: Request, id: int, slug: str = "") -> Response:
        """Delete it, with its uploads and its report."""
        runs.delete_run(get_object_or_404(self.started, pk=id), self.shelf.by)
        return Response(status=204)


class RunFile(ShelfEndpoint):
    @extend_schema(responses=FILE)
    def get(self, request: Request, id: int, name: str, slug: str = "") -> HttpResponseBase:
        """One of its files, or `report.zip` for all."""
        run = get_object_or_404(self.started, pk=id)
        return as_download(export_run_file(run, name, self.shelf.by), for_script=True)
