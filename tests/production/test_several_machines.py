"""Two web servers and two workers on PostgreSQL, Redis and S3, each with a home of its own."""

import select
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import httpx
import psutil
import pytest

from earmark_experiments.apps.jobs.queue import LEASE
from tests.support import stalling
from tests.support.crowd import LONG_LIST, Crowd
from tests.support.listeners import ApiListener
from tests.support.operating import (
    Api,
    await_ready,
    connect,
    log_in,
    query,
    report_jobs,
    run_all,
    set_up,
)
from tests.support.servers import S3, Redis
from tests.support.studies import row_heard, write_study
from tests.support.waiting import wait_for


class Cluster:
    def __init__(self, machine, settings):
        self.settings = settings | {"EARMARK_WEB_PROCESSES": "1"}
        self.webs = [machine(**self.settings) for _ in range(2)]
        self.workers = [machine(**self.settings) for _ in range(2)]
        self.web = self.webs[0]
        # All at once, on an empty database.
        servers = [web.start("serve", "--port", web.port) for web in self.webs]
        for worker in self.workers:
            worker.start("worker")
        for web, server in zip(self.webs, servers, strict=True):
            await_ready(web, server)
        others = {slug: {} for slug in ("slow", "hanging", "waiting", "outage")}
        long = {"parts": LONG_LIST, "listeners": 20}
        token = set_up(machine(**settings), long=long, twice=long, **others)
        self.apis = [Api(web, token) for web in self.webs]
        self.api = self.apis[0]

    @contextmanager
    def crowd(self, slug="long"):
        with Crowd([web.origin for web in self.webs], slug) as crowd:
            yield crowd
            crowd.goes_on()
        crowd.assert_all_is_in(self.api.rows(slug))

    def health(self, path="/healthz/worker"):
        reply = self.web.http.get(path)
        return reply.status_code, reply.json()

    def logs(self):
        return "".join(one.log.read_text() for one in self.webs + self.workers)


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3(tmp_path_factory.mktemp("s3")) as server:
        yield server


@pytest.fixture(scope="module")
def cluster(postgres, redis, s3, machine):
    settings = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.url}
    return Cluster(machine, settings | s3.new_bucket("earmark"))


def test_processes_that_start_together_migrate_once(cluster):
    applied = query(cluster.web, "SELECT app, name FROM django_migrations")
    assert len(applied) == len(set(applied)) > 0
    wait_for(lambda: cluster.health() == (200, {"database": "up", "worker": "up"}))
    assert all(worker.processes[0].poll() is None for worker in cluster.workers)
    assert "Traceback" not in cluster.logs()


def test_from_an_upload_to_its_report_with_no_shared_folder(cluster, tmp_path):
    (first, second), http = cluster.apis, cluster.webs[1].http
    write_study(tmp_path / "study", listeners=2)
    shutil.make_archive(tmp_path / "study", "zip", tmp_path / "study")
    with (tmp_path / "study.zip").open("rb") as upload:
        first.ask("POST", "", data={"slug": "study"}, files={"files": upload})
    wait_for(lambda: second.ask("GET", "/study").json()["audio"]["state"] == "done")
    # Sending a clip again has the bucket copy all the others.
    with (tmp_path / "study" / "beta-s1.wav").open("rb") as upload:
        first.ask("POST", "/study/stimuli", files={"files": upload})
    wait_for(lambda: second.ask("GET", "/study").json()["audio"]["state"] == "done")
    second.ask("POST", "/study/open")
    scores = {"alpha": 1, "beta": 3, "gamma": 4}
    for _ in range(2):
        ApiListener(cluster.web.http).finish(
            lambda step: scores[row_heard(http.get(step["audio"][0]).content)["system"]]
        )
    # Nobody closes it: one of the workers does.
    first.await_report("study")
    table = second.rows("study", "tables/mos/scores.csv")
    assert {row["system"]: float(row["mean"]) for row in table} == scores
    assert not any((one.home / "files").exists() for one in cluster.webs + cluster.workers)


def test_a_clip_resumes_from_the_bucket_and_a_bucket_that_hangs_holds_up_no_answer(cluster, s3):
    listener = ApiListener(cluster.web.http, "hanging")
    url = listener.steps()[0]["audio"][0]
    whole = cluster.web.http.get(url).content
    assert cluster.web.http.get(url, headers={"Range": "bytes=50-99"}).content == whole[50:100]
    with ExitStack() as stack:
        s3.process.send_signal(signal.SIGSTOP)
        stack.callback(s3.process.send_signal, signal.SIGCONT)
        asked = stalling.head("GET", url)
        clients = [
            stack.enter_context(stalling.connect(cluster.web.port, asked)) for _ in range(20)
        ]
        listener.answer(listener.steps()[0])
        assert select.select(clients, [], [], 0)[0] == []


def test_a_login_holds_on_every_server(cluster):
    with httpx.Client(base_url=cluster.web.origin, timeout=60) as admin:
        log_in(admin)
        assert admin.get(f"{cluster.webs[1].origin}/admin/studies/long/").status_code == 200


def test_two_closes_at_once_are_one(cluster):
    blocked = (
        "SELECT count(*) FROM pg_stat_activity "
        "WHERE wait_event_type = 'Lock' AND datname = current_database()"
    )
    with cluster.crowd("twice"), ThreadPoolExecutor() as pool, connect(cluster.web) as gate:
        # Both are held until both have begun, so that without Earmark's lock both would close it.
        gate.execute("SELECT 1 FROM studies_study WHERE slug = 'twice' FOR NO KEY UPDATE")
        closes = [pool.submit(api.close, "twice") for api in cluster.apis]
        wait_for(lambda: query(cluster.web, blocked) == [(2,)])
        gate.rollback()
        for close in closes:
            close.result()
        assert len(report_jobs(cluster.web, "twice")) == 1
    log = cluster.api.ask("GET", "/twice/log").json()["results"]
    assert [event["text"] for event in log].count("Closed.") == 1


