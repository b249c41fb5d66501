"""A study's clips: uploading, listing, playing and correcting them."""

from typing import Any

from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_analysis.errors import InputError
from earmark_experiments.apps.stimuli.coverage import attribute_values, coverage, filtered
from earmark_experiments.services.stimuli import attributes
from earmark_experiments.services.stimuli.added_attributes import add_attributes
from earmark_experiments.services.stimuli.problems import clip_problems
from earmark_experiments.services.stimuli.uploads import request_upload
from earmark_experiments.services.studies.cures import apply_cure
from earmark_experiments.web.api.base import Listing, Shape, StudyEndpoint
from earmark_experiments.web.api.studies import StudyDetail, detail
from earmark_experiments.web.downloads import stored_download


class ClipReply(Shape):
    id = serializers.IntegerField()
    file = serializers.CharField()
    attributes = serializers.DictField(child=serializers.CharField())
    role = serializers.CharField()
    expected = serializers.CharField()
    seconds = serializers.FloatField()
    peak = serializers.FloatField()
    loudness = serializers.FloatField(allow_null=True, help_text="In LUFS.")
    flaw = serializers.CharField(help_text="`silent`, `clipped` or empty.")


class ClipChange(Shape):
    attributes = serializers.DictField(child=serializers.CharField(allow_blank=True), default={})
    role = serializers.CharField(required=False)
    expected = serializers.CharField(required=False, allow_blank=True)


class Upload(Shape):
    files = serializers.ListField(child=serializers.FileField())
    replace = serializers.BooleanField(default=False, help_text="Drop the clips that are there.")


class Naming(Shape):
    pattern = serializers.CharField(required=False, help_text="Such as `{system}/{sentence}.wav`.")
    table = serializers.FileField(required=False)
    column = serializers.CharField(
        required=False, help_text="The table's column of file names, where that is not plain."
    )


class MoreAttributes(Shape):
    table = serializers.FileField(help_text="A row for each clip, with a column of their files.")
    replace = serializers.BooleanField(
        default=False, help_text="Replace values that an earlier table added."
    )


class AdditionReply(Shape):
    added = serializers.ListField(child=serializers.CharField())
    updated = serializers.ListField(child=serializers.CharField())
    ignored_columns = serializers.ListField(
        child=serializers.CharField(), help_text="Those without a name, or without values."
    )
    unmatched_rows = serializers.ListField(
        child=serializers.CharField(), help_text="The files that are no clips of the study."
    )
    clips_without_value = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()), help_text="By attribute."
    )
    warnings = serializers.ListField(child=serializers.CharField(), help_text="For people.")


class CureReply(Shape):
    key = serializers.CharField()
    kind = serializers.CharField()
    text = serializers.CharField(source="label")


class ClipProblemReply(Shape):
    kind = serializers.CharField()
    text = serializers.CharField()
    details = serializers.ListField(child=serializers.CharField())
    blocks = serializers.BooleanField(help_text="Whether it keeps the study from opening.")
    cures = CureReply(many=True)


class ChosenCure(Shape):
    cure = serializers.CharField(help_text="Its key.")
    files = serializers.ListField(
        child=serializers.FileField(), default=[], help_text="The clip, for the kind `add`."
    )


class LineReply(Shape):
    value = serializers.CharField()
    counts = serializers.ListField(child=serializers.IntegerField())
    loudness = serializers.FloatField(allow_null=True)


class CoverageReply(Shape):
    rows = serializers.CharField()
    columns = serializers.CharField()
    column_values = serializers.ListField(child=serializers.CharField())
    lines = LineReply(many=True)
    is_cut = serializers.BooleanField()
    missing = serializers.IntegerField()
    first_missing = serializers.ListField(child=serializers.ListField())


