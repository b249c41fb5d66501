"""Follows a page of the manual from top to bottom, in this process, as its reader would.

- A block that the page tells the reader to "save as `NAME`" is saved.
- Every `earmark` command is run, except those that serve until they are stopped.
- A text block right after commands shows lines that they print. Numbers and the server's
  address may differ, and `…` stands for any text. One that begins with "Error:" is a refusal.
- After each block of commands, simulated listeners take any study that is waiting for them.
"""

import re
from datetime import timedelta
from pathlib import Path

from click.testing import CliRunner
from django.db.models import F

from earmark.cli import main
from earmark_experiments.apps.listening.assignments import assignment_by_key, key_of_token
from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.protocol.rounds.cascade import checked_plan
from earmark_experiments.services.listening.answering import store_answer
from earmark_experiments.services.listening.joining import join
from earmark_experiments.services.reports.rehearsal import simulated_responses
from earmark_experiments.services.studies.lifecycle import close_complete_studies
from tests.support.listeners import ApiListener
from tests.support.manual import blocks, commands

NEVER_END = ("serve", "worker")


def gist(text):
    text = re.sub(r"https?://[^/]+", "", text)
    return re.sub(r"[ \t]+", " ", re.sub(r"\d+([.,]\d+)*", "0", text))


class Reader:
    def __init__(self, http, prolific):
        self.http, self.prolific = http, prolific
        self.commands_run, self.folders_written = 0, set()

    def follow(self, page):
        found = blocks(page)
        for block, after in zip(found, [*found[1:], None], strict=True):
            if saved := re.search(r"[Ss]ave\b[^`\n]*\sas\s`(.+?)`", block.before):
                Path(saved[1]).write_text(block.text, "utf-8")
            if to_run := [words for words in commands(block) if words[0] not in NEVER_END]:
                is_output = after and after.language == "text" and not after.before.strip()
                self.run(to_run, after.text if is_output else "")
                self.wait_for_listeners()

    def run(self, to_run, shown=""):
        printed = gist("".join(self.enter(words, shown) for words in to_run))
        for line in gist(shown).splitlines():
            assert re.search(".*".join(map(re.escape, line.split("…"))), printed), (line, printed)

    def enter(self, words, shown):
        typed = {"account": "a long password\n" * 2, "token": self.prolific.token}
        answer = next((typed[word] for word in words[:2] if word in typed), "y\n")
        done = CliRunner().invoke(main, words, input=answer, catch_exceptions=False)
        assert done.exit_code == (2 if shown.startswith("Error:") else 0), (words, done.output)
        self.commands_run += 1
        if "--out" in words:
            self.folders_written.add(words[words.index("--out") + 1])
        return done.output

    def wait_for_listeners(self):
        for study in Study.objects.filter(state=Study.State.OPEN).order_by("pk"):
            assert self.http.get(f"/s/{study.slug}/").status_code == 200
            for participant, token in self.arrivals(study):
                take_part(study, token)
                if participant:
                    self.prolific.submit(participant, study.listeners.latest("number").code)
        close_complete_studies()

    def arrivals(self, study):
        """Each one's id on Prolific, if they come from there, and their token."""
        if study.protocol.invited_only:
            for invited in study.listeners.filter(state=Listener.State.INVITED):
                yield "", join(study.pk, invitation=invited.return_key).token
        elif not study.protocol.needs_participant:
            for _ in range(study.protocol.listeners):
                yield "", ApiListener(self.http, study.slug).token
        elif self.prolific.studies and self.prolific.study["status"] == "ACTIVE":
            for number in range(study.protocol.listeners):
                name = f"simulated{number + 1:02}"
                ids = self.prolific.arrive(name)["parameters"]
                listener = ApiListener(self.http, study.slug, participant=name, parameters=ids)
                yield name, listener.token


def take_part(study, token):
    assignment = assignment_by_key(key_of_token(token))
    listener = study.listeners.filter(pk=assignment.listener_id)
    # They answer at once, and screening excludes whoever cannot have listened.
    listener.update(joined_at=F("joined_at") - timedelta(minutes=12))
    lists = checked_plan(study.protocol, study.read_stimuli()).lists(study.protocol.listeners)
    number = listener.get().trial_list.number
    planned = next(one for one in lists if one.number == number)
    for response in simulated_responses(study.protocol, planned):
        position, answer = response.step.position, response.answer
        part = study.protocol.parts_by_name[response.step.part]
        if part.paradigm == "headphone-check":
            answer = {"answer": part.targets(assignment.step_secret(position))}
        store_answer(assignment, assignment.sign("step", position), answer)
