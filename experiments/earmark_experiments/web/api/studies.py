"""Studies: making, reading, changing, running and deleting them."""

from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import visible_studies
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.apps.listening.progress import progress_of
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.stimuli.problems import clip_problems
from earmark_experiments.services.stimuli.uploads import audio_job
from earmark_experiments.services.studies import editing
from earmark_experiments.services.studies.check_job import checked
from earmark_experiments.services.studies.deletion import delete_study
from earmark_experiments.services.studies.lists_job import ACTIONS, lists_job, request_listeners
from earmark_experiments.services.studies.new_draft import start_study
from earmark_experiments.services.studies.previews import start_preview
from earmark_experiments.services.studies.templates import templates
from earmark_experiments.services.studies.top_up import top_up
from earmark_experiments.web.api.base import JobReply, Listing, Shape, StudyEndpoint
from earmark_experiments.web.links import public_link, study_path


class TemplateReply(Shape):
    name = serializers.CharField()
    title = serializers.CharField()
    summary = serializers.CharField()


class NewStudy(Shape):
    title = serializers.CharField(required=False)
    slug = serializers.CharField(
        required=False, help_text="Gets a random ending, unless you are an administrator."
    )
    template = serializers.CharField(required=False, help_text="By default, `rating`.")
    copy_of = serializers.SlugField(required=False, help_text="The slug of a study to copy.")
    files = serializers.ListField(
        child=serializers.FileField(),
        required=False,
        help_text="Zips, tars or single files: audio, and perhaps a table or a study file.",
    )


class StudyReply(Shape):
    slug = serializers.CharField()
    title = serializers.CharField(source="protocol.title")
    state = serializers.ChoiceField(Study.State.choices)
    created_at = serializers.DateTimeField()
    opened_at = serializers.DateTimeField(allow_null=True)
    closed_at = serializers.DateTimeField(allow_null=True)


class ProgressReply(Shape):
    lists = serializers.IntegerField()
    lists_finished = serializers.IntegerField()
    invited = serializers.IntegerField(help_text="Those who have not begun.")
    at_work = serializers.IntegerField()
    dropped_out = serializers.IntegerField()
    withdrew = serializers.IntegerField()
    ineligible = serializers.IntegerField()
    excluded = serializers.IntegerField(help_text="By a rule or by hand.")
    finished = serializers.IntegerField(help_text="Those who finished, and are not excluded.")
    flagged = serializers.IntegerField()
    answers = serializers.IntegerField()
    median_minutes = serializers.FloatField(allow_null=True)


class StudyDetail(StudyReply):
    link = serializers.SerializerMethodField()
    attributes = serializers.ListField(child=serializers.CharField())
    audio = serializers.SerializerMethodField(help_text="The job that prepares its audio.")
    drawing = serializers.SerializerMethodField(
        help_text="The job that opens a large study, or adds listeners to it."
    )
    clip_problems = serializers.SerializerMethodField(
        help_text="What is amiss with a draft's clips. `clip-problems` has the cures."
    )
    headway = serializers.SerializerMethodField()

    def get_link(self, study: Study) -> str:
        return public_link(self.context["request"], study_path(study))

    @extend_schema_field(JobReply(allow_null=True))
    def get_audio(self, study: Study) -> Any:
        return JobReply(job).data if (job := audio_job(study)) else None

    @extend_schema_field(JobReply(allow_null=True))
    def get_drawing(self, study: Study) -> Any:
        return JobReply(job).data if (job := lists_job(study)) else None

    def get_clip_problems(self, study: Study) -> list[str]:
        return [problem.text for problem in clip_problems(study)]

    @extend_schema_field(ProgressReply)
    def get_headway(self, study: Study) -> Any:
        return asdict(progress_of(study))


_NOW_OR_LATER = {200: StudyDetail, 202: StudyDetail}


class MoreListeners(Shape):
    listeners = serializers.IntegerField(min_value=1, help_text="In each group.")
    exact = serializers.BooleanField(default=False, help_text="Even if a set stays incomplete.")


class TopUpAsked(MoreListeners):
    listeners = serializers.IntegerField(min_value=1, default=1, help_text="In each group.")


class TopUpReply(Shape):
    added = serializers.IntegerField(help_text="The lists that each group would gain.")
    total = serializers.IntegerField(help_text="Those that it would then have.")
    set_size = serializers.IntegerField(source="plan.set_size")
    unfinished = serializers.IntegerField(help_text="Lists that can take a listener as it is.")
    explanation = serializers.ListField(child=serializers.CharField())


class StageReply(Shape):
    title = serializers.CharField()
    text = serializers.CharField()
    place = serializers.ListField(source="location", help_text="The keys that decide it.")


class RemarkReply(Shape):
    kind = serializers.CharField()
    text = serializers.CharField()
    place = serializers.ListField(source="location", help_text="Empty if it concerns the clips.")


class ReadinessReply(Shape):
    problem = serializers.CharField(help_text="Why it cannot be dealt, if so.")
    place = serializers.ListField(
        source="location", help_text="The keys and positions that lead to its cause."
    )
    uneven = serializers.CharField(help_text="If not empty, opening needs the key `loudness`.")
    pictures = serializers.CharField(help_text="If not empty, opening needs the key `sound_only`.")
    dead_ends = serializers.ListField(
        child=serializers.CharField(),
        help_text="Who would have no way back to their panel. Opening needs it to be empty.",
    )
    lists = serializers.IntegerField()
    set_size = serializers.IntegerField()
    trials = serializers.ListField(child=serializers.IntegerField(), help_text="Least and most.")
    minutes = serializers.ListField(child=serializers.IntegerField(), help_text="Least and most.")
    audit = serializers.ListField(child=serializers.DictField())
    outline = StageReply(many=True, help_text="What a listener will get.")
    remarks = RemarkReply(many=True, help_text="What looks unintended. It does not stop opening.")
    job = JobReply(allow_null=True, help_text="The check of a large study, until it is done.")


