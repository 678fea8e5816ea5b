"""The main path, without a mouse."""

from playwright.sync_api import expect

from tests.browser.driver import button, settle, slider, visit


def tab_to(page, target):
    expect(target).to_be_visible()
    for _ in range(80):
        if target.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("Tab never reaches it")


def press(page, target, key="Enter"):
    tab_to(page, target)
    page.keyboard.press(key)
    settle(page)


def open_page(page, title):
    press(page, page.get_by_test_id("stSidebarNav").get_by_role("link", name=title))
    expect(page.locator("h1")).to_have_text(title)


def test_from_the_first_page_to_a_downloaded_report(page, server, store):
    visit(page, f"{server.url}/?method=sgd")
    press(page, slider(page, "K (hidden tastes)").get_by_role("slider"), "ArrowLeft")
    expect(page.get_by_text("Previous settings")).to_be_visible()
    press(page, button(page, "Train"))
    expect(page.get_by_role("button", name="Continue for")).to_be_visible()
    assert store.runs.all()[0].config.k == 24

    open_page(page, "Predictions")
    tab_to(page, page.get_by_role("combobox", name="User"))
    page.keyboard.type("777\n")
    expect(page.get_by_text("User 777 rated")).to_be_visible()

    open_page(page, "Take it away")
    press(page, button(page, "Make the report"))
    with page.expect_download() as download:
        press(page, page.get_by_role("link", name="Download the report"))
    assert "Typically off by" in download.value.path().read_text()


def test_the_key_that_plays_the_lesson_also_pauses_it(page, server):
    visit(page, f"{server.url}/how_it_works")
    press(page, button(page, "Play"))
    expect(button(page, "Pause")).to_be_focused()
    page.keyboard.press("Enter")
    expect(button(page, "Play")).to_be_focused()
