"""A study's report, the clips behind its results, and every download."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_experiments.apps.results.archives import archive_names
from earmark_experiments.services.datasets.tables import TABLES
from earmark_experiments.services.exports.files import (
    COMMENTS,
    STIMULI,
    STUDY,
    WHOLE,
    export_file,
    view_clips,
)
from earmark_experiments.services.reports.status import (
    ReportStatus,
    report_status,
    retry_report,
)
from earmark_experiments.web.api.base import FILE, JobReply, Listing, Shape, StudyEndpoint
from earmark_experiments.web.downloads import as_download


class ReportReply(Shape):
    state = serializers.ChoiceField(["none", "writing", "stale", "failed", "ready"])
    message = serializers.CharField()
    job = JobReply(allow_null=True)
    files = serializers.SerializerMethodField(help_text="All that can be downloaded just now.")

    def get_files(self, status: ReportStatus) -> list[str]:
        own = [WHOLE, *archive_names(status.report.archive)] if status.report else []
        comments = [COMMENTS] * self.context["study"].protocol.takes_comments
        return [*TABLES, *comments, STIMULI, STUDY, *own]


class RankedClipReply(Shape):
    part = serializers.CharField()
    result = serializers.CharField()
    file = serializers.CharField()
    second_file = serializers.CharField()
    answers = serializers.IntegerField()
    measure = serializers.CharField()
    score = serializers.FloatField()


class Report(StudyEndpoint):
    serializer_class = ReportReply

    def get(self, request: Request, slug: str) -> Response:
        """Whether the report is ready, and what can be downloaded."""
        return Response(self._status())

    @extend_schema(request=None, responses={202: ReportReply})
    def post(self, request: Request, slug: str) -> Response:
        """Try the report again after a failure."""
        retry_report(self.study, self.access.by)
        return Response(self._status(), 202)

    def _status(self) -> Any:
        return ReportReply(report_status(self.study), context={"study": self.study}).data


@extend_schema(parameters=[OpenApiParameter("part"), OpenApiParameter("result")])
class RankedClips(Listing, StudyEndpoint):
    """The clips behind each result, the worst first."""

    serializer_class = RankedClipReply

    def rows(self) -> Any:
        part, result = (self.request.query_params.get(name, "") for name in ("part", "result"))
        return view_clips(self.study, part, result, self.access.by)


class File(StudyEndpoint):
    @extend_schema(responses=FILE)
    def get(self, request: Request, slug: str, name: str) -> HttpResponseBase:
        """Such as `responses.csv` or `tables/PART/scores.csv`. 409 until the report is ready."""
        return as_download(export_file(self.study, name, self.access.by), for_script=True)
