"""`earmark serve --share`, with a stand-in for cloudflared."""

import asyncio
import re
from pathlib import Path

import httpx
import pytest
from click.testing import CliRunner
from django.test import RequestFactory
from django.urls import resolve

from earmark.cli import main
from earmark.sharing import cloudflared as module
from earmark.sharing.cloudflared import Connection, Tunnel, TunnelError
from earmark.sharing.gate import listeners_only
from earmark_experiments.services.public_address import announce, public_origin, sharing
from earmark_experiments.web.listeners.throttle import client_address
from tests.support.cloudflared import (
    ASKING,
    AT,
    FORGOTTEN,
    OFFLINE,
    Cloudflared,
    address,
    connected,
    retrying,
)
from tests.support.installation import is_healthy
from tests.support.listeners import ApiListener
from tests.support.routes import routes
from tests.support.studies import grid, write_study
from tests.support.waiting import free_port, wait_for

ONE, TWO = "https://one.trycloudflare.com", "https://two.trycloudflare.com"


@pytest.fixture
def cloudflared(tmp_path):
    return Cloudflared(tmp_path)


def passed_on(method, path, headers=()):
    """The request as Django would get it, or None."""
    passed, sent = [], []

    async def inner(scope, receive, send):
        passed.append(scope)

    async def send(message):
        sent.append(message)

    scope = {"method": method, "raw_path": path.encode(), "headers": headers, "client": ("::1", 1)}
    asyncio.run(listeners_only(inner)(scope, None, send))
    assert passed or sent[0]["status"] == 404
    return passed[0] if passed else None


def test_of_all_routes_only_the_listeners_pass_the_gate():
    passing = set()
    for route in routes():
        path = "/" + re.sub(r"\(\?P<.*?\)|<.*?>", "1", route)
        for method in ("GET", "POST", "PUT", "DELETE"):
            if passed_on(method, path):
                passing.add((resolve(path).view_name, method))
    names = ["answer", "audio", "take", "problem", "status", "arrival"]
    assert {name for name, method in passing if method == "GET"} == {
        "player",
        "player-file",
        *(f"listener:{name}" for name in names),
    }
    # Joining shares its address with the experimenters' list of listeners.
    assert {method for name, method in passing if name == "api-listeners"} == {"POST"}
    assert len(passing) == 8 * 4 + 1


@pytest.mark.parametrize("path", ["/%61dmin/", "/s/../admin/", "//admin/", "/static/earmark/a.css"])
def test_another_spelling_does_not_pass_the_gate(path):
    assert passed_on("GET", path) is None


def test_the_gate_believes_only_cloudflares_word_on_who_is_asking():
    claims = {"host": "a.example", "cookie": "sessionid=1", "x-forwarded-for": "192.0.2.1"}
    headers = [(k.encode(), v.encode()) for k, v in claims.items()]
    scope = passed_on("GET", "/s/study", [*headers, (b"cf-connecting-ip", b"192.0.2.7")])
    assert dict(scope["headers"]) == {b"host": b"localhost", b"cf-connecting-ip": b"192.0.2.7"}
    assert client_address(RequestFactory().get("/", REMOTE_ADDR=scope["client"][0])) == "192.0.2.7"


def follow(cloudflared, *lines, named=()):
    cloudflared.log(1, *lines)
    news = []
    with pytest.raises(TunnelError) as ended:
        news.extend(Tunnel(str(cloudflared.program), *named).run(1234, cloudflared.folder))
    return news, str(ended.value)


def test_a_lost_connection_is_told_once_and_a_forgotten_tunnel_is_ended(cloudflared):
    lines = [ASKING, address("one"), FORGOTTEN, connected(), retrying(), retrying(), connected()]
    news, reason = follow(cloudflared, *lines, FORGOTTEN)
    assert news == [ONE, Connection.LOST, Connection.BACK]
    assert "no longer knows" in reason


