"""Files of answers in the admin and the API: the preview, the options, and whose they are."""

import csv
import html
import io
import json
import re

import pytest

from earmark_analysis.answers.reading import Reading
from earmark_analysis.renderers import files as report_files
from earmark_experiments.apps.analyses.models import Run
from earmark_experiments.apps.jobs.models import Job
from earmark_experiments.services.accounts.leaving import delete_account
from tests.support.experimenters import (
    API,
    HOME,
    Form,
    account,
    logged_in,
    text,
    upload,
    with_token,
    work,
    zipped,
)
from tests.support.listeners import ApiListener

pytestmark = pytest.mark.slow

OWN = "/admin/analyses/"
NEW = f"{OWN}uploaded-answers/"
NAMED_OTHERWISE = b"Worker,model,score,note\nann,x,1,<i>\nann,y,4,\nbo,x,2,\nbo,y,5,\n"
ONE_EACH = {"ann.csv": b"system,answer\nx,1\ny,4\n", "bo.csv": b"system,answer\nx,2\ny,5\n"}


@pytest.fixture(autouse=True)
def _tables_alone(monkeypatch):
    """Drawing and typesetting take seconds, and are tested elsewhere."""

    def write(document, tables, printed, folder, *others):
        (folder / "report.html").write_text(repr([document.subtitle, document.reading]))
        for name, rows in tables.items():
            rows.to_csv(folder / f"{name}.csv", index=False)

    monkeypatch.setattr(report_files, "write_report", write)


def several(files):
    return [upload(*one) for one in files.items()]


def previewed(client, content=NAMED_OTHERWISE, url=NEW, **fields):
    sent = {"file": upload("pilot.csv", content), "paradigm": "rating", "preview": ""} | fields
    return after(client, client.post(url, sent))


def after(client, response):
    assert response.status_code == 302, text(response)
    work()
    return Form(client, response.url)


def press(form, **changes):
    """The draft's page has two forms, and each has a ticket."""
    fields = {name: own for name, own in form.fields.items() if name != "ticket"}
    return form.client.post(form.url, fields | changes)


def words(form):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", form.html)).split())


def means(client, url):
    rows = csv.DictReader(io.StringIO(text(client.get(url))))
    return {row["system"]: round(float(row["mean"]), 6) for row in rows}


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_a_preview_shows_the_rows_the_guesses_and_the_result_before_anything_starts(client):
    draft = previewed(client)
    assert "Worker model score note ann x 1 <i> ann y 4" in words(draft)
    assert "<i>" not in draft.html
    guessed = [draft.fields[f"column_{role}"] for role in ("listener", "system", "answer")]
    assert guessed == [["Worker"], ["model"], ["score"]]
    assert draft.options["column_sentence"][:5] == ["", "Worker", "model", "score", "note"]
    unfolded = draft.html.partition("<details")[0]
    assert unfolded.count("This is a guess") == 3
    assert "It used 4 rows" in words(draft)
    assert re.search(r"y 2 .*4\.50.* x 2 .*1\.50", words(draft))
    assert not Run.objects.get().archive

    done = after(client, press(draft, start=""))
    assert means(client, f"{done.url}scores.csv") == {"x": 1.5, "y": 4.5}
    assert Run.objects.get().preview == {}


def test_a_guess_that_was_emptied_stays_empty_and_one_that_a_pattern_outdates_goes(client):
    table = b"rater,version,file,score\n" + b"".join(
        b"%s,2,%s/s%d.wav,%d\n" % (who, system, n, score)
        for who in (b"ann", b"bo")
        for n in (1, 2)
        for system, score in ((b"x", 1 + n), (b"y", 3 + n))
    )
    draft = previewed(client, table)
    assert (draft.fields["column_system"], draft.fields["column_stimulus"]) == (
        ["version"],
        ["file"],
    )
    draft = after(client, press(draft, split="file={system}/{sentence}.wav", column_stimulus=""))
    draft = after(client, press(draft, missing="9"))
    assert (draft.fields["column_system"], draft.fields["column_stimulus"]) == ([""], [""])
    assert "system (found by itself)" in words(draft)
    assert "2.50" in words(draft)


