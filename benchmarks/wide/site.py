"""An installation of one size. Each thing in it is made when a case first needs it."""

import time
from functools import cached_property

import psutil

from benchmarks.stored import add_answers, write_rating_study
from benchmarks.wide.answers import LISTENERS, PARADIGMS, PER_LISTENER, SENTENCES, SYSTEMS
from benchmarks.wide.measuring import cost_of_command, cost_to
from tests.support.changed_speech import simulated_corpus
from tests.support.installation import Installation
from tests.support.waiting import wait_for

#: Lists left free, for the cases in which a listener joins.
SPARE = 40


class Site(Installation):
    def __init__(self, folder, scale, postgres):
        folder.mkdir()
        super().__init__(
            folder, DATABASE_URL=postgres.new_database() if postgres else "", REDIS_URL=""
        )
        self.scale, self.listeners, self.postgres = scale, LISTENERS * scale, postgres

    def command(self, *arguments, **how):
        return cost_of_command(self, *arguments, **how)

    def beside(self, name):
        """Another, with an empty home."""
        return Site(self.folder / name, self.scale, self.postgres)

    def answers_file(self, paradigm):
        if not (path := self.folder / f"{paradigm}.csv").exists():
            PARADIGMS[paradigm][0](self.scale).to_csv(path, index=False)
        return path

    @cached_property
    def recordings(self):
        """The table of 12 simulated speakers' recordings, times the scale."""
        (folder := self.folder / "recordings").mkdir()
        return simulated_corpus(folder, speakers=6 * self.scale)

    @cached_property
    def study_file(self):
        return write_rating_study(
            self.folder,
            "study",
            systems=SYSTEMS,
            sentences=SENTENCES * self.scale,
            listeners=self.listeners + SPARE,
            per_listener=PER_LISTENER,
        )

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
        """Its processes. `http` is then an administrator's."""
        token, self.http.cookies = self.credentials
        self.http.headers["Authorization"] = f"Bearer {token}"
        self.http.timeout = 600
        return self.serve_at_rest()

    def serve_at_rest(self):
        process = psutil.Process(self.serve().pid)
        processes = [process, *process.children(recursive=True)]
        # The worker may still be starting.
        wait_for(lambda: cost_to(processes, lambda: time.sleep(0.5)).cpu < 0.03)
        return processes
