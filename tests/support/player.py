"""Drives the player as a listener would."""

from playwright.sync_api import expect

expect.set_options(timeout=60_000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def see(page, heading):
    expect(page.get_by_role("heading", level=1)).to_have_text(heading)


def consent(page):
    page.get_by_label("I agree to take part").check()
    press(page, "Start")


def pass_sound_check(page):
    press(page, "Play the chime")
    press(page, "I hear it clearly")


def begin(page, url):
    page.goto(url)
    consent(page)
    pass_sound_check(page)


def resume(page):
    page.reload()
    press(page, "Continue")
    pass_sound_check(page)


def await_trial(page, position):
    """Waits until the trial at `position` has been heard, going past any instructions."""
    expect(page.locator("#count")).to_contain_text(f"{position} of")
    go, choice = page.get_by_role("button", name="Continue"), page.locator(".choice:enabled")
    go.or_(choice).first.wait_for()
    while go.is_visible():
        go.click()
        go.or_(choice).first.wait_for()


def choose(page, label):
    """Clicks the open choice whose label, not its description, is `label`."""
    xpath = f'xpath=self::*[span/text()[1]="{label}"]'
    page.locator(".choice:enabled").locator(xpath).click()


def fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 640})
    return page.evaluate("document.documentElement.scrollWidth") <= 320