def test_each_reading_of_an_ambiguous_file_is_a_button(client):
    rows = b"".join(b"L%d,new,old,%d\nL%d,old,new,2\n" % (n, 1 + (n == 0), n) for n in range(4))
    draft = previewed(client, b"listener,first,second,answer\n" + rows, paradigm="preference")
    assert " --" not in words(draft)
    assert "Write the report" not in draft.html
    cures = list(map(html.unescape, re.findall(r'name="cure" value="(.*?)"', draft.html)))
    assert len(cures) > 1
    cure = next(one for one in cures if ["recode", "1=first"] in json.loads(one))
    cured = after(client, press(draft, cure=cure, missing="9"))
    assert "1=first" in cured.fields["recode"][0].splitlines()
    assert cured.fields["missing"] == ["9"]
    assert "new won 87.5%" in words(cured)
    assert "Write the report" in cured.html


def test_a_file_that_does_not_tell_its_kind_of_test_still_shows_its_rows(client):
    assert Form(client, NEW).fields["paradigm"] == [""]
    draft = previewed(client, paradigm="")
    assert "Choose the kind of test." in words(draft)
    assert "ann x 1" in words(draft)
    assert " --" not in words(draft)
    assert "4.50" in words(after(client, press(draft, paradigm="rating")))


def test_a_known_tools_file_tells_its_own_kind_of_test_and_columns(client):
    header = b"session_test_id,session_uuid,trial_id,rating_stimulus,rating_score,rating_time\n"
    rows = b"t,%s,one,reference,100,9\nt,%s,one,codec,%d,9\n"
    draft = previewed(
        client, header + rows % (b"a", b"a", 50) + rows % (b"b", b"b", 61), paradigm=""
    )
    assert "rating_stimulus (found by itself)" in words(draft)
    assert "55.50" in words(draft)
    assert "This is a guess" not in draft.html


def test_a_refused_draft_keeps_what_was_typed_and_every_file(client, settings):
    draft = previewed(client, file=several(ONE_EACH))
    clips = upload("clips.csv", b"file,noise\nx,low\ny,high\n")
    refused = Form(client, draft.url, press(draft, only="status", missing="9", stimuli=clips))
    assert "'status' has no = in it" in words(refused)
    assert (refused.fields["only"], refused.fields["missing"]) == (["status"], ["9"])
    assert "Use ann.csv, bo.csv again" in words(refused)
    mended = after(client, press(refused, only="", split="system={stimulus}"))
    assert "clips.csv gave the clips their noise" in words(mended)
    assert len(stored_files(settings)) == 3


def test_a_stale_page_does_not_change_what_has_started_and_can_start_another(client):
    draft = previewed(client)
    after(client, press(draft, start=""))
    stale = Form(client, NEW, press(draft, without="model=x"))
    assert "since this page was opened" in words(stale)
    assert Run.objects.get().values["without"] == []
    done = after(client, press(stale))
    assert means(client, f"{done.url}scores.csv") == {"y": 4.5}


def test_the_api_takes_several_files_or_a_zip_and_needs_no_study(ada):
    api, url = with_token(ada), "/api/v1/analyses/uploaded-answers"
    fields = {field["name"] for field in api.get(url).json()}
    assert set(Reading.model_fields) - fields == {"columns"}
    nested = {f"results/{name}": content for name, content in ONE_EACH.items()}
    litter = {"__MACOSX/results/._ann.csv": b"\0", "results/clip.wav": b"RIFF"}
    wide = upload("wide.csv", b"status,x_1,y_1\nok,1,4\nok,2,five\nbad,5,1\nok,-1,-1\n")
    options = {"wide": "{system}_{sentence}", "without": "status=bad", "missing": ["-1", "99"]}
    for sent in (
        {"file": several(ONE_EACH)},
        {"file": zipped(nested | litter, "results.zip")},
        {"file": wide, "recode": "five=5", **options},
    ):
        run = f"/api/v1/runs/{api.post(url, sent).json()['id']}"
        work()
        assert api.get(run).json()["job"]["error"] == ""
        assert means(api, f"{run}/files/scores.csv") == {"x": 1.5, "y": 4.5}
        assert not re.search(
            r"scratch|\.file|\.unpacked", text(api.get(f"{run}/files/report.html"))
        )
    assert api.post("/api/v1/analyses/rehearsal").status_code == 404


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.zip": b"no zip"}, "a.zip: it is damaged"),
        ({"a.zip": zipped({"a.wav": b"RIFF"}).read()}, "a.zip: it holds no table"),
        (
            {"a.csv": b"listener,system,answer\n1,x,1\n1,X,2\n"},
            "(letter_case) with ignore",
        ),
        ({"a.csv": b"p,q\n1,2\n", "b.csv": b"p,q\n1,2\n"}, "no column for system, answer"),
    ],
)
def test_a_failure_names_the_upload_and_no_flag(ada, files, cause):
    api = with_token(ada)
    api.post("/api/v1/analyses/uploaded-answers", {"file": several(files)})
    work()
    error = Job.objects.get().error
    assert cause in error
    assert not re.search(r" --|scratch|\.file|\.unpacked", error)


