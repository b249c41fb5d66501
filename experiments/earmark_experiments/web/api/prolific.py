"""Recruiting on Prolific. What costs money takes two requests: an offer, and its confirmation."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from earmark_experiments.apps.prolific.models import Payment, Recruitment, recruitment_of
from earmark_experiments.services.prolific import (
    confirming,
    drafting,
    following,
    ledger,
    needs,
    offers,
    tokens,
)
from earmark_experiments.services.prolific.money import plain
from earmark_experiments.services.prolific.review import lists_to_paste, review
from earmark_experiments.web.api.base import Endpoint, Listing, Shape, StudyEndpoint
from earmark_experiments.web.links import public_link, study_path


class Amount(serializers.CharField):
    """In pounds or dollars, as text such as "1.50"."""

    def to_representation(self, value: Any) -> str:
        return plain(value)


def _texts(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), **options)


class ProlificTokenRequest(Shape):
    token = serializers.CharField()


class ProjectReply(Shape):
    id = serializers.CharField()
    title = serializers.CharField()
    currency = serializers.CharField()


class ProlificAccountReply(Shape):
    has_token = serializers.BooleanField()
    projects = ProjectReply(many=True)


class ProlificDraftRequest(Shape):
    hourly = Amount()
    minutes = serializers.IntegerField(required=False)
    devices = _texts(required=False)
    description = serializers.CharField(required=False, allow_blank=True)
    screen_out_slots = serializers.IntegerField(required=False)
    screen_out_reward = Amount(required=False)
    project = serializers.CharField(required=False, help_text="Needed if you have several.")


class RecruitmentReply(Shape):
    prolific_id = serializers.CharField()
    status = serializers.CharField(help_text="Prolific's own, such as `ACTIVE`.")
    currency = serializers.CharField()
    minutes = serializers.IntegerField()
    reward = Amount()
    places = serializers.IntegerField()
    screen_out_reward = Amount()
    screen_out_slots = serializers.IntegerField(source="slots")
    cost = Amount(help_text="Of the places and the slots, with fees and tax.")
    committed = serializers.SerializerMethodField(help_text="The same, with the bonuses.")
    budget = Amount()
    submissions = serializers.DictField(source="counts", child=serializers.IntegerField())
    warnings = serializers.SerializerMethodField()
    read_at = serializers.DateTimeField(allow_null=True)

    def get_committed(self, recruitment: Recruitment) -> str:
        return plain(ledger.committed(recruitment))

    def get_warnings(self, recruitment: Recruitment) -> list[str]:
        return following.warnings_on(recruitment)


class ProlificReply(Shape):
    link = serializers.CharField(help_text="With the places that Prolific fills in.")
    codes = serializers.DictField(child=serializers.CharField(), help_text="Each one's ending.")
    recruitment = RecruitmentReply(allow_null=True, help_text="Null until it is drafted.")


class SpendingLimitRequest(Shape):
    budget = Amount()


class ApprovalRequest(Shape):
    people = _texts(
        required=False,
        allow_empty=False,
        help_text="Ids of submissions or participants, or as in L007. By default, all finishers.",
    )


class BonusRequest(ApprovalRequest):
    amount = Amount(help_text="For each person, before fees.")
    again = serializers.BooleanField(default=False, help_text="On top of earlier bonuses.")


class ConfirmationRequest(Shape):
    payment = serializers.CharField(help_text="The offer's `id`.")
    amount = Amount(help_text="The offer's own.")


class VerdictRequest(Shape):
    payment = serializers.CharField()
    was_paid = serializers.BooleanField()


class PaymentReply(Shape):
    id = serializers.CharField(source="key")
    kind = serializers.CharField(help_text=", ".join(Payment.Kind.values))
    state = serializers.CharField(help_text=", ".join(Payment.State.values))
    amount = Amount(help_text="With fees and tax.")
    currency = serializers.CharField(source="recruitment.currency")
    title = serializers.CharField()
    details = _texts()
    people = _texts(help_text="The submissions that it pays.")
    by = serializers.CharField(help_text="Empty where Earmark acted within the budget.")
    note = serializers.CharField()
    needs_a_verdict = serializers.BooleanField()
    sent_at = serializers.DateTimeField(allow_null=True)


class SubmissionReply(Shape):
    submission = serializers.CharField(allow_null=True)
    participant = serializers.CharField()
    status = serializers.CharField(help_text="On Prolific.")
    listener = serializers.CharField(allow_null=True)
    state = serializers.CharField(source="listener.status", allow_null=True)
    answered = serializers.IntegerField(source="listener.answered", allow_null=True)
    minutes = serializers.FloatField(allow_null=True)
    excluded = serializers.BooleanField(source="listener.excluded", allow_null=True)
    flags = _texts(source="listener.flag_texts", allow_null=True)
    bonus = Amount()
    mismatch = serializers.CharField(help_text="Its kind, or empty.")
    is_due = serializers.BooleanField(help_text="Whether they finished, and await approval.")


class ListsRequest(Shape):
    bonus = Amount(required=False, help_text="For each finisher.")
    screened_out = Amount(required=False, help_text="For each who was screened out.")


class ListsReply(Shape):
    approve = _texts()
    bonuses = _texts()
    left_out = _texts(help_text="Listeners whose id is not made of letters and digits.")


class Token(Endpoint):
    serializer_class = ProlificAccountReply

    def get(self, request: Request) -> Response:
        """Whether you have a token for Prolific here. The token itself is never given out."""
        found = tokens.credential_of(self.user)
        return Response({"has_token": bool(found), "projects": found.projects if found else []})

    @extend_schema(request=ProlificTokenRequest)
    def put(self, request: Request) -> Response:
        """Store your token for Prolific, encrypted, if Prolific accepts it."""
        tokens.save_token(self.user, **self.asked(ProlificTokenRequest))
        return self.get(request)

    def delete(self, request: Request) -> Response:
        """Remove it."""
        tokens.forget_token(self.user)
        return Response(status=204)


class _OnProlific(StudyEndpoint):
    serializer_class = ProlificReply

    @property
    def link(self) -> str:
        return public_link(self.request, study_path(self.study))

    def status(self) -> Response:
        self.study.refresh_from_db()
        protocol = self.study.protocol
        found = {
            "link": needs.link_for_prolific(protocol, self.link),
            "codes": needs.codes_of(protocol),
            "recruitment": recruitment_of(self.study),
        }
        return Response(ProlificReply(found).data)


class Status(_OnProlific):
    def get(self, request: Request, slug: str) -> Response:
        """The study on Prolific, as it was last read."""
        return self.status()


class SetUp(_OnProlific):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Make Prolific a draft's panel, and give it completion codes."""
        drafting.set_up(self.study, self.access.by)
        return self.status()