def test_a_long_report_starves_no_listener_and_is_started_once(cluster):
    ApiListener(cluster.web.http, "slow").finish()
    with cluster.crowd() as crowd, connect(cluster.web) as gate:
        # It cannot store its result until this ends, well after its first lease would have.
        gate.execute("LOCK TABLE results_storedreport IN EXCLUSIVE MODE")
        cluster.api.close("slow")
        wait_for(lambda: report_jobs(cluster.web, "slow") == [("running", 1)])
        end = time.monotonic() + LEASE.total_seconds() + 2
        while time.monotonic() < end:
            crowd.goes_on()
        assert report_jobs(cluster.web, "slow") == [("running", 1)]
    cluster.api.await_report("slow")
    wait_for(lambda: report_jobs(cluster.web, "slow") == [("done", 1)])
    assert crowd.failures == 0
    worker, web = (
        psutil.Process(one.processes[0].pid) for one in (cluster.workers[0], cluster.web)
    )
    assert worker.nice() > web.nice()


def test_a_crash_of_postgresql_loses_no_acknowledged_answer(cluster, postgres):
    with cluster.crowd() as crowd:
        postgres.stop()
        try:
            crowd.meets_failure()
            assert cluster.health("/healthz") == (503, {"database": "down", "worker": "down"})
        finally:
            postgres.start()


def test_no_call_fails_once_postgresql_is_back(cluster, postgres):
    listener = ApiListener(cluster.web.http, "hanging")
    # Enough for every thread to hold a connection.
    before = [listener.steps() for _ in range(20)]
    postgres.stop()
    postgres.start()
    assert [len(listener.steps()) for _ in range(20)] == [*map(len, before)]
    for _ in range(6):
        cluster.api.ask("GET", "/hanging")


def test_without_redis_answers_and_closing_work_and_the_report_follows(cluster, redis):
    ApiListener(cluster.web.http, "waiting").finish()
    wait_for(lambda: not query(cluster.web, "SELECT 1 FROM jobs_job WHERE state <> 'done'"))
    with cluster.crowd() as crowd:
        redis.stop()
        try:
            cluster.api.close("waiting")
            crowd.goes_on()
            with connect(cluster.web) as database:
                # Instead of waiting for the last pulse to grow old.
                database.execute("UPDATE jobs_pulse SET at = at - interval '1 minute'")
                database.commit()
            assert cluster.health() == (503, {"database": "up", "worker": "down"})
            assert cluster.health("/healthz")[0] == 200
            assert report_jobs(cluster.web, "waiting") == [("waiting", 0)]
        finally:
            redis.start()
    wait_for(lambda: report_jobs(cluster.web, "waiting") == [("done", 1)])
    wait_for(lambda: cluster.health()[0] == 200)


def test_a_backup_moves_from_one_bucket_to_another(cluster, machine, postgres, s3, tmp_path):
    cluster.web.run("backup", tmp_path / "all.zip")
    copy = machine(DATABASE_URL=postgres.new_database(), **s3.new_bucket("copy"))
    run_all(copy, ["restore", tmp_path / "all.zip"], ["export", "slow", "--out", tmp_path])
    report = cluster.api.ask("GET", "/slow/files/report.pdf").content
    assert (tmp_path / "report.pdf").read_bytes() == report


def test_a_wrong_key_to_the_bucket_stops_the_start(cluster, machine):
    wrong = machine(**cluster.settings | {"EARMARK_S3_SECRET_KEY": "wrong"})
    assert "EARMARK_S3_URL and its keys" in wrong.run("worker", status=2).stderr


def test_without_s3_requests_get_503_and_a_report_waits_until_it_is_back(cluster, s3):
    listener = ApiListener(cluster.web.http, "outage")
    audio = listener.steps()[0]["audio"][0]
    clip = cluster.api.ask("GET", "/outage/stimuli").json()["results"][0]
    s3.stop()
    try:
        assert cluster.web.http.get(audio).json()["code"] == "unavailable"
        with httpx.Client(base_url=cluster.web.origin, timeout=60) as admin:
            log_in(admin)
            page = admin.get(f"/admin/studies/outage/stimuli/{clip['id']}/audio")
        assert page.status_code == 503
        assert "cannot do this just now" in page.text
        listener.finish()
        cluster.api.close("outage")
        wait_for(lambda: query(cluster.web, "SELECT 1 FROM jobs_job WHERE postponements > 0"))
    finally:
        s3.start()
    cluster.api.await_report("outage")
    assert len(report_jobs(cluster.web, "outage")) == 1


def test_the_logs_tell_of_jobs_and_faults_and_hold_no_secret(cluster, redis, s3):
    listener = ApiListener(cluster.web.http, "long")
    audio = listener.steps()[0]["audio"][0]
    s3.stop()
    assert cluster.web.http.get(audio).status_code == 503
    logs = cluster.logs()
    assert "(report, of slow) is done" in logs
    assert "/api/v1/audio/***" in logs
    secrets = [redis.password, s3.secret_key, cluster.settings["EARMARK_SECRET_KEY"]]
    for secret in [*secrets, cluster.api.token, listener.token, audio.split("/")[-2]]:
        assert secret not in logs


def test_ctrl_c_stops_a_worker(cluster):
    (worker,) = cluster.workers[0].processes
    worker.send_signal(signal.SIGINT)
    assert worker.wait(60) == 0