def test_power_and_comparison_read_a_file_with_the_same_options(ada, own, http):
    own(screening=False)
    for rating in (4, 5, 4):
        ApiListener(http).finish(lambda step, rating=rating: rating)
    header = ",".join(f"{s}_{n}" for s in ("alpha", "beta", "gamma") for n in (1, 2, 3))
    rows = ["1,2,1,2,1,2,1,2,1", "2,1,1,1,2,2,2,2,1", "1,1,2,2,2,1,1,1,2"]
    table, api = "\n".join([header, *rows]).encode(), with_token(ada)

    def started(url, **fields):
        sent = {"file": upload("old.csv", table), "wide": "{system}_{sentence}", **fields}
        run = api.post(url, sent).json()["id"]
        work()
        assert Run.objects.get(pk=run).job.error == ""
        return run

    run = started(f"{API}/analyses/comparison", part="mos", other="file")
    differences = csv.DictReader(
        io.StringIO(text(api.get(f"{API}/runs/{run}/files/differences.csv")))
    )
    assert {row["name"]: round(float(row["difference"]), 2) for row in differences} == {
        "alpha": 3,
        "beta": 2.67,
        "gamma": 2.89,
    }
    run = started("/api/v1/analyses/power", pilot="file", difference=0.5)
    assert "27 rows" in text(api.get(f"/api/v1/runs/{run}/files/report.html"))
    refusal = api.post("/api/v1/analyses/power", {"difference": 0.5, "wide": "{system}"})
    assert (refusal.status_code, "about a file" in refusal.json()["message"]) == (400, True)


def test_an_accounts_analyses_are_hidden_even_from_an_administrator(ada, client):
    draft = previewed(client)
    done = after(client, press(previewed(client), start=""))
    number = done.url.split("/")[-2]
    other = logged_in(account("root", is_superuser=True))
    assert "pilot.csv" in text(client.get(OWN))
    assert "pilot.csv" not in text(other.get(OWN)) + text(other.get("/api/v1/runs"))
    for url in (draft.url, done.url, f"{done.url}scores.csv", f"{NEW}?like={number}"):
        assert (client.get(url).status_code, other.get(url).status_code) == (200, 404), url
    assert other.post(done.url, {"delete": ""}).status_code == 404
    assert other.delete(f"/api/v1/runs/{number}").status_code == 404
    borrowed = other.post(NEW, {"again-file": draft.fields["again-file"]})
    assert "This field is required" in text(borrowed)
    assert [run["id"] for run in client.get("/api/v1/runs").json()["results"]] == [int(number)]


def test_a_studys_viewers_do_not_see_a_drafts_rows(own, client):
    viewer = logged_in(account("viewer", own(), "viewer"))
    draft = previewed(client, url=f"{HOME}analyses/uploaded-answers/")
    assert viewer.get(draft.url).status_code == 404
    after(client, press(draft, start=""))
    assert viewer.get(draft.url).status_code == 200


def test_deleting_an_analysis_or_its_account_leaves_no_file_or_job(ada, client, settings):
    draft = previewed(client)
    client.post(draft.url, {"delete": ""})
    assert (stored_files(settings), Job.objects.count()) == ([], 0)

    after(client, press(previewed(client), start=""))
    client.post(NEW, {"file": upload("waiting.csv", NAMED_OTHERWISE)})
    client.post(NEW, {"file": upload("refused.csv", NAMED_OTHERWISE), "only": "?"})
    root = logged_in(account("root", is_superuser=True))
    assert "has 2 analyses outside any study" in text(
        root.get(f"/admin/auth/user/{ada.pk}/delete/")
    )
    delete_account(ada, "", "root")
    assert (stored_files(settings), Job.objects.count(), Run.objects.count()) == ([], 0, 0)


def test_the_name_of_a_file_of_answers_is_not_guessed_to_be_the_clip(client):
    draft = previewed(client, file=several(ONE_EACH), split="file name={listener}.csv")
    assert draft.fields["column_stimulus"] == [""]
