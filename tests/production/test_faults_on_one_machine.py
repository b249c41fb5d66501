"""`earmark serve` on SQLite, with listeners answering while things go wrong."""

import os
import signal
import socket
import stat
import sys
import time
from contextlib import ExitStack, contextmanager

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.crowd import LONG_LIST, Crowd
from tests.support.installation import read_csv
from tests.support.listeners import ApiListener, join
from tests.support.needs import program
from tests.support.operating import PASSWORD, Api, files_in, report_jobs, run_all, set_up
from tests.support.player import await_trial, begin, choose, resume, see
from tests.support.studies import grid
from tests.support.waiting import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's process controls")

FEW = grid(system=["a", "b"], sentence=["s1"], text=["Hello"])


class Lab:
    """Served without TLS, under a name that browsers do not trust as they do localhost."""

    def __init__(self, machine):
        self.machine = machine
        self.url = machine.environment["EARMARK_PUBLIC_URL"] = f"http://lab.test:{machine.port}"
        token = set_up(
            machine,
            long={"parts": LONG_LIST, "listeners": 28},
            reported={},
            closing={"listeners": 5},
            heavy={"rows": FEW, "seconds": 200},
            short={"rows": FEW},
            spoken={"rows": FEW, "parts": [{"name": "lines", "paradigm": "recording"}]},
        )
        self.api = Api(machine, token)
        self.serve()

    def serve(self):
        self.server = self.machine.serve()
        wait_for(self.worker)

    def children(self):
        return psutil.Process(self.server.pid).children(recursive=True)

    def worker(self):
        return next((one for one in self.children() if "--supervised" in one.cmdline()), None)

    @contextmanager
    def crowd(self):
        with Crowd([self.machine.origin], "long") as crowd:
            yield crowd
            crowd.goes_on()
        crowd.assert_all_is_in(self.api.rows("long"))


