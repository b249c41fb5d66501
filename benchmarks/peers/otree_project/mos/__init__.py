"""A rating on each page, as oTree's tutorial would have it."""

from otree.api import BaseConstants, BaseGroup, BasePlayer, BaseSubsession, Page, models


class C(BaseConstants):
    NAME_IN_URL = "mos"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 20


class Subsession(BaseSubsession):
    pass


class Group(BaseGroup):
    pass


class Player(BasePlayer):
    answer = models.IntegerField(min=1, max=5)
    rt_ms = models.FloatField()


class Trial(Page):
    form_model = "player"
    form_fields = ["answer", "rt_ms"]


page_sequence = [Trial]
