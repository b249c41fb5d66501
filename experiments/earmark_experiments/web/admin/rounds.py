"""A study's rounds: a proposed schedule, who went on and why, and opening the next round."""

from contextlib import suppress
from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.paradigms.capabilities import RanksConditions
from earmark_experiments.protocol.rounds.rules import contradictions
from earmark_experiments.protocol.rounds.schedule import Proposal, outlook, propose
from earmark_experiments.services.rounds import advancing
from earmark_experiments.services.rounds.status import round_status
from earmark_experiments.services.studies import editing
from earmark_experiments.web.admin.pages import go, show, study_page


class Budget(forms.Form):
    part = forms.ChoiceField(label="In which part do the systems compete?")
    anchors = forms.CharField(
        required=False,
        label="Should any systems be heard in every round?",
        help_text="Natural speech is a usual one. Put commas between their names.",
    )
    hours = forms.FloatField(
        min_value=0,
        label="How many hours of listening can you afford?",
        help_text="Count all listeners, in all rounds and groups.",
    )

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data or None)
        self.study = study
        self.parts = [p.name for p in study.protocol.parts if isinstance(p, RanksConditions)]
        cast(forms.ChoiceField, self.fields["part"]).choices = [(p, p) for p in self.parts]

    def proposal(self) -> Proposal | None:
        if not self.is_valid():
            return None
        asked, study = self.cleaned_data, self.study
        anchors = [name.strip() for name in asked["anchors"].split(",") if name.strip()]
        try:
            stimuli = study.read_stimuli()
            return propose(study.protocol, stimuli, asked["part"], anchors, asked["hours"])
        except InputError as error:
            self.add_error(None, str(error))
            return None


@study_page(post=Role.EDITOR)
def index(request: HttpRequest, access: Access) -> HttpResponseBase:
    study = access.study
    budget = Budget(study, request.POST or request.GET)
    proposal = budget.proposal()
    if proposal and request.method == "POST":
        keys = {"rounds": proposal.rounds.model_dump(mode="json"), "listeners": proposal.listeners}
        editing.revise(study, editing.keys_of(study) | keys, access.by)
        messages.success(request, "The study now has this schedule.")
        return go(access, "rounds")
    planned = None
    # Where the rounds cannot be dealt, the tab Review says why.
    with suppress(InputError):
        planned = study.protocol.rounds and outlook(study.protocol, study.read_stimuli())
    status = round_status(study)
    for warning in contradictions(study.protocol, status.decisions):
        messages.warning(request, warning)
    return show(
        request, "rounds", access, status=status, planned=planned, budget=budget, proposal=proposal
    )


@study_page(get=None, post=Role.EDITOR, back="rounds")
def advance(request: HttpRequest, access: Access) -> HttpResponseBase:
    decision = advancing.advance(access.study, access.by)
    messages.success(request, f"Round {decision.round + 1} is open, under the same link.")
    return go(access, "rounds")
