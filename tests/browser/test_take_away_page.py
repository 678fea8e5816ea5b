import re
import sys
import zipfile

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from benchmarks.generated import generated_ratings
from mfcore import Config
from mfcore.store.home import Store
from tests.browser.driver import Server, add_finished_run, button, settle, visit
from tests.export.samples import TITLES, awkward_ratings, stored_model


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("take-away") / "home")


@pytest.fixture(scope="module")
def server(store):
    with Server(store.home, "--share", "127.0.0.1") as server:
        yield server


@pytest.fixture
def run_id(store):
    dataset = store.datasets.add(awkward_ratings(), '../"Café" <b>x</b>')
    return add_finished_run(store, dataset.id, name="=1+1")


@pytest.fixture
def open_page(page, server):
    def open_on(run_id, role="Full use"):
        page.context.clear_cookies()
        page.context.request.get(server.secret_link(role))
        visit(page, f"{server.url}/take_away?run={run_id}")

    return open_on


def set_length(page, length):
    page.get_by_role("combobox", name="Per user").click()
    page.get_by_role("option", name=length, exact=True).click()


def link(page, what):
    return page.get_by_role("link", name=f"Download the {what}")


def download(page, what):
    with page.expect_download() as started:
        link(page, what).click()
    return started.value


def test_report_picks_and_bundle(page, server, store, run_id, open_page):
    open_page(run_id)
    button(page, "Make the bundle").click()
    button(page, "Make the report").click()
    page.reload()
    report = download(page, "report")
    assert report.suggested_filename == "café-b-x-b-1-1-report.html"
    assert "Typically off by" in report.path().read_text("utf-8")

    set_length(page, "5")
    expect(page.get_by_text("About 600 rows")).to_be_visible()
    page.get_by_role("radio", name="Excel").click()
    settle(page)
    button(page, "Make the top picks").click()
    picks = pd.read_excel(download(page, "top picks").path(), engine="openpyxl")
    assert len(picks) == 600
    assert set(picks["title"]) == set(TITLES)

    assert "model.keras" in zipfile.ZipFile(download(page, "bundle").path()).namelist()
    if sys.platform == "linux":
        loaded = psutil.Process(server.process.pid).memory_maps()
        assert not [library for library in loaded if "tensorflow" in library.path]

    store.runs.annotate(run_id, "A new note, which the report that was made lacks")
    page.reload()
    expect(button(page, "Make the report")).to_be_visible()


def test_a_bad_list_and_then_a_good_one(page, store, run_id, open_page, tmp_path):
    (tmp_path / "bad.csv").write_text("items\n3\n4\n")
    (tmp_path / "good.csv").write_text("item;user\n3;007\n4;nobody\n")
    open_page(run_id)
    page.locator("input[type=file]").set_input_files(tmp_path / "bad.csv")
    expect(page.get_by_test_id("stAlertContentError")).to_be_visible()
    button(page, "Use another list").click()
    page.locator("input[type=file]").set_input_files(tmp_path / "good.csv")

    expect(page.get_by_text("Predicted 2 pairs. In 1 of them")).to_be_visible()
    page.reload()
    table = pd.read_csv(download(page, "predictions").path())
    expected = stored_model(store, run_id).predict(["007", "nobody"], [3, 4])
    assert table["predicted"].to_numpy() == pytest.approx(expected)


def test_a_long_export_shows_progress_and_stops(page, store, open_page):
    dataset = store.datasets.add(generated_ratings(100_000, users=40_000, items=300), "many users")
    open_page(add_finished_run(store, dataset.id, Config(method="sgd", k=2, epochs=1)))
    set_length(page, "100")
    expect(page.get_by_text("Excel can't open a CSV file this long")).to_be_visible()
    page.get_by_role("radio", name="Excel").click()
    expect(page.get_by_text("They will fill 4 sheets")).to_be_visible()
    button(page, "Make the top picks").click()
    expect(page.get_by_text(re.compile(r"[\d,]{6,} rows written"))).to_be_visible()
    button(page, "Stop").click()
    expect(button(page, "Make the top picks")).to_be_visible()


def test_a_viewer_can_neither_export_nor_fetch_an_export(page, server, run_id, open_page):
    open_page(run_id)
    button(page, "Make the top picks").click()
    address = server.url + link(page, "top picks").get_attribute("href")
    assert page.context.request.get(address).status == 200
    assert page.context.request.get(f"{server.url}/exports/0.csv/gone.csv").status == 404

    open_page(run_id, role="Viewers")
    expect(page.get_by_text("This link is for viewing")).to_be_visible()
    expect(page.get_by_text(re.compile("(Make|Download) the"))).to_have_count(0)
    assert page.context.request.get(address).status == 403