class Stimuli(Listing, StudyEndpoint):
    """The clips. Filter them by `is_file`, `is_role`, `is_flaw` or `is_ATTRIBUTE`."""

    serializer_class = ClipReply

    def rows(self) -> Any:
        query = self.request.query_params.dict()
        asked = {name[3:]: value for name, value in query.items() if name.startswith("is_")}
        clips = self.study.stimuli.all()
        # With no filter, only the page itself is read.
        return filtered(list(clips), asked) if asked else clips

    @extend_schema(request=Upload, responses={202: StudyDetail})
    def post(self, request: Request, slug: str) -> Response:
        """Add to a draft's stimuli. A clip of the same name is replaced."""
        request_upload(self.study, by=self.access.by, **self.asked(Upload))
        return detail(request, self.study, 202)


class Attributes(StudyEndpoint):
    @extend_schema(request=Naming, responses=StudyDetail)
    def post(self, request: Request, slug: str) -> Response:
        """Give a draft's clips their attributes, by a pattern or from a table."""
        asked = self.asked(Naming)
        column = asked.pop("column", "")
        if len(asked) != 1:
            raise InputError("Send either `pattern` or `table`.")
        if "table" in asked:
            attributes.name_by_table(self.study, asked["table"], self.access.by, column)
        else:
            attributes.name_by_pattern(self.study, asked["pattern"], self.access.by)
        return detail(request, self.study)


class AddAttributes(StudyEndpoint):
    @extend_schema(request=MoreAttributes, responses=AdditionReply)
    def post(self, request: Request, slug: str) -> Response:
        """Add attributes, such as objective metrics, to the clips of a study that has opened."""
        asked = self.asked(MoreAttributes)
        done = add_attributes(self.study, asked["table"], self.access.by, replace=asked["replace"])
        return Response(AdditionReply(done).data)


class ClipProblems(Listing, StudyEndpoint):
    """What is amiss with a draft's clips: missing cells, and files that are broken or left out."""

    serializer_class = ClipProblemReply

    def rows(self) -> Any:
        return clip_problems(self.study)

    @extend_schema(request=ChosenCure, responses=StudyDetail)
    def post(self, request: Request, slug: str) -> Response:
        """Carry out one of their cures."""
        asked = self.asked(ChosenCure)
        apply_cure(self.study, asked["cure"], self.access.by, asked["files"])
        return detail(request, self.study)


class Coverage(StudyEndpoint):
    serializer_class = CoverageReply

    @extend_schema(parameters=[OpenApiParameter("rows"), OpenApiParameter("columns")])
    def get(self, request: Request, slug: str) -> Response:
        """The test clips counted by two attributes, with missing cells and loudness."""
        clips = list(self.study.stimuli.all())
        sides = (request.query_params.get(side, "") for side in ("rows", "columns"))
        found = coverage(clips, attribute_values(clips, self.study.attributes), *sides)
        return Response(CoverageReply(found).data)


class Clip(StudyEndpoint):
    serializer_class = ClipReply

    def get(self, request: Request, slug: str, id: int) -> Response:
        """One clip."""
        return Response(ClipReply(get_object_or_404(self.study.stimuli, pk=id)).data)

    @extend_schema(request=ClipChange)
    def patch(self, request: Request, slug: str, id: int) -> Response:
        """Correct it, in a draft."""
        clip, asked = get_object_or_404(self.study.stimuli, pk=id), self.asked(ClipChange)
        attributes.correct_clip(self.study, clip, asked.pop("attributes") | asked, self.access.by)
        return Response(ClipReply(clip).data)

    def delete(self, request: Request, slug: str, id: int) -> Response:
        """Remove it from a draft."""
        clip = get_object_or_404(self.study.stimuli, pk=id)
        attributes.remove_clip(self.study, clip, self.access.by)
        return Response(status=204)


class Audio(StudyEndpoint):
    @extend_schema(responses={(200, "audio/flac"): bytes})
    def get(self, request: Request, slug: str, id: int) -> HttpResponseBase:
        """The clip as listeners hear it."""
        return stored_download(
            request, get_object_or_404(self.study.stimuli, pk=id).audio, f"{id}.flac"
        )
