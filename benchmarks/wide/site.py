"""An installation of one size. Each thing in it is made when a case first needs it."""

import shutil
import time
from contextlib import ExitStack
from functools import cached_property

import numpy as np
import psutil

from benchmarks.speech import write_speech
from benchmarks.stored import add_answers
from benchmarks.wide.answers import ANALYSES, LISTENERS, PER_LISTENER, SENTENCES, SYSTEMS
from benchmarks.wide.measuring import cost_of_command, cost_to
from tests.support.changed_speech import simulated_corpus
from tests.support.installation import Installation
from tests.support.waiting import wait_for

#: Lists left free, for the cases in which a listener joins.
SPARE = 40
STUDY = """
slug: study
stimuli: {{folder: audio, pattern: "{{system}}/{{sentence}}.wav"}}
loudness: -30
listeners: {listeners}
parts: [{{name: mos, paradigm: rating, design: {{type: every, per_listener: {per_listener}}}}}]
"""


class Site(Installation):
    def __init__(self, folder, scale, postgres, **environment):
        folder.mkdir()
        usual = {"DATABASE_URL": postgres.new_database() if postgres else "", "REDIS_URL": ""}
        super().__init__(folder, **usual | {"EARMARK_PROLIFIC_URL": "off"} | environment)
        self.scale, self.listeners, self.postgres = scale, LISTENERS * scale, postgres
        #: What several cases share, by name, and what closes it.
        self.kept, self.stack = {}, ExitStack()

    def close(self):
        """Its files go too, since at ten times the size they take tens of gigabytes."""
        self.stack.close()
        super().close()
        shutil.rmtree(self.folder)

    def command(self, *arguments, **how):
        return cost_of_command(self, *arguments, **how)

    def beside(self, name, **environment):
        """Another, with an empty home."""
        return Site(self.folder / name, self.scale, self.postgres, **environment)

    def answers_file(self, analysis):
        if not (path := self.folder / f"{analysis}.csv").exists():
            ANALYSES[analysis].answers(self.scale).to_csv(path, index=False)
        return path

    @cached_property
    def recordings(self):
        """The table of 12 simulated speakers' recordings, times the scale."""
        (folder := self.folder / "recordings").mkdir()
        return simulated_corpus(folder, speakers=6 * self.scale)

    def write_system(self, number, folder):
        """Its clips last 3 to 10 s. Every other system is at 24 kHz, and the rest at 48."""
        rng, rate = np.random.default_rng(number), 24_000 if number % 2 else 48_000
        for sentence in range(SENTENCES * self.scale):
            write_speech(folder / f"v{number}" / f"s{sentence}.wav", rng.uniform(3, 10), rate, rng)
        return folder / f"v{number}"

    @cached_property
    def study_file(self):
        for number in range(SYSTEMS):
            self.write_system(number, self.folder / "study" / "audio")
        text = STUDY.format(listeners=self.listeners + SPARE, per_listener=PER_LISTENER)
        (path := self.folder / "study" / "study.yaml").write_text(text)
        return path

    @cached_property
    def loading(self):
        self.run("close", "nothing", status=2)  # Sets the home up.
        return self.command("load", self.study_file, "--open")

    @cached_property
    def credentials(self):
        assert self.loading
        return add_answers(self, "study", self.listeners)

    def answered(self):
        assert self.credentials
        return self

    @cached_property
    def backup(self):
        return self.answered().command("backup", "backup.zip")

    @cached_property
    def server(self):
        """Its first process. `http` is then an administrator's."""
        self.log_in(self.credentials)
        return self.serve_at_rest()

    def log_in(self, credentials):
        token, self.http.cookies = credentials
        self.http.headers["Authorization"] = f"Bearer {token}"
        self.http.timeout = 600

    def serve_at_rest(self):
        process = psutil.Process(self.serve().pid)
        # The worker may still be starting.
        wait_for(lambda: cost_to(process, lambda: time.sleep(0.5)).cpu < 0.03)
        return process
