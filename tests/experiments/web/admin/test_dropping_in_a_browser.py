"""Files and folders that are really dragged onto the page, and the cures that follow."""

import re
from importlib.resources import files

import soundfile
from playwright.sync_api import expect

from tests.support.player import press
from tests.support.studies import RATE, tone

PASSWORD = "correct horse battery"


def drop(page, target, *paths):
    """As the operating system does it, so that the page gets real files and folders."""
    target.scroll_into_view_if_needed()
    box = target.bounding_box()
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        event = {"type": step, "x": box["x"] + 8, "y": box["y"] + 8, "data": data}
        session.send("Input.dispatchDragEvent", event)


def test_a_dropped_folder_and_spreadsheet_become_a_study_despite_a_broken_clip(
    page, server, tmp_path
):
    folder, sheet, spare = tmp_path / "nahrávky", tmp_path / "sheet.csv", tmp_path / "again.wav"
    cells = [(voice, word) for voice in ("ann", "bob", "cy") for word in ("door", "water")]
    for voice, word in cells:
        (folder / voice).mkdir(parents=True, exist_ok=True)
        soundfile.write(folder / voice / f"{word}.wav", tone(), RATE)
    rows = "".join(f"{word}.wav;{voice};{word}\n" for voice, word in cells)
    sheet.write_text(f"Filename;Speaker;Word\n{rows}")
    broken = folder / "bob" / "water.wav"
    spare.write_bytes(broken.read_bytes())
    broken.write_bytes(spare.read_bytes()[:900])

    server.run("account", "ada", "--password", PASSWORD)
    page.goto(f"{server.origin}/admin/login/?next=/admin/new/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    page.get_by_label("Title").fill("Dropped")
    zone = page.locator(".drop")
    status = zone.get_by_role("status")
    drop(page, zone, spare)
    expect(status).to_have_text("1 file, 0.1 MB: again.wav")
    press(page, "Start the choice again")
    drop(page, zone, folder)
    expect(status).to_have_text("6 files, 0.1 MB: nahrávky")
    # It misses the zone, and adds to the first drop.
    drop(page, page.get_by_role("heading", level=1), sheet)
    expect(status).to_have_text("7 files, 0.1 MB: nahrávky, sheet.csv")
    press(page, "Create the study")

    expect(page.get_by_text("bob/water.wav: it is cut short")).to_be_visible()
    expect(page.get_by_role("row", name=re.compile("^speaker"))).to_contain_text("ann, bob, cy")
    press(page, "These are right")
    page.wait_for_url("**/dropped/")
    expect(page.get_by_text("no clip of speaker 'bob' with word 'water'")).to_be_visible()
    page.get_by_label("Add the clip").set_input_files(spare)
    expect(page.get_by_text("2 trials")).to_be_visible()
    expect(page.locator("#clip-problems")).to_have_count(0)
    expect(page.get_by_text("6 clips, by speaker, word")).to_be_visible()


def test_a_page_that_updates_itself_waits_while_a_file_is_chosen_or_sent(page):
    script = (files("earmark_frontend") / "static/earmark/live.js").read_text("utf-8")
    phase, seen = ["preparing"], []

    def reply(route):
        seen.append(route.request.resource_type)
        body = f'<body data-phase="{phase[0]}"><p id="a" data-live="0.02"><input type="file">'
        route.fulfill(
            content_type="text/html", body=f'{body}<script type="module">{script}</script>'
        )

    def stays():
        seen.clear()
        while len(seen) < 4 and "document" not in seen:
            page.wait_for_timeout(20)
        return "document" not in seen

    page.route("**/live", reply)
    page.goto("http://127.0.0.1/live")
    with page.expect_file_chooser() as chooser:
        page.locator("input").click()
    phase[0] = "ready"
    assert stays()
    chooser.value.set_files({"name": "a.wav", "mimeType": "audio/wav", "buffer": b"RIFF"})
    assert stays()
    page.locator("input").set_input_files([])
    expect(page.locator("body")).to_have_attribute("data-phase", "ready")
