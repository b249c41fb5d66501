"""`earmark serve` on SQLite, while its jobs crash, hang, are deleted or lose their worker.

A job's process is suspended to stand for one that takes long, and does not stop when told to.
"""

import shutil
import sys
from contextlib import suppress

import psutil
import pytest

from tests.support.crowd import LONG_LIST
from tests.support.listeners import ApiListener
from tests.support.operating import TYPING, Api, connect, files_in, marks_in, query, set_up
from tests.support.rounds import in_rounds, take_round
from tests.support.studies import grid, write_study
from tests.support.waiting import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process controls")


class Lab:
    def __init__(self, machine):
        self.machine, self.temporary = machine, machine.folder / "temporary"
        self.temporary.mkdir()
        machine.environment["TMPDIR"] = str(self.temporary)
        long = {"parts": LONG_LIST, "listeners": 1}
        studies = {"first": long, "second": long, "typed": TYPING, "rounds": in_rounds()}
        self.api = Api(machine, set_up(machine, **studies))
        self.server = machine.serve()

    def worker(self):
        children = psutil.Process(self.server.pid).children()
        return next((one for one in children if "--supervised" in one.cmdline()), None)

    def busy(self):
        """The jobs' processes, which are known by the locks on their scratch folders."""
        found = set()
        for process in wait_for(self.worker).children():
            with suppress(psutil.Error):
                if any(file.path.endswith(".lock") for file in process.open_files()):
                    found.add(process)
        return found

    def hold_next(self, others=()):
        (process,) = wait_for(lambda: self.busy() - set(others))
        process.suspend()
        return process

    def rehearse(self, slug):
        reply = self.api.ask("POST", f"/{slug}/analyses/rehearsal", json={"listeners": 5000})
        return f"/{slug}/runs/{reply.json()['id']}"

    def jobs(self, kind):
        return query(self.machine, f"SELECT state, attempts FROM jobs_job WHERE kind = '{kind}'")

    def change(self, sql):
        with connect(self.machine) as database:
            database.execute(sql)
            database.commit()


@pytest.fixture(scope="module")
def lab(machine):
    return Lab(machine())


@pytest.fixture(scope="module")
def rehearsals(lab):
    """Two that would take minutes, by their addresses, with their processes."""
    held = {}
    for slug in ("first", "second"):
        run = lab.rehearse(slug)
        held[run] = lab.hold_next(held.values())
    yield held
    for process in held.values():
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_reports_and_rounds_do_not_wait_behind_analyses(lab, rehearsals):
    for name in ("zelda", "yusuf"):
        listener = ApiListener(lab.machine.http, "typed", participant=f"id-of-{name}")
        listener.finish(f"typed by {name}")
    lab.api.close("typed")
    lab.api.await_report("typed")
    take_round(lab.machine.http, slug="rounds")
    wait_for(lambda: query(lab.machine, "SELECT 1 FROM studies_event WHERE kind = 'advanced'"))
    assert lab.jobs("analysis") == [("running", 1)] * 2
    assert all(process.nice() > lab.worker().nice() for process in rehearsals.values())


def test_a_job_that_is_killed_or_runs_out_of_memory_takes_no_other_with_it(lab, rehearsals):
    (run, victim), (_, bystander) = rehearsals.items()
    worker = lab.worker()
    victim.kill()
    again = lab.hold_next(rehearsals.values())
    assert lab.jobs("analysis") == [("running", 2), ("running", 1)]
    # Not before it has loaded its libraries, which would fail in ways of their own.
    again.resume()
    wait_for(lambda: lab.api.ask("GET", run).json()["job"]["doing"] == "Simulating listeners")
    again.rlimit(psutil.RLIMIT_AS, (again.memory_info().vms,) * 2)
    wait_for(lambda: lab.jobs("analysis")[0][0] == "failed")
    assert "memory" in lab.api.ask("GET", run).json()["job"]["error"]
    assert lab.jobs("analysis")[1] == ("running", 1)
    assert bystander.is_running()
    assert lab.worker() == worker


def test_a_deleted_analysis_stops_within_seconds_even_if_it_hangs(lab, rehearsals):
    run, process = list(rehearsals.items())[1]
    assert process.is_running()
    lab.api.ask("DELETE", run)
    wait_for(lambda: not process.is_running(), seconds=15)


def test_a_killed_workers_scratch_folder_and_copy_of_the_clips_are_swept(lab, tmp_path):
    def copies():
        return set(lab.machine.home.glob("files/studies/*/clips/*"))

    rows = grid(system=["a", "b"], sentence=[f"s{number}" for number in range(10)])
    write_study(tmp_path / "study", rows=rows, seconds=30)
    shutil.make_archive(tmp_path / "study", "zip", tmp_path / "study")
    with (tmp_path / "study.zip").open("rb") as upload:
        lab.api.ask("POST", "", data={"slug": "study"}, files={"files": upload})
    (process,) = wait_for(lab.busy)
    (orphan,) = wait_for(copies)
    process.kill()
    lab.worker().kill()
    assert any(lab.temporary.glob("earmark-scratch-*"))

    def is_swept():
        # Instead of waiting for them to pass.
        lab.change("UPDATE jobs_job SET lease_until = NULL WHERE kind = 'audio' AND attempts = 1")
        lab.change("UPDATE jobs_leftover SET due = '2000-01-01' WHERE due IS NOT NULL")
        return not orphan.exists() and not any(lab.temporary.glob("earmark-scratch-*"))

    wait_for(is_swept)
    wait_for(lambda: lab.jobs("audio") == [("done", 2)])
    (kept,) = copies()
    assert len(files_in(kept)) == 2 * len(rows)


def test_erased_means_gone_from_the_home_while_serving_and_after_a_stop(lab):
    zelda, yusuf = ({f"id-of-{name}", f"typed by {name}"} for name in ("zelda", "yusuf"))

    def found():
        return marks_in(lab.machine.home, zelda | yusuf)

    def once_scrubbed():
        # Only a reader that happens to be slow leaves it to the worker.
        wait_for(lambda: not query(lab.machine, "SELECT 1 FROM jobs_erasure"))
        return found()

    assert found() == zelda | yusuf
    lab.machine.run("erase", "typed", "id-of-zelda", "--yes")
    assert once_scrubbed() == yusuf
    lab.api.await_report("typed")
    assert found() == yusuf
    lab.api.ask("DELETE", "/typed?confirm=typed")
    assert not once_scrubbed()
    lab.server.terminate()
    lab.server.wait(60)
    assert not found()


@pytest.mark.slow
def test_a_process_that_has_grown_large_is_ended_and_a_small_one_is_kept(monkeypatch):
    from earmark import job_pools
    from earmark_experiments.apps.jobs.models import Job
    from earmark_experiments.services.worker.jobs import Heartbeat

    # It fails at once, and needs no database.
    job, pool = Job(pk=1, kind="unknown"), job_pools.Pool()
    # On Linux, a process starts with the peak of the one that started it.
    monkeypatch.setattr(job_pools, "MOST_BYTES_KEPT", float("inf"))
    pool.perform(job, Heartbeat(job, print))
    (kept,) = pool.idle.queue
    try:
        assert kept.peak_bytes >= psutil.Process(kept.process.pid).memory_info().rss * 0.9
        monkeypatch.setattr(job_pools, "MOST_BYTES_KEPT", kept.peak_bytes - 1)
        pool.perform(job, Heartbeat(job, print))
        assert pool.idle.empty()
        assert not psutil.pid_exists(kept.process.pid)
    finally:
        kept.end()
