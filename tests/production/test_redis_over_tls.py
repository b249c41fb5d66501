"""With `rediss://`, the broker's certificate and its name are checked."""

import subprocess

import pytest
from kombu import Connection
from kombu.exceptions import OperationalError

from earmark.environment import redis_url
from tests.support.needs import program
from tests.support.servers import Server
from tests.support.waiting import free_port


@pytest.mark.slow
def test_only_a_trusted_certificate_for_the_right_name_is_taken(tmp_path, monkeypatch):
    def connect(host, query=""):
        monkeypatch.setenv("REDIS_URL", f"rediss://{host}:{port}/0{query}")
        with Connection(redis_url()) as broker:
            broker.ensure_connection(max_retries=0)

    make = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out crt"
    name = "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
    openssl = [program("openssl"), *make.split(), *name.split()]
    subprocess.run(openssl, cwd=tmp_path, check=True, capture_output=True)
    port, trusting = free_port(), f"?ssl_ca_certs={tmp_path / 'crt'}"
    options = f"--bind 127.0.0.1 --port 0 --tls-port {port} --tls-auth-clients no"
    keys = "--tls-cert-file crt --tls-key-file key"
    with Server(tmp_path, [program("redis-server"), *options.split(), *keys.split()], port):
        connect("localhost", trusting)
        with pytest.raises(OperationalError, match=r"self.signed certificate"):
            connect("localhost")
        with pytest.raises(OperationalError, match="mismatch"):
            connect("127.0.0.1", trusting)