def test_a_named_tunnel_is_up_while_any_of_its_connections_is(cloudflared):
    request = f"{AT} ERR Request failed dest=https://a.example/s/x/?PROLIFIC_PID=p"
    lines = [retrying(), connected(0), connected(1), retrying(0), request, "exit"]
    news, reason = follow(cloudflared, *lines, named=("lab", "a.example"))
    assert (news, reason) == (["https://a.example"], "cloudflared ended.")
    assert cloudflared.last_run()["arguments"][-4:] == [
        "run",
        "--url",
        "http://127.0.0.1:1234",
        "lab",
    ]


def test_a_tunnel_that_gives_no_address_is_given_up(cloudflared, monkeypatch):
    monkeypatch.setattr(module, "START_SECONDS", 0.3)
    news, reason = follow(cloudflared, ASKING)
    assert not news
    assert "gave no address" in reason


@pytest.mark.parametrize(
    ("options", "public_url", "told"),
    [
        ([], "", "brew install cloudflared"),
        ([], "https://a.example", "Unset EARMARK_PUBLIC_URL"),
        (["--host", "0.0.0.0"], "", "Leave out --host"),
        (["--tunnel", "a.example", "lab"], "", "name and its host name"),
    ],
)
def test_sharing_that_cannot_work_says_why(tmp_path, options, public_url, told):
    command = ["serve", "--share", "--port", str(free_port()), *options]
    environment = {"PATH": str(tmp_path), "EARMARK_PUBLIC_URL": public_url}
    done = CliRunner().invoke(main, command, env=environment)
    assert done.exit_code == 2
    assert told in done.stderr


def test_the_public_address_lasts_as_long_as_its_server(settings, tmp_path):
    settings.HOME = tmp_path
    with sharing():
        announce(ONE)
        assert public_origin() == ONE
    assert public_origin() == ""
    with sharing():
        assert public_origin() == ""


def test_an_unknown_host_is_told_of_the_setting(http, caplog):
    for path in ("/s/study/", "/admin/", "/api/v1/studies"):
        reply = http.get(path, headers={"Host": "unheard-of.example"})
        assert reply.status_code == 400
        assert "set EARMARK_PUBLIC_URL" in reply.text
    assert reply.json()["code"] == "unknown_host"
    (record,) = caplog.records
    assert "unheard-of.example" in record.message
    assert not record.exc_info


def has_ended(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


def test_a_study_is_taken_through_a_tunnel_that_restarts_and_ends_with_the_server(
    installation, cloudflared, tmp_path
):
    installation.environment["PATH"] = cloudflared.path
    installation.run("load", write_study(tmp_path, rows=grid()[:2]), "--open")
    cloudflared.log(1, ASKING, address("one"), connected())
    server = installation.start("serve", "--share", "--port", installation.port)
    wait_for(lambda: server.poll() is not None or is_healthy(installation.origin))
    assert re.search(f"link: {ONE}/s/study/\n█+\n", installation.log.read_text())

    target = cloudflared.last_run()["arguments"][-1]
    with httpx.Client(base_url=target, headers={"Host": "one.trycloudflare.com"}) as public:
        assert public.get("/s/study/").status_code == 200
        assert ApiListener(public).finish().status()["state"] == "finished"
        assert public.get("/admin/login/", headers={"Host": "localhost"}).status_code == 404
    assert installation.http.get("/admin/login/").status_code == 200

    cloudflared.log(2, address("two"), connected())
    cloudflared.log(1, "exit")
    wait_for(lambda: f"{TWO}/s/study/" in installation.log.read_text())
    assert re.search(f"(?s)has stopped.*Links to {ONE} no longer", installation.log.read_text())
    invited = installation.run("invite", "study", "ann")
    assert f"{TWO}/s/study/#" in invited.stdout
    assert "will stop working" in invited.stderr

    server.kill()
    wait_for(lambda: has_ended(cloudflared.last_run()["pid"]))


def test_a_tunnel_that_does_not_start_stops_the_server_with_the_reason(installation, cloudflared):
    installation.environment["PATH"] = cloudflared.path
    cloudflared.log(1, ASKING, OFFLINE, "exit")
    done = installation.run("serve", "--share", "--port", installation.port, status=2)
    assert re.search("The tunnel did not start.*no such host", done.stderr)
    assert "Public address" not in done.stdout
