"""docker-compose.yml: its shape, and its commands and environment run as plain processes."""

import json
import os
import re
import secrets
import ssl
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.support.listeners import ApiListener
from tests.support.needs import program
from tests.support.operating import await_ready, log_in, report_jobs, set_up
from tests.support.servers import Server, free_ports
from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]
NEEDED = {
    # With a slash at its end, as it is copied from a browser.
    "EARMARK_PUBLIC_URL": "https://localhost:443/",
    "EARMARK_SECRET_KEY": secrets.token_hex(32),
    "POSTGRES_PASSWORD": secrets.token_hex(32),
}


def compose_config(settings):
    """It only reads the file, and needs no Docker engine."""
    command = [program("docker-compose"), "--env-file", os.devnull, "config", "--format=json"]
    return subprocess.run(command, cwd=ROOT, env=settings, capture_output=True, text=True)


@pytest.fixture(scope="module")
def services():
    config = compose_config(NEEDED)
    assert (config.returncode, config.stderr) == (0, "")
    return json.loads(config.stdout)["services"]


@pytest.mark.parametrize("name", NEEDED)
def test_there_is_no_default_address_or_secret(name):
    config = compose_config({key: value for key, value in NEEDED.items() if key != name})
    assert config.returncode != 0
    assert name in config.stderr


def test_only_the_proxy_is_published_and_all_are_watched(services):
    assert set(services) == {"proxy", "web", "worker", "postgres", "redis"}
    assert [name for name, service in services.items() if "ports" in service] == ["proxy"]
    assert all("healthcheck" in service and service["restart"] for service in services.values())
    for name in ("web", "worker"):
        (volume,) = services[name]["volumes"]
        assert volume["target"] == services[name]["environment"]["EARMARK_HOME"]
        dockerfile = (ROOT / services[name]["build"]["dockerfile"]).read_text()
        assert re.findall(r"^USER (.*)", dockerfile, re.MULTILINE) == ["earmark"]
    assert services["postgres"]["volumes"][0]["type"] == "volume"


def test_its_services_take_a_study_over_tls_to_its_report(services, postgres, machine, tmp_path):
    site = machine()
    redis_port, https_port, http_port = free_ports(3)
    origin = f"https://localhost:{https_port}"
    # All that a container has of its own becomes a loopback port or a temporary folder.
    here = {
        "postgres://earmark@postgres:5432/earmark": postgres.new_database(),
        "redis:6379": f"127.0.0.1:{redis_port}",
        "web:8000": f"127.0.0.1:{site.port}",
        "https://localhost:443": origin,
        "/etc/caddy": tmp_path,
        "/data": site.home,
        "0.0.0.0": "127.0.0.1",
        "6379": redis_port,
        "8000": site.port,
    }

    def local(text):
        whole = "|".join(rf"(?<!\w){re.escape(name)}\b" for name in here)
        return re.sub(whole, lambda found: str(here[found[0]]), text)

    def command(name):
        return [local(word).replace("$$", "$") for word in services[name]["command"]]

    def environment(name):
        return {key: local(value) for key, value in services[name]["environment"].items()}

    def is_well(name):
        _, first, *rest = map(local, services[name]["healthcheck"]["test"])
        return subprocess.run([program(first), *rest], capture_output=True).returncode == 0

    loopback = f"admin off\ndefault_bind 127.0.0.1\nlocal_certs\nhttp_port {http_port}"
    caddyfile = Path(services["proxy"]["volumes"][0]["source"]).read_text()
    assert "admin off" in caddyfile
    (tmp_path / "Caddyfile").write_text(local(caddyfile).replace("admin off", loopback))
    folders = {"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
    folders["PATH"] = f"{Path(program('caddy')).parent}{os.pathsep}{os.environ['PATH']}"
    program("redis-server")
    assert environment("worker") == environment("web")
    site.environment |= environment("web") | {"EARMARK_WEB_PROCESSES": "1"}
    with (
        Server(tmp_path, [*command("redis"), "--bind", "127.0.0.1"], redis_port),
        Server(tmp_path, command("proxy"), https_port, environment("proxy") | folders),
    ):
        assert is_well("redis")
        assert not is_well("web")
        set_up(site, study={"listeners": 1})
        await_ready(site, site.start(*command("web")[1:]))
        assert is_well("web")
        assert not is_well("worker")
        site.start(*command("worker")[1:])
        wait_for(lambda: is_well("worker"))

        trust = ssl.create_default_context(
            cafile=wait_for(lambda: [*tmp_path.rglob("root.crt")])[0]
        )
        with httpx.Client(base_url=origin, verify=trust, timeout=60) as public:
            assert "max-age" in public.get("/s/study/").headers["Strict-Transport-Security"]
            ApiListener(public).finish()
            assert "Secure" in log_in(public).headers["Set-Cookie"]
            assert f"{origin}/s/study/" in public.get("/admin/studies/study/").text
            wait_for(lambda: report_jobs(site, "study") == [("done", 1)])
            assert public.get("/admin/studies/study/report.html").status_code == 200
        assert site.http.get("/admin/").headers["Location"] == f"{origin}/admin/"
        assert site.http.get("/healthz", headers={"Host": "other.example"}).status_code == 400
        site.close()
