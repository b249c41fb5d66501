"""Further analyses: what there is, starting one, and its runs."""

from typing import Any

from django import forms
from django.http import HttpResponseBase, QueryDict
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_analysis.errors import InputError, suggestion
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.results.archives import archive_names
from earmark_experiments.services.analyses import runs
from earmark_experiments.services.exports.files import export_run_file
from earmark_experiments.web.api.base import FILE, JobReply, Listing, Shape, StudyEndpoint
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
    asked = serializers.SerializerMethodField(help_text="What it was given, by each field's label.")

    def get_asked(self, run: Run) -> dict[str, str]:
        return runs.asked_of(run)


class RunDetail(RunReply):
    files = serializers.SerializerMethodField()

    def get_files(self, run: Run) -> list[str]:
        return archive_names(run.archive) if run.archive else []


class Kinds(Listing, StudyEndpoint):
    """The further analyses on offer."""

    serializer_class = KindReply

    def rows(self) -> list[dict[str, str]]:
        return [
            {"kind": name, "title": kind.title, "summary": kind.summary()}
            for name, kind in runs.analyses().items()
        ]


class Kind(StudyEndpoint):
    reads = Role.EDITOR
    pagination_class = None

    @extend_schema(operation_id="analysis_fields", responses=FieldReply(many=True))
    def get(self, request: Request, slug: str, kind: str) -> Response:
        """The fields that this analysis takes."""
        fields = runs.analysis_named(kind)(self.access).fields
        return Response([_describe(name, field) for name, field in fields.items()])

    @extend_schema(request=dict, responses={202: RunDetail})
    def post(self, request: Request, slug: str, kind: str) -> Response:
        """Start it, with its fields as JSON, or as a multipart form if one is a file."""
        analysis = runs.analysis_named(kind)
        fields = analysis(self.access).fields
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
        form = analysis(self.access, data, request.FILES)
        if not form.is_valid():
            raise ValidationError({name: [*map(str, own)] for name, own in form.errors.items()})
        return Response(RunDetail(runs.start_run(kind, form)).data, 202)


def _describe(name: str, field: forms.Field) -> dict[str, Any]:
    choices = getattr(field, "choices", None)
    return {
        "name": name,
        "type": type(field).__name__.removesuffix("Field").lower(),
        "help": field.help_text,
        "default": field.initial,
        "choices": choices and [value for value, _ in choices],
    }


class Runs(Listing, StudyEndpoint):
    """The study's further analyses, the newest first."""

    serializer_class = RunReply

    def rows(self) -> Any:
        return self.study.runs.select_related("job")


class OneRun(StudyEndpoint):
    serializer_class = RunDetail

    def get(self, request: Request, slug: str, id: int) -> Response:
        """Its progress, and its files once it is done."""
        return Response(RunDetail(get_object_or_404(self.study.runs, pk=id)).data)

    @extend_schema(operation_id="run_retry", request=None, responses={202: RunDetail})
    def post(self, request: Request, slug: str, id: int) -> Response:
        """Try it again after a failure."""
        runs.retry_run(run := get_object_or_404(self.study.runs, pk=id), self.access.by)
        return Response(RunDetail(run).data, 202)

    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Delete it, with its uploads and its report."""
        runs.delete_run(get_object_or_404(self.study.runs, pk=id), self.access.by)
        return Response(status=204)


class RunFile(StudyEndpoint):
    @extend_schema(responses=FILE)
    def get(self, request: Request, slug: str, id: int, name: str) -> HttpResponseBase:
        """One of its files, or `report.zip` for all."""
        run = get_object_or_404(self.study.runs, pk=id)
        return as_download(export_run_file(run, name, self.access.by), for_script=True)