@pytest.fixture(scope="module")
def lab(machine):
    return Lab(machine())


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = program("chromium", "chromium-browser", "google-chrome")
    flags = ["--disable-quic", "--no-proxy-server", "--host-resolver-rules=MAP lab.test 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags)


def await_end_of(processes):
    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert len(processes) >= 2
    wait_for(lambda: all(map(has_ended, processes)))


def test_a_killed_workers_report_resumes_within_20_seconds(lab):
    ApiListener(lab.machine.http, "reported").finish()
    with lab.crowd():
        lab.api.close("reported")
        wait_for(lambda: report_jobs(lab.machine, "reported") == [("running", 1)])
        lab.worker().kill()
        killed = time.monotonic()
        wait_for(lambda: report_jobs(lab.machine, "reported")[0][1] == 2)
        assert time.monotonic() - killed < 20
    lab.api.await_report("reported")
    # The job is marked as done just after its report is stored.
    wait_for(lambda: report_jobs(lab.machine, "reported") == [("done", 2)])
    assert [row["n"] for row in lab.api.rows("reported", "tables/mos/scores.csv")] == ["3"] * 3


def test_answers_in_flight_at_closing_are_stored_and_reported(lab):
    with Crowd([lab.machine.origin], "closing", hold_last=True) as crowd:
        lab.api.close("closing")
        assert join(lab.machine.http, "closing").json()["code"] == "closed"
        # So the first report is certain to lack some.
        wait_for(lambda: report_jobs(lab.machine, "closing")[0][0] == "done")
        crowd.finish()
    crowd.assert_all_is_in(lab.api.rows("closing"))
    wait_for(lambda: {state for state, _ in report_jobs(lab.machine, "closing")} == {"done"})
    scores = lab.api.rows("closing", "tables/mos/scores.csv")
    assert sum(int(row["n"]) for row in scores) == len(crowd.acknowledged) == 36


@pytest.mark.parametrize("who", ["listeners", "experimenters"])
def test_200_slow_downloads_do_not_stall_answers(lab, who):
    if who == "listeners":
        path = ApiListener(lab.machine.http, "heavy").steps()[0]["audio"][0]
    else:
        clip = lab.api.ask("GET", "/heavy/stimuli").json()["results"][0]
        path = f"/api/v1/studies/heavy/stimuli/{clip['id']}/audio"
    authorization = f"Authorization: Bearer {lab.api.token}"
    request = f"GET {path} HTTP/1.1\r\nHost: localhost\r\n{authorization}\r\n\r\n".encode()
    with lab.crowd() as crowd, ExitStack() as stack:
        downloads = [stack.enter_context(socket.socket()) for _ in range(200)]
        for download in downloads:
            download.settimeout(60)
            download.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            # On loopback, a network's usual packets keep the sender's buffer small too.
            download.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
            download.connect(("127.0.0.1", lab.machine.port))
            download.sendall(request)
        assert {download.recv(12) for download in downloads} == {b"HTTP/1.1 200"}
        crowd.goes_on()
    assert crowd.failures == 0


def test_on_a_full_disk_nothing_is_acknowledged_and_the_player_keeps_the_answer(lab, page):
    def limit_files_to(size):
        for process in lab.children():
            process.rlimit(psutil.RLIMIT_FSIZE, (size, psutil.RLIM_INFINITY))

    replies = []
    page.on("response", lambda reply: "/answers/" in reply.url and replies.append(reply.status))
    begin(page, f"{lab.url}/s/short/")
    await_trial(page, 1)
    with lab.crowd() as crowd:
        limit_files_to(0)
        try:
            crowd.meets_failure()
            choose(page, "2")
            expect(page.locator("#notice")).to_contain_text("Your answers are kept")
            page.reload()
            with page.expect_response("**/answers/*"):
                pass
            assert set(replies) == {503}
        finally:
            limit_files_to(psutil.RLIM_INFINITY)
    resume(page)
    await_trial(page, 2)
    choose(page, "5")
    see(page, "Thank you")
    assert [row["answer"] for row in lab.api.rows("short")] == ["2", "5"]


def test_without_tls_the_admin_works_and_the_microphone_is_explained(lab, page):
    page.goto(f"{lab.url}/s/spoken/")
    see(page, "This link cannot use the microphone")
    page.goto(f"{lab.url}/admin/studies/short/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url(f"{lab.url}/admin/studies/short/")


def test_a_backup_taken_while_serving_moves_to_postgresql(lab, machine, postgres, tmp_path):
    file, server = tmp_path / "all.zip", machine(DATABASE_URL=postgres.new_database())
    with lab.crowd() as crowd:
        before = crowd.acknowledged.copy()
        lab.machine.run("backup", file)
    assert crowd.failures == 0
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    run_all(server, ["restore", file], ["export", "long", "--out", tmp_path])
    moved = {
        (row["participant"], int(row["position"])): int(row["answer"])
        for row in read_csv(tmp_path / "responses.csv")
        if row["participant"] in crowd.names
    }
    assert before.items() <= moved.items() <= crowd.acknowledged.items()
    assert files_in(server.home / "files") == files_in(lab.machine.home / "files") != {}


def test_a_killed_server_loses_no_acknowledged_answer(lab):
    with lab.crowd() as crowd:
        processes = lab.children()
        # The worker and its jobs' processes are spared, and must end by themselves.
        spared = {lab.worker(), *lab.worker().children()}
        for process in [*(set(processes) - spared), lab.server]:
            process.kill()
        crowd.meets_failure()
        await_end_of(processes)
        lab.serve()


def test_ctrl_c_leaves_no_process_behind(lab):
    processes = lab.children()
    # A terminal signals its whole foreground group, of which the worker is no part.
    foreground = [one for one in processes if os.getpgid(one.pid) == os.getpgid(lab.server.pid)]
    for process in [lab.server, *foreground]:
        process.send_signal(signal.SIGINT)
    assert lab.server.wait(60) == 0
    await_end_of(processes)
    assert "KeyboardInterrupt" not in lab.machine.log.read_text()
