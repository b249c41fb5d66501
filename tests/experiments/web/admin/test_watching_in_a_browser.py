"""Reviewing and watching a study, as only a browser shows it."""

from playwright.sync_api import expect

from tests.support.listeners import ApiListener
from tests.support.player import press
from tests.support.rounds import MOS, in_rounds, rate
from tests.support.studies import SYSTEMS, grid, write_study

PASSWORD = "correct horse battery"
#: How far the page, or any card on it, would have to be scrolled sideways.
OVERFLOW = """Math.max(...[...document.querySelectorAll("html, .card, .tabs")]
    .map((one) => one.scrollWidth - one.clientWidth))"""


def test_a_large_study_is_checked_and_opened_while_its_pages_wait(server, page, tmp_path):
    rows = grid(system=SYSTEMS, sentence=[f"s{n}" for n in range(40)])
    server.run("account", "ada", "--password", PASSWORD)
    server.run("load", write_study(tmp_path, slug="large", rows=rows, listeners=900))
    page.goto(f"{server.origin}/admin/studies/large/check/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    expect(page.get_by_text("its balance takes a while to count")).to_be_visible()
    expect(page.get_by_role("cell", name="900", exact=True)).to_be_visible(timeout=60_000)
    press(page, "Open to listeners")
    expect(page.get_by_role("heading", name="0 of 900 lists")).to_be_visible(timeout=60_000)


def test_a_study_is_reviewed_opened_and_watched_on_a_phone(server, page, tmp_path):
    def follow(name):
        page.get_by_role("link", name=name, exact=True).click()
        page.wait_for_load_state()
        assert page.evaluate(OVERFLOW) == 0, name

    keys = in_rounds(advance="manual", keep=[2]) | {"parts": [MOS | {"feedback": True}]}
    server.run("account", "ada", "--password", PASSWORD)
    server.run("load", write_study(tmp_path, **keys))
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(f"{server.origin}/admin/studies/study/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")

    follow("Review and open")
    expect(page.get_by_text("Feedback is turned on, but there are no practice")).to_be_visible()
    press(page, "Open to listeners")
    expect(page.get_by_role("heading", name="Next: send this link")).to_be_visible()
    for number in range(2):
        rate(ApiListener(server.http, participant=f"5f2a9c0d1e3b4a5c6d7e8f9{number}"))
    expect(page.get_by_role("heading", name="Next: open round 2")).to_be_visible(timeout=60_000)

    follow("Listeners")
    page.get_by_label("Number or participant id").fill("2")
    press(page, "Find")
    expect(page.get_by_role("link", name="L001")).to_have_count(0)
    follow("Listeners")
    follow("L001")
    follow("Next: L002")
    expect(page.get_by_role("heading", name="L002")).to_be_visible()

    follow("Overview")
    page.get_by_label("Listeners to add").fill("1")
    press(page, "Add listeners…")
    expect(page.get_by_text("You asked for 1, but the design is balanced")).to_be_visible()
    press(page, "Add only 1, and leave a set incomplete")
    expect(page.get_by_role("heading", name="Round 1 of 2: 2 of 3 lists")).to_be_visible()

    follow("Analyses")
    follow("Analyze uploaded answers")
    table = b"who,system,answer\na,x,1\na,y,4\nb,x,2\nb,y,5\n"
    pilot = {"name": "pilot.csv", "mimeType": "text/csv", "buffer": table}
    page.get_by_label("Which files hold the answers?").set_input_files(pilot)
    press(page, "Preview")
    expect(page.get_by_role("cell", name="x", exact=True).first).to_be_visible()
    page.get_by_label("What kind of test was it?").select_option("rating")
    page.get_by_label("Which column says who listened?").select_option("who")
    press(page, "Update the preview")
    expect(page.get_by_role("cell", name="4.50").first).to_be_visible()
    press(page, "Write the report")
    with page.expect_download() as download:
        page.get_by_role("link", name="Workbook").click()
    assert download.value.suggested_filename == "study-uploaded-answers-1-results.xlsx"
    follow("Log")
