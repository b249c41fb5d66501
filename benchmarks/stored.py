"""Gives a loaded rating study simulated listeners, straight in its database, which is quick."""

import multiprocessing
import os
import random
from concurrent.futures import ProcessPoolExecutor

from tests.support.studies import RATING, grid, write_study

CODE = "DONE"
INSERT = "INSERT INTO {} (listener_id, position, content, rt_ms, plays, received_at) VALUES {}"


def write_rating_study(
    folder, slug, *, systems, sentences, listeners, per_listener, analysis=None, **keys
):
    rows = grid(
        system=[f"v{n}" for n in range(systems)], sentence=[f"s{n}" for n in range(sentences)]
    )
    part = RATING | {
        "design": {"type": "every", "per_listener": per_listener},
        "analysis": analysis or {},
    }
    keys = {"slug": slug, "listeners": listeners, "parts": [part], "screening": None} | keys
    return write_study(folder / slug, rows=rows, seconds=0.2, **keys)


def add_answers(installation, slug, listeners, *, on_panel=False):
    """So many finish their lists. Returns an API token and a session of an administrator.

    `on_panel`, they have the ids p1, p2 and so on, and were given `CODE`.
    """
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_in_home, installation.environment, slug, listeners, on_panel).result()


def _in_home(environment, slug, listeners, on_panel):
    from earmark.home import start_django

    os.environ.update(environment)
    start_django()
    from django.db import transaction

    from earmark_experiments.apps.studies.models import Study
    from earmark_experiments.services.accounts.tokens import issue_token
    from tests.support.experimenters import account, logged_in

    with transaction.atomic():
        _answer(Study.named(slug), listeners, on_panel)
    user = account(f"owner-of-{slug}-{listeners}", is_superuser=True)
    cookies = {name: cookie.value for name, cookie in logged_in(user).cookies.items()}
    return issue_token(user, "benchmarks")[1], cookies


def _answer(study, listeners, on_panel):
    from django.db import connection
    from django.utils import timezone

    from earmark_experiments.apps.listening.lists import read_steps
    from earmark_experiments.apps.listening.models import Answer, Listener

    now, stimuli, normal = timezone.now(), study.read_stimuli(), random.Random(0).gauss
    finished = {"state": "finished", "joined_at": now, "seen_at": now, "finished_at": now}
    finished |= {"has_answered": True} | ({"ending": "finished", "code": CODE} if on_panel else {})
    people = Listener.objects.bulk_create(
        Listener(
            study=study,
            trial_list=place,
            number=place.number,
            participant=f"p{place.number}" * on_panel,
            **finished,
        )
        for place in study.lists.all()[:listeners]
    )
    effects = {value: normal(0, 0.6) for clip in stimuli for value in clip.attributes.values()}
    quality = {c: 3 + effects[c["system"]] + effects[c["sentence"]] / 3 for c in stimuli}
    at = connection.ops.adapt_datetimefield_value(now)
    with connection.cursor() as cursor:
        for listener in people:
            bias, cells = normal(0, 0.4), []
            for step in read_steps(listener.trial_list_id, study.protocol, stimuli):
                answer = min(5, max(1, round(normal(quality[step.trial.stimuli[0]] + bias, 0.7))))
                rt_ms = round(abs(normal(2000, 500)))
                cells += [listener.pk, step.position, f'{{"answer": {answer}}}', rt_ms, "1", at]
            places = ", ".join(["(%s, %s, %s, %s, %s, %s)"] * (len(cells) // 6))
            cursor.execute(INSERT.format(Answer._meta.db_table, places), cells)
