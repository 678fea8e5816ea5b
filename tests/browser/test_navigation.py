"""What holds on every page."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from mfcore.data.demo import generate_demo
from mfcore.store.home import Store
from tests.browser.driver import PAGES, Server, add_finished_run, go_to, new_page, visit

# Faults in Streamlit's own markup, which an app can't reach.
STREAMLITS_FAULTS = {
    "list": "stSidebarNavItems",
    "listitem": '<li class="st-emotion-cache',
    "presentation-role-conflict": "stFileUploaderDropzone",
}


def test_a_deep_link_opens_on_a_fresh_server_and_so_does_each_page_without_a_run(page, serve):
    visit(page, f"{serve().url}/evaluate")

    expect(page.locator("h1")).to_have_text("Evaluate")
    expect(page.get_by_test_id("stSidebarNav")).to_contain_text("Try it yourself")
    expect(page.get_by_role("combobox", name="Data set")).to_have_value("Generated films")
    for title in PAGES.values():
        go_to(page, title)
        expect(page.get_by_text("a fault in MF Studio")).to_have_count(0)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("trained") / "home")
    add_finished_run(store, store.datasets.add(generate_demo(), "Films").id)
    with Server(store.home) as server:
        yield server


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 390)])
def test_each_page_fits_the_screen_and_passes_axe(browser, trained, scheme, width):
    page = new_page(browser, color_scheme=scheme, viewport={"width": width, "height": 720})
    faults = []
    for path in PAGES:
        visit(page, f"{trained.url}/{path}")
        if page.get_by_test_id("stMain").evaluate("main => main.scrollWidth > main.clientWidth"):
            faults.append((path, "too wide"))
        faults += [
            (path, violation["id"], node["html"][:200])
            for violation in Axe().run(page).response["violations"]
            for node in violation["nodes"]
            if STREAMLITS_FAULTS.get(violation["id"], "\0") not in node["html"]
        ]
    page.context.close()

    assert not faults


def test_the_code_for_charts_and_tables_loads_before_a_page_needs_it(page, serve):
    fetched = set()
    page.on("response", lambda got: got.ok and fetched.add(got.url.split("/")[-1].split(".")[0]))
    visit(page, f"{serve(env={'MF_STUDIO_WARM_UP': '1'}).url}/evaluate")

    page.wait_for_function("window.preloading?.then(() => true)")

    assert fetched >= {"PlotlyChart", "DataFrame", "EChartsChart"}
