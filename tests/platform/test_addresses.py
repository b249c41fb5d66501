import socket
from urllib.parse import urlsplit

import pytest

from earmark.addresses import note_address, origins
from earmark.terminal import public_link


@pytest.fixture(autouse=True)
def new_home(settings, tmp_path):
    settings.HOME = tmp_path


def test_links_follow_the_server_unless_there_is_a_public_url(settings):
    assert public_link("/s/a/") == "http://127.0.0.1:8000/s/a/"
    note_address("::", 8123)
    assert public_link("/s/a/") == "http://[::1]:8123/s/a/"
    settings.PUBLIC_URL = "https://example.org"
    assert public_link("/s/a/") == "https://example.org/s/a/"


def test_a_server_on_all_networks_gives_this_machines_own_addresses():
    note_address("0.0.0.0", 8123)
    assert origins()[-1] == "http://127.0.0.1:8123"
    for url in map(urlsplit, origins()):
        assert url.hostname != "0.0.0.0"
        with socket.socket() as own:
            # Only an address of this machine can be bound.
            own.bind((url.hostname, 0))
