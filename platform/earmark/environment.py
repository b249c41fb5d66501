"""Reads the settings that an installation may change, and refuses a malformed one by name.

No message repeats a value, since many hold a password.
"""

import os
from difflib import get_close_matches
from importlib.util import find_spec
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any
from urllib.parse import SplitResult, parse_qsl, urlencode, urlsplit

import environ

from earmark_analysis.errors import InputError

#: Every setting, with what it must be.
SETTINGS = {
    "EARMARK_HOME": "a folder",
    "EARMARK_PUBLIC_URL": "an address with no path, such as https://listen.example.org",
    "EARMARK_PROXIES": "addresses or networks with commas between, such as 10.0.0.5,10.1.0.0/16",
    "EARMARK_SECRET_KEY": "50 or more random characters, as from `openssl rand -hex 32`",
    "EARMARK_WEB_PROCESSES": "a whole number from 1 to 64",
    "DATABASE_URL": "like postgres://USER:PASSWORD@HOST:5432/NAME, with any of / ? # in the "
    "password percent-encoded",
    "REDIS_URL": "like redis://HOST:6379/0",
    "EARMARK_S3_URL": "an endpoint and a bucket, such as https://s3.example.org/earmark",
    "EARMARK_S3_ACCESS_KEY": "the id of a key to the bucket",
    "EARMARK_S3_SECRET_KEY": "the secret of that key",
    "EARMARK_S3_REGION": "the bucket's region, such as eu-north-1",
    "EARMARK_PROLIFIC_URL": "`off`, or the address of Prolific's API. Only one at 127.0.0.1 may "
    "go without https",
}


def refuse_misspelt_names() -> None:
    for name in os.environ.keys() - SETTINGS.keys():
        if name.startswith("EARMARK_") and (meant := get_close_matches(name, SETTINGS, 1, 0.85)):
            raise InputError(f"{name} is not a setting. Did you mean {meant[0]}?")


def public_url() -> str:
    """Written as a browser writes an origin, since Django compares the two as text."""
    if not (url := _url("EARMARK_PUBLIC_URL", "http", "https")):
        return ""
    plain = url.netloc.isascii() and not (url.username or url.query or url.fragment)
    _require("EARMARK_PUBLIC_URL", plain and url.path in ("", "/"))
    usual_port = ":443" if url.scheme == "https" else ":80"
    return f"{url.scheme}://{url.netloc.lower().removesuffix(usual_port)}"


def proxies() -> list[IPv4Network | IPv6Network]:
    """Whose word on a client's address is believed."""
    # Earmark speaks no TLS, so with https every request has come through a proxy.
    usual = {"https": "0.0.0.0/0,::/0", "http": "127.0.0.1,::1", "": ""}
    text = _text("EARMARK_PROXIES") or usual[urlsplit(public_url()).scheme]
    try:
        return [ip_network(one, strict=False) for one in text.replace(",", " ").split()]
    except ValueError:
        _require("EARMARK_PROXIES", False)
        raise


def given_secret_key() -> str:
    key = _text("EARMARK_SECRET_KEY")
    if not key and _text("EARMARK_S3_URL"):
        # Each machine would make its own, and end the logins of the others.
        raise InputError("With EARMARK_S3_URL, give every machine the same EARMARK_SECRET_KEY.")
    _require("EARMARK_SECRET_KEY", not key or (len(key) >= 50 and len(set(key)) >= 5))
    return key


def web_processes() -> int | None:
    text = _text("EARMARK_WEB_PROCESSES")
    _require("EARMARK_WEB_PROCESSES", not text or (text.isdecimal() and 1 <= int(text) <= 64))
    return int(text) if text else None


def postgresql() -> dict[str, Any] | None:
    # With no host, it is reached through its socket.
    if not (url := _url("DATABASE_URL", "postgres", "postgresql", needs_host=False)):
        return None
    _require("DATABASE_URL", bool(url.path.strip("/")))
    database: dict[str, Any] = environ.Env.db_url_config(_text("DATABASE_URL"))
    # Otherwise a server that has vanished holds each thread for minutes.
    patience = {"connect_timeout": 10, "tcp_user_timeout": 30_000, "keepalives_idle": 20}
    return database | {"OPTIONS": patience | database.get("OPTIONS", {})}


def redis_url() -> str:
    if not (url := _url("REDIS_URL", "redis", "rediss")):
        return ""
    _require("REDIS_URL", (url.path.strip("/") or "0").isdecimal())
    if url.scheme == "redis":
        return _text("REDIS_URL")
    # kombu would otherwise take any certificate.
    checks = {"ssl_cert_reqs": "required", "ssl_check_hostname": "true"}
    return url._replace(query=urlencode(checks | dict(parse_qsl(url.query)))).geturl()


def prolific_url() -> str:
    """Empty if Prolific may not be called. A token is sent here, and nowhere else."""
    name = "EARMARK_PROLIFIC_URL"
    if _text(name) == "off":
        return ""
    if not (url := _url(name, "http", "https")):
        return "https://api.prolific.com/api/v1/"
    is_private = url.scheme == "https" or url.hostname == "127.0.0.1"
    _require(name, is_private and not (url.username or url.query or url.fragment))
    return url.geturl().rstrip("/") + "/"


def bucket() -> dict[str, str] | None:
    """The endpoint and keys are always given, so that the client never looks for others."""
    keys = ("EARMARK_S3_ACCESS_KEY", "EARMARK_S3_SECRET_KEY")
    if not (url := _url("EARMARK_S3_URL", "http", "https")):
        _require("EARMARK_S3_URL", not any(map(_text, keys)))
        return None
    name, _, folder = url.path.strip("/").partition("/")
    _require("EARMARK_S3_URL", bool(name) and not url.username)
    for key in keys:
        _require(key, bool(_text(key)))
    region = _text("EARMARK_S3_REGION") or "us-east-1"
    _require("EARMARK_S3_REGION", region.replace("-", "").isalnum())
    if not find_spec("storages"):
        raise InputError('EARMARK_S3_URL needs the extra `s3`: pip install ".[s3]".')
    return {
        "endpoint_url": f"{url.scheme}://{url.netloc}",
        "bucket_name": name,
        "location": folder,
        "access_key": _text(keys[0]),
        "secret_key": _text(keys[1]),
        "region_name": region,
    }


def _text(name: str) -> str:
    return os.environ.get(name, "").strip()


def _url(name: str, *schemes: str, needs_host: bool = True) -> SplitResult | None:
    if not _text(name):
        return None
    try:
        url = urlsplit(_text(name))
        sound = url.scheme in schemes and url.port != 0 and " " not in url.netloc
    except ValueError:
        sound = False
    _require(name, sound and bool(url.hostname or not needs_host))
    return url


def _require(name: str, sound: bool) -> None:
    if not sound:
        raise InputError(f"{name} must be {SETTINGS[name]}.")
