"""A study on the stand-in for Prolific, with its researcher and its participants."""

from datetime import timedelta

from django.db.models import F

from earmark_experiments.apps.prolific.models import Payment, recruitment_of
from earmark_experiments.services.prolific import confirming, drafting, following, offers, tokens
from earmark_experiments.services.prolific.money import plain
from tests.support.experimenters import account
from tests.support.listeners import ApiListener
from tests.support.prolific_stand_in import ORIGIN
from tests.support.studies import RATING, grid

ON_PROLIFIC = {
    "rows": grid(system=["a", "b"]),
    "panel": "prolific",
    "completion": {"finished": "DONE", "screened_out": "OUT"},
}
NATIVE = {"name": "native", "question": "Yours?", "choices": ["Finnish", "Other"]}
ABOUT = {
    "name": "about",
    "paradigm": "questionnaire",
    "questions": [NATIVE | {"eligible": "Finnish"}],
}
SCREENING = {"parts": [ABOUT, RATING]}


def answer(step, native="Finnish", rating=3):
    is_form = step["paradigm"] == "questionnaire"
    return {"native": native} if is_form else rating


class Crowd:
    """Each place pays £1.50, and costs £2.10 with the stand-in's fee and tax."""

    def __init__(self, study, prolific, http, user=None):
        self.study, self.prolific, self.http = study, prolific, http
        self.user = user or account(f"owner-of-{study.slug}", study)
        tokens.save_token(self.user, prolific.token)

    @property
    def recruitment(self):
        return recruitment_of(self.study)

    def draft(self, **wishes):
        wishes = drafting.Wishes(**{"hourly": "9", "minutes": 10} | wishes)
        return drafting.draft(self.study, self.user, wishes, f"{ORIGIN}/s/{self.study.slug}/")

    def confirm(self, offer):
        return confirming.confirm(self.study, self.user, offer.key, plain(offer.amount))

    def publish(self, budget="100", **wishes):
        self.draft(**wishes)
        self.confirm(offers.to_publish(self.study, self.user, budget))
        return self

    def set_budget(self, budget):
        self.confirm(offers.to_set_budget(self.study, self.user, budget))

    def bonus(self, amount="1", *names, **options):
        return offers.to_pay_bonus(self.study, self.user, amount, names, **options)

    def follow(self):
        """What the worker does. Returns the study's status and places on Prolific."""
        following.follow(self.recruitment)
        self.study.refresh_from_db()
        return self.prolific.study["status"], self.prolific.study["total_available_places"]

    def warnings(self):
        return " ".join(following.warnings_on(self.recruitment))

    def arrive(self, name):
        ids = self.prolific.arrive(name)["parameters"]
        return ApiListener(
            self.http, self.study.slug, participant=ids["PROLIFIC_PID"], parameters=ids
        )

    def take_part(self, *names, how=lambda listener: listener.finish(answer)):
        for name in names:
            how(listener := self.arrive(name))
            self.prolific.submit(name, listener.status()["completion_code"])
        return self

    def screen_out(self, *names):
        self.take_part(*names, how=lambda one: one.finish(lambda step: answer(step, "Other")))

    def listener(self, name):
        return self.study.listeners.get(participant=name)


def an_hour_passes():
    hour = timedelta(hours=1)
    Payment.objects.update(created_at=F("created_at") - hour, sent_at=F("sent_at") - hour)
