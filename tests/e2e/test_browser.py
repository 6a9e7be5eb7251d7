"""A reviewer at the pages, in a real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from agent.review import accounts
from agent.web import serve_in_thread
from tests.support import inbox
from tests.support.needs import need
from tests.support.records import open_desk
from tests.support.web import PASSWORD, load

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def browser():
    program = need(shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program, args=QUIET) as browser:
        yield browser


@pytest.fixture
def desk(tmp_path):
    """Record 2 changes the 200 pieces of record 1 to 350."""
    with open_desk(tmp_path, web={"port": 0}) as desk:
        inbox.read(desk, inbox.request(1), inbox.revision(2, of=1, quantity=350))
        accounts.add(desk, "ana", PASSWORD, "test")
        yield desk


@pytest.fixture
def page(browser, desk, request):
    """Signed in. A script error or a breach of the content policy fails the test."""
    faults = []
    with serve_in_thread(desk) as url, browser.new_context(**getattr(request, "param", {})) as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(url)
        page.get_by_label("Name").fill("ana")
        page.get_by_label("Password").fill(PASSWORD)
        press(page, "Enter")
        yield page
    assert faults == []


def press(page, key):
    """A key that leads to another page."""
    with page.expect_navigation():
        page.keyboard.press(key)


def test_a_reviewer_signs_in_corrects_and_approves_a_revised_request_by_keyboard(page, desk):
    page.keyboard.press("j")
    press(page, "Enter")
    expect(page.locator("mark.lit", has_text="350")).to_be_in_viewport()
    expect(page.locator("mark.lit-old", has_text="200")).to_be_visible()

    page.keyboard.type("ea few")  # Its "a" is typed into the editor, and approves nothing.
    press(page, "Enter")
    expect(page.locator("#editor .error")).to_contain_text("Quantity, line 1")
    page.keyboard.type("375")
    press(page, "Enter")
    expect(page.locator(".lines")).to_contain_text("Corrected by ana")

    page.keyboard.type("lVX-40")
    for key in ("Tab", "Tab", "2", "0"):
        page.keyboard.press(key)
    press(page, "Enter")
    expect(page.locator(".lines tbody tr")).to_have_count(2)
    page.keyboard.type("e")
    page.keyboard.press("Escape")
    page.keyboard.type("d")
    expect(page.locator("#editor label")).to_have_text("Part number, line 2")
    press(page, "Enter")
    press(page, "a")

    expect(page.get_by_text("All caught up")).to_be_visible()
    record, result = load(desk, 2)
    assert (record.state, record.decided_by, result.route) == ("approved", "ana", "verified")
    assert inbox.lines(result) == [("HX-1001", "375")]


@pytest.mark.parametrize("page", [{"viewport": {"width": 375, "height": 700}, "has_touch": True}], indirect=True)
def test_on_a_phone_a_tap_shows_the_words_and_no_page_is_wider_than_the_screen(page, desk):
    home = page.url
    for address in ("overview", "verified", "", "records/2"):
        page.goto(home + address)
        assert page.locator("html").bounding_box()["width"] == page.evaluate("document.body.scrollWidth") == 375

    page.locator(".doubt h3").first.tap()
    expect(page.locator("mark.lit", has_text="350")).to_be_in_viewport()
    page.get_by_role("button", name="Close").tap()
    page.get_by_role("button", name="Confirm").first.tap()
    expect(page.locator(".lines")).to_contain_text("Confirmed by ana")
    page.get_by_role("button", name="Approve").tap()
    expect(page.get_by_text("All caught up")).to_be_visible()
    assert inbox.lines(load(desk, 2)[1]) == [("HX-1001", "350")]
