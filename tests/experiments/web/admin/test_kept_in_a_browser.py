"""Typed text and double clicks, as only a browser shows them."""

import pytest
from playwright.sync_api import expect

from tests.support.player import press
from tests.support.studies import RATING, write_study

PASSWORD = "correct horse battery"
BROUGHT_BACK = "has been brought back"
HOME, DRAFT = "/admin/studies/study/", "/admin/studies/draft/"
INVITATIONS = f"{HOME}listeners/invitations/"
LABELS = {"name": "tags", "paradigm": "classification", "labels": ["a", "b", "c"]}


@pytest.fixture(scope="module")
def protocol(server, tmp_path_factory):
    """Loads a study and a draft. It reads or changes the draft's keys, as a script would."""
    for name in ("ada", "bob"):
        server.run("account", name, "--password", PASSWORD, "--administrator")
    server.run("load", write_study(tmp_path_factory.mktemp("study")), "--open")
    server.run("load", write_study(tmp_path_factory.mktemp("draft"), slug="draft"))
    headers = {"Authorization": f"Bearer {server.run('token', 'bob').stdout.strip()}"}

    def protocol(**changes):
        url = "/api/v1/studies/draft/protocol"
        return server.http.patch(url, json=changes, headers=headers).raise_for_status().json()

    return protocol


def log_in(page, name):
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Log in")
    expect(page.get_by_role("button", name="Log out")).to_be_visible()


@pytest.fixture
def visit(server, protocol, page):
    def visit(path, page=page):
        page.goto(server.origin + path)

    visit("/admin/")
    log_in(page, "ada")
    return visit


def kept(page):
    return page.evaluate("Object.values(localStorage).join()")


def test_text_outlasts_every_way_of_losing_it_until_it_is_accepted(page, visit):
    names, note = page.get_by_label("Names"), page.get_by_text(BROUGHT_BACK)

    def is_back(text):
        expect(note).to_be_visible()
        expect(names).to_have_value(text)

    visit(INVITATIONS)
    names.fill("By Back")
    page.get_by_role("link", name="Overview").click()
    page.go_back()
    is_back("By Back")
    press(page, "Discard it")
    expect(names).to_have_value("")
    expect(note).to_be_hidden()

    names.fill("Cut off")
    page.route("**/invitations/", lambda route: route.abort(), times=1)
    press(page, "Make their links")
    page.wait_for_url("chrome-error://**")
    visit(INVITATIONS)
    is_back("Cut off")

    page.context.clear_cookies()
    press(page, "Make their links")
    expect(page.get_by_text("Your login had ended")).to_be_visible()
    log_in(page, "bob")
    expect(names).to_have_value("")
    expect(note).to_be_hidden()
    press(page, "Log out bob")
    visit(INVITATIONS)
    log_in(page, "ada")
    is_back("Cut off")

    press(page, "Make their links")
    expect(page.get_by_label("Link", exact=True)).to_have_count(1)
    page.wait_for_function("() => !localStorage.length")
    expect(names).to_have_value("")

    visit(f"{HOME}sharing/")
    page.get_by_label("Username").fill("nobody")
    page.get_by_label("Role", exact=True).select_option("editor")
    press(page, "Give this role")
    expect(note).to_be_visible()
    expect(page.get_by_label("Username")).to_have_value("nobody")
    expect(page.get_by_label("Role", exact=True)).to_have_value("editor")


def test_a_schema_form_gets_its_rows_back_but_not_over_a_newer_version(protocol, page, visit):
    protocol(parts=[LABELS])
    url = f"{DRAFT}design/parts/1/"
    question = page.locator("[name='keys.question']")
    rows = page.locator("input[type=text][name^='keys.labels.'][name$='.name']")
    visit(url)
    page.locator("[value='add keys.labels']").click()
    expect(rows).to_have_count(4)
    rows.last.fill("d")
    question.fill("Mine?")
    page.get_by_role("link", name="Overview").click()
    visit(url)
    expect(rows.nth(3)).to_have_value("d")
    expect(page.get_by_text(BROUGHT_BACK)).to_be_visible()

    page.get_by_role("link", name="Overview").click()
    protocol(parts=[LABELS | {"question": "Theirs?"}])
    page.go_back()
    expect(page.get_by_text("a newer, saved version")).to_be_visible()
    expect(question).to_have_value("Theirs?")
    press(page, "Bring my text back in its place")
    expect(rows).to_have_count(4)
    press(page, "Save")
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    part = protocol()["parts"][0]
    assert (part["question"], [label["name"] for label in part["labels"]]) == ("Mine?", [*"abcd"])
    page.wait_for_function("() => !localStorage.length")

    visit(url)
    question.fill("Never mind")
    assert "Never mind" in kept(page)
    page.get_by_role("link", name="Cancel").click()
    assert kept(page) == ""


def test_no_password_or_token_is_kept_and_a_reload_makes_no_second_token(page, visit):
    visit("/admin/password_change/")
    page.get_by_label("Old password").fill(PASSWORD)
    assert kept(page) == ""
    visit("/admin/tokens/")
    page.get_by_label("Name").fill("script")
    press(page, "Make a token")
    expect(page.get_by_label("New token")).to_be_visible()
    page.wait_for_function("() => !localStorage.length")
    page.reload()
    expect(page.get_by_text("sent already")).to_be_visible()
    expect(page.locator("th", has_text="script")).to_have_count(1)


def test_a_double_click_moves_once_and_removing_asks_first_with_no_script(
    protocol, browser, page, visit
):
    def order():
        return "".join(part["name"] for part in protocol()["parts"])

    protocol(parts=[RATING | {"name": name} for name in "abc"])
    visit(f"{DRAFT}design/")
    with page.expect_navigation():
        page.get_by_role("button", name="Down").first.click()
    # The second click of a double click, which lands on the next page.
    page.get_by_role("button", name="Down").first.hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    with page.expect_navigation():
        page.get_by_role("button", name="Up", exact=True).last.click()
    assert order() == "bca"

    logged_in = page.context.storage_state()
    with browser.new_context(java_script_enabled=False, storage_state=logged_in) as context:
        first, stale = context.new_page(), context.new_page()
        for tab in (first, stale):
            visit(f"{DRAFT}design/", tab)
            tab.get_by_role("button", name="Remove").first.dblclick()
            expect(tab.get_by_text("Remove the part “b”")).to_be_visible()
        assert order() == "bca"
        for tab in (first, stale):
            with tab.expect_navigation():
                tab.get_by_role("button", name="Yes, remove").click()
        expect(stale.get_by_text("The study had changed")).to_be_visible()
    assert order() == "ca"
