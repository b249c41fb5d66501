"""Tables for people carry the mark that Excel needs, and tables for scripts never do."""

import io
import zipfile
from codecs import BOM_UTF8

import pytest
from click.testing import CliRunner

from earmark.cli import main
from earmark_analysis.tables import writing
from tests.support.experimenters import API, HOME, body, work
from tests.support.listeners import ApiListener
from tests.support.studies import grid, write_study

ROWS = grid(system=["Väinö", "普通话"], sentence=["s1", "s2"])


def earmark(*words):
    assert CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False).exit_code == 0


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as files:
        return {name: files.read(name) for name in files.namelist() if name[-1] != "/"}


def in_folder(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def assert_marked_where_needed(marked, plain):
    needy = {n for n, content in plain.items() if str(n).endswith(".csv") and not content.isascii()}
    assert needy
    assert not any(content.startswith(BOM_UTF8) for content in plain.values())
    assert marked == {name: BOM_UTF8 * (name in needy) + one for name, one in plain.items()}


def test_the_admin_and_the_option_mark_tables(own, client, api, http, tmp_path, monkeypatch):
    own(rows=ROWS)
    ApiListener(http).finish()
    api.post(f"{API}/close")
    work()
    names = ["responses.csv", "listeners.csv", "stimuli.csv", "clips.csv", "report.html"]
    by_admin = {name: body(client.get(HOME + name)) for name in names}
    by_api = {name: body(api.get(f"{API}/files/{name}")) for name in names}
    assert by_api["listeners.csv"].isascii()
    assert_marked_where_needed(by_admin, by_api)
    for name in ("report.zip", "study.zip"):
        zips = client.get(HOME + name), api.get(f"{API}/files/{name}")
        assert_marked_where_needed(*(unzipped(body(one)) for one in zips))

    monkeypatch.setattr("earmark.home.start_django", lambda: None)
    earmark("export", "study", "--out", tmp_path / "plain")
    earmark("export", "study", "--out", tmp_path / "excel", "--excel")
    assert_marked_where_needed(in_folder(tmp_path / "excel"), in_folder(tmp_path / "plain"))


def test_lists_are_marked_when_asked(tmp_path):
    study = write_study(tmp_path / "study", rows=ROWS)
    earmark("plan", study, "--out", tmp_path / "plain/lists.csv")
    earmark("plan", study, "--out", tmp_path / "excel/lists.csv", "--excel")
    assert_marked_where_needed(in_folder(tmp_path / "excel"), in_folder(tmp_path / "plain"))


@pytest.mark.parametrize(
    ("chunks", "marked"),
    [([b"a", b"b"], False), ([b"a", "ä".encode(), b"b"], True), ([b"abcdef", "ä".encode()], True)],
)
def test_a_letter_anywhere_brings_the_mark_to_the_front(chunks, marked, monkeypatch):
    monkeypatch.setattr(writing, "MOST_BYTES_HELD", 5)
    assert b"".join(writing.for_excel(chunks)) == BOM_UTF8 * marked + b"".join(chunks)