class Draft(_OnProlific):
    @extend_schema(request=ProlificDraftRequest)
    def post(self, request: Request, slug: str) -> Response:
        """Draft the open study on Prolific, or change what you name of its draft. It is free."""
        wishes = drafting.revised_wishes(self.study, self.asked(ProlificDraftRequest))
        drafting.draft(self.study, self.user, wishes, self.link)
        return self.status()


class Check(_OnProlific):
    @extend_schema(request=None)
    def post(self, request: Request, slug: str) -> Response:
        """Read Prolific now, and act within the budget as the worker would."""
        following.check_now(self.study, self.user)
        return self.status()


class _Paying(StudyEndpoint):
    serializer_class = PaymentReply

    def reply(self, payment: Payment) -> Response:
        return Response(PaymentReply(payment).data)


class Publish(_Paying):
    @extend_schema(request=SpendingLimitRequest)
    def post(self, request: Request, slug: str) -> Response:
        """An offer to publish the draft."""
        budget = self.asked(SpendingLimitRequest)["budget"]
        return self.reply(offers.to_publish(self.study, self.user, budget))


class Budget(_Paying):
    @extend_schema(request=SpendingLimitRequest)
    def post(self, request: Request, slug: str) -> Response:
        """An offer to set the budget, and to follow the study with your token."""
        budget = self.asked(SpendingLimitRequest)["budget"]
        return self.reply(offers.to_set_budget(self.study, self.user, budget))


class Approve(_Paying):
    @extend_schema(request=ApprovalRequest)
    def post(self, request: Request, slug: str) -> Response:
        """An offer to approve submissions."""
        people = self.asked(ApprovalRequest).get("people", ())
        return self.reply(offers.to_approve(self.study, self.user, people))


class Bonus(_Paying):
    @extend_schema(request=BonusRequest)
    def post(self, request: Request, slug: str) -> Response:
        """An offer to pay a bonus."""
        asked = self.asked(BonusRequest)
        people = asked.pop("people", ())
        return self.reply(offers.to_pay_bonus(self.study, self.user, names=people, **asked))


class Confirm(_Paying):
    @extend_schema(request=ConfirmationRequest)
    def post(self, request: Request, slug: str) -> Response:
        """Carry out an offer. A repeat is refused, and pays nothing."""
        asked = self.asked(ConfirmationRequest)
        return self.reply(
            confirming.confirm(self.study, self.user, asked["payment"], asked["amount"])
        )


class Settle(_Paying):
    @extend_schema(request=VerdictRequest)
    def post(self, request: Request, slug: str) -> Response:
        """Say whether a bonus of unknown outcome was paid. This pays nothing."""
        asked = self.asked(VerdictRequest)
        payment = confirming.payment_with(self.study, asked["payment"])
        ledger.give_verdict(payment, was_paid=asked["was_paid"], by=self.access.by)
        return self.reply(payment)


class Payments(Listing, StudyEndpoint):
    """All that was confirmed, or that Earmark did within the budget."""

    serializer_class = PaymentReply

    def rows(self) -> Any:
        recruitment = recruitment_of(self.study)
        return recruitment.confirmed_payments() if recruitment else []


class Submissions(Listing, StudyEndpoint):
    """Each submission beside its listener, and then the listeners who have none."""

    serializer_class = SubmissionReply

    def rows(self) -> Any:
        return review(self.study)


class Lists(StudyEndpoint):
    @extend_schema(parameters=[ListsRequest], responses=ListsReply)
    def get(self, request: Request, slug: str) -> Response:
        """The lines to paste into Prolific's bulk forms. This needs no token."""
        asked = ListsRequest(data=request.query_params)
        asked.is_valid(raise_exception=True)
        return Response(ListsReply(lists_to_paste(self.study, **asked.validated_data)).data)
