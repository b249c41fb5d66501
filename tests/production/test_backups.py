"""Backups, in this process. The commands are tested beside the faults, on live servers."""

import json
import zipfile

import pytest

from earmark_analysis.errors import InputError
from earmark_analysis.progress import unwatched
from tests.support.listeners import ApiListener
from tests.support.operating import files_in


def everything():
    from django.conf import settings

    from earmark.backups.contents import latest_migrations, models_at

    models = models_at(latest_migrations())
    rows = {name: list(model.objects.order_by("pk").values()) for name, model in models.items()}
    return rows, files_in(settings.MEDIA_ROOT)


@pytest.fixture
def backups(load, http, tmp_path, settings):
    """A study with answers in this process's database, and ways to back it up and lose it."""
    from django.core.management import call_command

    from earmark.backups.restoring import restore_backup
    from earmark.backups.writing import write_backup
    from tests.support.experimenters import account

    class Backups:
        file = tmp_path / "all.zip"
        study = load()

        def write(self, progress=unwatched):
            return write_backup(self.file, progress)

        def lose_all(self):
            call_command("flush", interactive=False)
            settings.MEDIA_ROOT = tmp_path / "new files"

        def restore(self):
            return restore_backup(self.file, unwatched)

        def rewrite(self, change):
            with zipfile.ZipFile(self.file) as archive:
                members = {name: archive.read(name) for name in archive.namelist()}
            manifest = json.loads(members["manifest.json"])
            change(manifest, members)
            with zipfile.ZipFile(self.file, "w") as archive:
                for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
                    archive.writestr(name, content)

    account("ada", Backups.study)
    ApiListener(http, participant="Zoë").finish()
    return Backups()


def test_every_row_and_file_comes_back_and_nothing_is_overwritten(backups, http):
    before = everything()
    backups.write()
    for again in (backups.write, backups.restore):
        with pytest.raises(InputError, match="never overwrites"):
            again()
    backups.lose_all()
    backups.restore()
    assert everything() == before
    assert ApiListener(http).finish().status()["state"] == "finished"


def test_an_analysis_without_a_study_comes_back_to_its_owner_and_runs(backups):
    from tests.support.experimenters import Form, account, logged_in, upload, work

    bob = account("bob")
    table = upload("pilot.csv", b"rater,system,answer\na,x,1\nb,x,2\n")
    sent = {"file": table, "paradigm": "rating", "preview": ""}
    page = logged_in(bob).post("/admin/analyses/uploaded-answers/", sent).url
    backups.write()
    backups.lose_all()
    backups.restore()
    work()
    assert "1.50" in Form(logged_in(bob), page).html


def test_a_backup_is_of_one_moment_and_keeps_nobody_waiting(backups, http, settings):
    from concurrent.futures import ThreadPoolExecutor

    from django.db import connections

    growing = settings.MEDIA_ROOT / "growing"
    growing.write_bytes(b"ha")

    def arrive():
        ApiListener(http).finish()
        connections.close_all()

    def meddle(share, doing):
        if doing == "Copying files" and share > 0:
            growing.write_bytes(b"half and half")
        if (share, doing) == (0, "Copying tables"):
            with ThreadPoolExecutor() as pool:
                pool.submit(arrive).result(60)

    tables = backups.write(meddle).tables
    assert backups.study.listeners.count() == 2
    assert (tables["listening.Listener"].rows, tables["listening.Answer"].rows) == (1, 9)
    backups.lose_all()
    backups.restore()
    assert (settings.MEDIA_ROOT / "growing").read_bytes() == b"half and half"


def test_a_damaged_or_newer_backup_is_refused_and_leaves_nothing(backups):
    backups.write()
    backups.lose_all()
    sound, (empty, _) = backups.file.read_bytes(), everything()
    last_clip, answers = sound.rindex(b"fLaC"), "tables/listening.Answer.jsonl"

    def changed(change):
        backups.file.write_bytes(sound)
        backups.rewrite(change)
        return backups.file.read_bytes()

    for content, reason in [
        (sound[:-200], "damaged"),
        (sound[:last_clip] + b"F" + sound[last_clip + 1 :], "damaged"),
        (changed(lambda _, members: members.update({answers: b""})), "should have 9 rows"),
        (changed(lambda manifest, _: manifest["files"].update(absent=1)), "damaged"),
        (changed(lambda manifest, _: manifest.update(format=2)), "newer Earmark"),
        (changed(lambda manifest, _: manifest["migrations"].append(["jobs", "99"])), "newer"),
    ]:
        backups.file.write_bytes(content)
        with pytest.raises(InputError, match=reason):
            backups.restore()
        assert everything() == (empty, {})


def test_a_backup_from_before_a_migration_is_migrated(backups):
    """One of Django's own stands in: before it, content types had a column `name`."""

    def age(manifest, members):
        manifest["migrations"] = [
            [app, "0001_initial" if app in ("auth", "contenttypes") else name]
            for app, name in manifest["migrations"]
        ]
        manifest["tables"]["contenttypes.ContentType"]["columns"].append("name")
        types = "tables/contenttypes.ContentType.jsonl"
        members[types] = members[types].replace(b"]\n", b', "old"]\n')

    from django.contrib.auth.models import User
    from django.utils import timezone

    User.objects.update(last_login=timezone.now())
    before = everything()
    backups.write()
    backups.rewrite(age)
    backups.lose_all()
    backups.restore()
    assert everything() == before


def test_a_backup_that_holds_a_nul_is_restored_into_either_database(backups):
    from django.db import connection

    def as_sqlite_once_stored_it(manifest, members):
        def change(table, column, new):
            name, at = f"tables/{table}.jsonl", manifest["tables"][table]["columns"].index(column)
            rows = list(map(json.loads, members[name].splitlines()))
            rows[0][at] = new(rows[0][at])
            members[name] = "\n".join(map(json.dumps, rows))

        title = {"title": "a\0b"}
        change("studies.Study", "protocol_json", lambda old: json.dumps(json.loads(old) | title))
        change("studies.Event", "text", lambda old: "a\0b \\u0000 😀")
        change("listening.Listener", "parameters", lambda old: {"a\0b": "a\0b"})

    backups.write()
    backups.rewrite(as_sqlite_once_stored_it)
    backups.lose_all()
    backups.restore()
    study, text = backups.study, "a\0b" if connection.vendor == "sqlite" else "a\ufffdb"
    study.refresh_from_db()
    assert study.protocol.title == text
    assert study.events.earliest("pk").text == f"{text} \\u0000 😀"
    assert study.listeners.get().parameters == {text: text}
