"""Recruiting on Prolific. Only a POST calls Prolific, so these pages open even while it is down."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect

from earmark_analysis.errors import InputError
from earmark_experiments.apps.accounts.access import Access
from earmark_experiments.apps.accounts.models import Role
from earmark_experiments.apps.prolific.models import Credential, Payment, recruitment_of
from earmark_experiments.apps.studies.models import Study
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
from earmark_experiments.services.prolific.review import lists_to_paste, people_paid_by, review
from earmark_experiments.web.admin.pages import go, link, paged, show, study_page, text_in
from earmark_experiments.web.links import public_link, study_path

_SHORT = {"inputmode": "decimal", "class": "amount"}


class DraftForm(forms.Form):
    hourly = forms.CharField(
        label="How much do you pay for an hour?",
        help_text="Such as 9.00, in your project's currency and before Prolific's fees.",
        widget=forms.TextInput(_SHORT),
    )
    minutes = forms.IntegerField(required=False, label="How many minutes does it take?")
    devices = forms.MultipleChoiceField(
        label="Which devices may listeners use?",
        choices=[(name, name.capitalize()) for name in drafting.DEVICES],
        initial=drafting.Wishes.devices,
        widget=forms.CheckboxSelectMultiple,
    )
    screen_out_slots = forms.IntegerField(
        required=False,
        label="How many people who are screened out should be budgeted for?",
        help_text="By default, as many as there are places. With 0, Prolific asks them to return "
        "the study, and you can pay them a bonus.",
    )
    screen_out_reward = forms.CharField(
        required=False,
        label="How much does each of them get?",
        help_text="By default, your hourly rate for the time that the screening takes.",
        widget=forms.TextInput(_SHORT),
    )
    description = forms.CharField(
        required=False,
        label="What should people read before they accept the study?",
        help_text="By default, how long it takes, and that they need headphones and a quiet room.",
        widget=forms.Textarea({"rows": 3}),
    )
    project = forms.ChoiceField(required=False, label="Which project on Prolific pays for it?")

    def __init__(self, study: Study, credential: Credential | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.minutes_by_plan = needs.minutes_to_pay_for(study)
        self.fields["minutes"].help_text = (
            f"By default {self.minutes_by_plan}, which allows for no replays or breaks. Time it "
            "yourself in a preview."
        )
        cast(forms.ChoiceField, self.fields["project"]).choices = [
            (one["id"], f"{one['title']} ({one['currency']})")
            for one in (credential.projects if credential else [])
        ]
        if not study.protocol.screening_parts:
            del self.fields["screen_out_slots"], self.fields["screen_out_reward"]

    def wishes(self) -> drafting.Wishes:
        if not self.is_valid():
            name, (fault, *_) = next(iter(self.errors.items()))
            raise InputError(f"{self.fields[name].label} {fault}")
        return drafting.Wishes(**self.cleaned_data)


@study_page(post=Role.EDITOR, from_any_page=True)
def index(request: HttpRequest, access: Access) -> HttpResponseBase:
    if request.method == "POST":
        return _act(request, access)
    study, credential = access.study, tokens.credential_of(access.user)
    recruitment = recruitment_of(study)
    context: dict[str, Any] = {
        "has_token": credential is not None,
        "is_for_prolific": needs.is_for_prolific(study.protocol),
        "codes": needs.codes_of(study.protocol),
        "recruitment": recruitment,
    }
    if recruitment:
        context["warnings"] = following.warnings_on(recruitment)
        context["committed"] = ledger.committed(recruitment)
        context["payments"] = recruitment.confirmed_payments().reverse()
        context["counts"] = recruitment.counts()
        context["budget"] = plain(recruitment.budget or offers.usual_budget(recruitment))
    is_to_publish = study.state != Study.State.DRAFT and context["is_for_prolific"]
    if is_to_publish and not (recruitment and recruitment.is_published):
        own = public_link(request, study_path(study))
        context |= {
            "form": DraftForm(study, credential, initial=recruitment.asked if recruitment else {}),
            "link": needs.link_for_prolific(study.protocol, own),
            "address_problem": needs.address_problem(),
            "places": needs.lists_to_fill(study),
            "later": needs.lists_to_come(study),
        }
    return show(request, "recruit", access, **context)


def _act(request: HttpRequest, access: Access) -> HttpResponseBase:
    study, user = access.study, access.user
    match action := text_in(request, "action"):
        case "token":
            tokens.save_token(user, text_in(request, "token"))
            messages.success(request, "Prolific accepted your token. It is never shown again.")
        case "forget":
            tokens.forget_token(user)
            messages.success(request, "Your token was removed from this server.")
        case "set-up":
            drafting.set_up(study, access.by)
        case "draft":
            form = DraftForm(study, tokens.credential_for(study, user), data=request.POST)
            drafting.draft(study, user, form.wishes(), public_link(request, study_path(study)))
        case "publish":
            return _to_confirm(access, offers.to_publish(study, user, text_in(request, "budget")))
        case "budget":
            offer = offers.to_set_budget(study, user, text_in(request, "budget"))
            return _to_confirm(access, offer)
        case "check":
            following.check_now(study, user)
        case "paid" | "not-paid":
            payment = confirming.payment_with(study, text_in(request, "payment"))
            ledger.give_verdict(payment, was_paid=action == "paid", by=access.by)
        case _:
            raise InputError("That is not something that this page does.")
    return go(access, "recruit")


def _to_confirm(access: Access, offer: Payment) -> HttpResponseBase:
    return redirect(f"{link(access, 'confirm')}?payment={offer.key}")


@study_page(post=Role.EDITOR, back="submissions", from_any_page=True)
def submissions(request: HttpRequest, access: Access) -> HttpResponseBase:
    study, user = access.study, access.user
    if request.method == "POST":
        try:
            return _offer_to_pay(request, access)
        except InputError as error:
            # Drawn again with its ticks, since with none the next try would be for everyone.
            messages.error(request, str(error))
    recruitment, rows = recruitment_of(study), review(study)
    amiss = [row for row in rows if row.mismatch]
    is_published = recruitment is not None and recruitment.is_published
    may_pay = is_published and access.may_edit and tokens.credential_of(user) is not None
    typed = {name: request.GET.get(name, "") for name in ("bonus", "screened_out")}
    return show(
        request,
        "submissions",
        access,
        recruitment=recruitment if is_published else None,
        warnings=following.warnings_on(recruitment) if recruitment else [],
        rows=paged(request, amiss if "amiss" in request.GET else rows),
        amiss=len(amiss),
        due=sum(row.is_due for row in rows),
        may_pay=may_pay,
        typed=typed,
        ticked=request.POST.getlist("people"),
        lists=None if may_pay else lists_to_paste(study, **typed),
    )


def _offer_to_pay(request: HttpRequest, access: Access) -> HttpResponseBase:
    study, user, names = access.study, access.user, request.POST.getlist("people")
    match text_in(request, "action"):
        case "approve":
            return _to_confirm(access, offers.to_approve(study, user, names))
        case "bonus":
            amount, again = text_in(request, "amount"), "again" in request.POST
            return _to_confirm(access, offers.to_pay_bonus(study, user, amount, names, again=again))
    following.check_now(study, user)
    return go(access, "submissions")


@study_page(post=Role.EDITOR, back="recruit", from_any_page=True)
def confirm(request: HttpRequest, access: Access) -> HttpResponseBase:
    study, key = access.study, request.GET.get("payment", "")
    payment = confirming.payment_with(study, key)
    back = "submissions" if payment.people else "recruit"
    if request.method == "POST":
        payment = confirming.confirm(study, access.user, key, text_in(request, "amount"))
        is_unknown = payment.state == Payment.State.UNKNOWN
        level = messages.WARNING if is_unknown else messages.SUCCESS
        messages.add_message(request, level, confirming.outcome_of(payment))
        return go(access, back)
    return show(
        request,
        "confirm_payment",
        access,
        payment=payment,
        currency=payment.recruitment.currency,
        amount=plain(payment.amount),
        people=people_paid_by(payment),
        back=link(access, back),
    )
