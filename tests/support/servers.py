"""Throwaway Redis and S3 servers, on free loopback ports."""

import json
import os
import secrets
import socket
import subprocess
from contextlib import ExitStack, suppress

from tests.support.needs import program
from tests.support.waiting import free_port, wait_for


def accepts(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port), 5):
        return True
    return False


def free_ports(count):
    with ExitStack() as held:
        servers = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [server.getsockname()[1] for server in servers]


class Server:
    def __init__(self, folder, command, port, environment=None):
        self.folder, self.command, self.port = folder, list(map(str, command)), port
        self.environment = os.environ | (environment or {})
        self.log = folder / f"log-{port}.txt"

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=self.folder, env=self.environment, stdout=log, stderr=log
            )
        wait_for(lambda: self.process.poll() is not None or accepts(self.port))
        assert self.process.poll() is None, self.log.read_text()

    def stop(self):
        """At once, as in a crash."""
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.stop()


class Redis(Server):
    def __init__(self, folder):
        port, self.password = free_port(), secrets.token_hex(8)
        options = ["--bind", "127.0.0.1", "--port", port, "--requirepass", self.password]
        super().__init__(folder, [program("redis-server"), *options, "--save", ""], port)
        self.url = f"redis://:{self.password}@127.0.0.1:{port}/0"


class S3(Server):
    """SeaweedFS."""

    def __init__(self, folder):
        self.access_key, self.secret_key = secrets.token_hex(8), secrets.token_hex(16)
        keys = [{"accessKey": self.access_key, "secretKey": self.secret_key}]
        identity = {"name": "tests", "credentials": keys, "actions": ["Admin"]}
        (folder / "keys.json").write_text(json.dumps({"identities": [identity]}))
        parts = ("s3", "master", "volume", "filer")
        names = [f"{part}.{port}" for part in parts for port in ("port", "port.grpc")]
        ports = dict(zip(names, free_ports(len(names)), strict=True))
        command = [
            *(program("weed"), "server", "-s3", "-dir=.", "-s3.config=keys.json"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.ip.bind=127.0.0.1"),
            *("-master.telemetry=false", "-s3.port.iceberg=0"),
            *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
            *("-master.volumeSizeLimitMB=16", "-volume.max=50", "-volume.minFreeSpace=0"),
            *("-master.raftHashicorp", "-master.electionTimeout=1s"),
            *(f"-{name}={port}" for name, port in ports.items()),
        ]
        environment = {"AWS_EC2_METADATA_DISABLED": "true", "TMPDIR": str(folder)}
        super().__init__(folder, command, ports["s3.port"], environment)

    def new_bucket(self, name):
        """The settings that use it."""
        from earmark.bucket import Bucket

        endpoint = f"http://127.0.0.1:{self.port}"
        bucket = Bucket(
            endpoint_url=endpoint,
            bucket_name=name,
            access_key=self.access_key,
            secret_key=self.secret_key,
            region_name="us-east-1",
        )
        bucket.bucket.create()
        return {
            "EARMARK_S3_URL": f"{endpoint}/{name}",
            "EARMARK_S3_ACCESS_KEY": self.access_key,
            "EARMARK_S3_SECRET_KEY": self.secret_key,
            "EARMARK_SECRET_KEY": secrets.token_hex(32),
        }