class PreviewShape(Shape):
    list = serializers.IntegerField(min_value=1, max_value=10**9, default=1, write_only=True)
    link = serializers.CharField(read_only=True)


def detail(request: Request, study: Study, status: int = 200) -> Response:
    study.refresh_from_db()
    return Response(StudyDetail(study, context={"request": request}).data, status)


class Templates(Listing):
    """What a new study can start from."""

    serializer_class = TemplateReply

    def rows(self) -> Any:
        return list(templates().values())


class Studies(Listing):
    """The studies that you can see."""

    serializer_class = StudyReply

    def rows(self) -> Any:
        return visible_studies(self.user)

    @extend_schema(request=NewStudy, responses={201: StudyDetail})
    def post(self, request: Request) -> Response:
        """Make a draft. A worker prepares its audio: wait for `audio.state` to be `done`."""
        return detail(request, start_study(self.user, **self.asked(NewStudy)), 201)


class OneStudy(StudyEndpoint):
    writes = Role.OWNER
    serializer_class = StudyDetail

    def get(self, request: Request, slug: str) -> Response:
        """Its state, link and progress."""
        return detail(request, self.study)

    @extend_schema(parameters=[OpenApiParameter("confirm", description="Its slug.")])
    def delete(self, request: Request, slug: str) -> Response:
        """Delete it with all its files. If it has answers, this needs `confirm`.

        Other studies keep their comparisons with it.
        """
        delete_study(self.study, request.query_params.get("confirm", ""), self.access.by)
        return Response(status=204)


@extend_schema(request=dict, responses=dict)
class StudyProtocol(StudyEndpoint):
    def get(self, request: Request, slug: str) -> Response:
        """The keys of its study file."""
        return Response(editing.keys_of(self.study))

    def put(self, request: Request, slug: str) -> Response:
        """Replace them all. Once it has opened, only wording and analysis options may differ."""
        return self._revise({})

    def patch(self, request: Request, slug: str) -> Response:
        """Replace the top-level keys that are given."""
        return self._revise(editing.keys_of(self.study))

    def _revise(self, kept: dict[str, Any]) -> Response:
        if type(self.request.data) is not dict:
            raise InputError("The body must be a JSON object, with the keys of a study file.")
        editing.revise(self.study, kept | self.request.data, self.access.by)
        self.study.refresh_from_db()
        return Response(editing.keys_of(self.study))


class ApplyTemplate(StudyEndpoint):
    @extend_schema(request=None, responses=StudyDetail)
    def post(self, request: Request, slug: str) -> Response:
        """Give a new draft the part that its template suggests for its attributes."""
        editing.apply_template(self.study, self.access.by)
        return detail(request, self.study)


class ChangeState(StudyEndpoint):
    change = ""

    @extend_schema(request=None, responses=_NOW_OR_LATER)
    def post(self, request: Request, slug: str) -> Response:
        """Change the study's state. Opening a large one gives 202: wait for `drawing`."""
        job = ACTIONS[self.change](self.study, self.access.by)
        return detail(request, self.study, 202 if job else 200)


class AddListeners(StudyEndpoint):
    @extend_schema(parameters=[TopUpAsked], responses=TopUpReply)
    def get(self, request: Request, slug: str) -> Response:
        """How many lists a POST would really add, and why."""
        asked = TopUpAsked(data=request.query_params.dict())
        asked.is_valid(raise_exception=True)
        values = asked.validated_data
        return Response(
            TopUpReply(top_up(self.study, values["listeners"], exact=values["exact"])).data
        )

    @extend_schema(request=MoreListeners, responses=_NOW_OR_LATER)
    def post(self, request: Request, slug: str) -> Response:
        """Add lists, in whole balanced sets unless `exact`. A closed study reopens.

        A large study gives 202: wait for `drawing.state` to be `done`.
        """
        asked = self.asked(MoreListeners)
        added = request_listeners(
            self.study, asked["listeners"], self.access.by, exact=asked["exact"]
        )
        return detail(request, self.study, 202 if isinstance(added, Job) else 200)


class Check(StudyEndpoint):
    @extend_schema(responses={200: ReadinessReply, 202: ReadinessReply})
    def get(self, request: Request, slug: str) -> Response:
        """What stands in the way of opening or looks unintended, the duration and the balance.

        A large study gives 202 and no `audit`, until its `job` is done. Ask again.
        """
        found, job = checked(self.study)
        if job and job.state == Job.State.FAILED:
            raise InputError(job.error)
        return Response(ReadinessReply(asdict(found) | {"job": job}).data, 202 if job else 200)


class Previews(StudyEndpoint):
    writes = Role.VIEWER

    @extend_schema(request=PreviewShape, responses={201: PreviewShape})
    def post(self, request: Request, slug: str) -> Response:
        """A link at which one list can be taken once, apart from the real answers."""
        twin = start_preview(self.study, self.asked(PreviewShape)["list"])
        return Response({"link": public_link(request, study_path(twin))}, 201)
