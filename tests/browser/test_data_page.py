"""The Data page. The tests share a server, and each brings files of its own."""

import csv
import gzip
import io
import random
import re

import pytest
from playwright.sync_api import expect

from mfcore import Config, Split
from mfcore.reading.movielens import MIRROR_VARIABLE
from mfcore.store.home import Store
from tests.browser.driver import Server, button, choose, open_tab, settle, visit, wait_until
from tests.browser.uploading import drop, upload
from tests.data.mirror import serving
from tests.reading.samples import as_text, as_workbook, as_zip, table
from tests.reading.test_exports import INPUTS
from tests.samples import small_ratings

ROWS = table(0, range(1, 13), range(101, 109), [1, 2, 3, 4, 5])
MARKUP = "![x](http:y) <b>x</b>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The data folder, and also what the stand-in for the MovieLens site serves."""
    return tmp_path_factory.mktemp("data")


@pytest.fixture(scope="module")
def server(tmp_path_factory, folder):
    home = tmp_path_factory.mktemp("served") / "home"
    with (
        serving(folder) as mirror,
        Server(home, env={"MF_STUDIO_DATA": str(folder), MIRROR_VARIABLE: mirror}) as running,
    ):
        yield running


@pytest.fixture
def store(server):
    return Store(server.home)


@pytest.fixture
def data_page(page, server):
    visit(page, f"{server.url}/data")
    return page


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else as_text(content).encode())
        return path

    return save


def metric(page, label):
    metrics = page.get_by_test_id("stMetric").filter(has=page.get_by_text(label, exact=True))
    return metrics.get_by_test_id("stMetricValue")


def shows(page, text):
    expect(page.get_by_test_id("stMain").get_by_text(text).first).to_be_visible()


def heading(page, name):
    return page.get_by_role("heading", name=name, exact=True)


def downloaded(page, name):
    with page.expect_download() as download:
        button(page, name).click()
    return download.value.path().read_bytes()


def test_ratings_then_titles_then_a_wrong_file(data_page, saved, store):
    page = data_page
    upload(page, saved("first.csv", [*ROWS, ("=1+1", 101, MARKUP, 0)]))
    expect(metric(page, "Ratings")).to_have_text(str(len(ROWS)))
    shows(page, "users in column 1, items in column 2, ratings in column 3")
    expect(page.get_by_test_id("stPlotlyChart")).to_have_count(3)
    shows(page, f"Skipped 1 row (line {len(ROWS) + 1})")
    assert not page.get_by_test_id("stMain").locator("li img, li b").count()

    button(page, "See the 1 row left out").click()
    rows = list(csv.DictReader(io.StringIO(downloaded(page, "Download as CSV").decode())))
    assert rows[0]["content"] == f"'=1+1, 101, {MARKUP}"
    page.keyboard.press("Escape")

    drop(page, saved("u.item", [(item, f"Film {item}") for item in range(101, 107)]))
    shows(page, "Matched 6 of the 8 items (75%)")
    open_tab(page, "Preview")
    shows(page, f"The first {len(ROWS)} of {len(ROWS)}.")
    preview = store.datasets.table(store.datasets.all()[0].id, "preview")
    assert set(preview.query("item == '101'")["title"]) == {"Film 101"}

    drop(page, saved("empty.csv", b""))
    shows(page, "This file is empty")
    expect(heading(page, "first.csv")).to_be_visible()


def test_a_question_and_its_answer_taken_back(data_page, saved):
    page, rows = data_page, [(*row[:2], (at % 3 == 0) * row[2]) for at, row in enumerate(ROWS)]
    drop(page, saved("zeros.csv", rows))
    shows(page, "Does 0 mean “not rated”?")
    button(page, "Yes, load it").click()
    expect(heading(page, "zeros.csv")).to_be_visible()
    expect(metric(page, "Ratings")).to_have_text(str(sum(row[2] > 0 for row in rows)))

    change_reading(page)
    page.get_by_role("textbox", name="Means “not rated”").fill("none")
    page.keyboard.press("Enter")
    shows(page, f"{len(rows)} ratings, from 0")
    button(page, "Yes, load it").click()
    expect(metric(page, "Ratings")).to_have_text(str(len(rows)))


def change_reading(page):
    button(page, "Change how it is read").click()
    page.get_by_text("More about this file").click()
    settle(page)


def test_an_export_is_confirmed_once_with_a_role_changed(data_page, saved):
    page, orders = data_page, (INPUTS / "orders-with-quarter.csv").read_bytes()
    drop(page, saved("january.csv", orders))
    shows(page, "11 customers bought 8 products 98 times")
    expect(page.get_by_role("combobox", name="Role of UNIT PRICE")).to_have_value("Ignore")

    choose(page, "Role of QTR", "What")
    shows(page, re.compile("11 customers bought [1-4] products?"))
    settle(page)
    choose(page, "Role of PRODUCT CODE", "What")
    shows(page, "11 customers bought 8 products 98 times")
    button(page, "Yes, load it").dblclick()
    expect(metric(page, "Events")).to_have_text("98")

    upload(page, saved("february.csv", orders))
    shows(page, "as you confirmed for an earlier file")


def test_a_sheet_is_picked_and_a_grid_swapped(data_page, saved):
    page = data_page
    grid = [["", "Sam", "Ann", "Sam"], ["The Matrix", 5, None, 1], ["Toy Story", 4, 2, 3]]
    upload(page, saved("book.xlsx", as_workbook({"Long": ROWS, "Wide": grid})))

    change_reading(page)
    choose(page, "Sheet", "Wide")
    shows(page, "3 users gave 2 items")
    page.get_by_text("Swap users and items").click()
    shows(page, "2 users gave 3 items")
    button(page, "Yes, load it").click()
    expect(metric(page, "Users")).to_have_text("2")


def test_renaming_and_deleting_with_the_runs_named(data_page, saved, store):
    page = data_page
    upload(page, saved("doomed.csv", ROWS))
    dataset = store.datasets.all()[0]
    store.runs.add(dataset.id, Config(method="sgd"), Split(), "My best run")
    button(page, "Rename").click()
    page.get_by_role("textbox", name="Name").fill(MARKUP)
    button(page, "Save the name").click()
    expect(page.get_by_role("heading", name="<b>x</b>")).to_be_visible()
    button(page, "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("My best run")
    button(page, "Delete it").click()
    expect(page.get_by_role("heading", name="<b>x</b>")).to_have_count(0)
    assert dataset.id not in [each.id for each in store.datasets.all()]


def test_deleting_asks_again_if_a_run_has_come_since(data_page, saved, store):
    page = data_page
    upload(page, saved("wanted.csv", ROWS))
    dataset = store.datasets.all()[0]
    button(page, "Delete").click()
    expect(page.get_by_role("dialog")).to_contain_text("It has no runs")
    store.runs.add(dataset.id, Config(method="sgd"), Split(), "From the other tab")

    button(page, "Delete it").click()

    expect(page.get_by_role("dialog")).to_contain_text("Nothing is deleted yet")
    expect(page.get_by_role("dialog")).to_contain_text("From the other tab")
    assert store.runs.all(dataset.id)
    button(page, "Delete it").click()
    wait_until(lambda: dataset not in store.datasets.all())


def test_of_two_data_sets_with_one_name_the_shown_one_is_renamed_and_deleted(page, server, store):
    older, newer = (store.datasets.add(small_ratings(users), "twin") for users in (20, 30))
    store.database.execute("UPDATE datasets SET name = 'twin' WHERE id = ?", newer.id)
    visit(page, f"{server.url}/data?data={newer.id}")
    page.get_by_role("combobox", name="Data set").click()
    page.get_by_role("option", name="twin", exact=True).click()
    expect(metric(page, "Users")).to_have_text("20")

    button(page, "Rename").click()
    page.get_by_role("textbox", name="Name").fill("elder")
    button(page, "Save the name").click()
    expect(heading(page, "elder")).to_be_visible()
    button(page, "Delete").click()
    button(page, "Delete it").click()

    wait_until(lambda: older.id not in [each.id for each in store.datasets.all()])
    assert store.datasets.get(newer.id).name == "twin"


@pytest.mark.parametrize("kind", ["xlsx", "zip"])
def test_a_good_file_loads_after_one_that_was_cut_short(data_page, saved, kind):
    whole = as_workbook({"A": ROWS}) if kind == "xlsx" else as_zip({"a.csv": b"1,2,3\n" * 99})
    drop(data_page, saved(f"cut.{kind}", whole[:-40]))
    shows(data_page, "damaged, cut short")

    upload(data_page, saved(f"after-{kind}.csv", ROWS))


def test_titles_that_hardly_match_are_asked_about_and_a_new_choice_keeps_the_old(data_page, saved):
    page, titles = data_page, as_text([(item, f"Film {item}") for item in range(101, 109)])
    upload(page, saved("films.zip", as_zip({"u.data": as_text(ROWS), "u.item": titles})))
    drop(page, saved("products.csv", [("id", "title"), (101, "Mug"), (102, "Teapot")]))
    shows(page, "describes only 2 of the 8 items")
    button(page, "Cancel").click()

    change_reading(page)
    page.get_by_role("spinbutton", name="Lowest rating").fill("0")
    page.keyboard.press("Enter")
    shows(page, "from 0 to 5")
    button(page, "Yes, load it").click()

    shows(page, "The scale runs from 0")
    shows(page, "Matched 8 of the 8 items")
    expect(heading(page, "films.zip")).to_be_visible()
    expect(page.get_by_test_id("stToast")).to_have_count(0)


def test_the_template_the_demo_and_the_way_back(data_page, saved):
    page = data_page
    upload(page, saved("template.csv", downloaded(page, "Get a template")))
    expect(metric(page, "Ratings")).to_have_text("6")
    button(page, "Generated films").click()
    expect(heading(page, "template.csv")).to_have_count(0)
    button(page, "Loaded earlier").click()
    page.get_by_role("dialog").get_by_role("button", name="template.csv").click()
    expect(heading(page, "template.csv")).to_be_visible()


def load_from_folder(page, name):
    button(page, "Data folder").click()
    choose(page, "File", name)
    button(page, "Load this file").click()


def test_a_file_from_the_folder_brings_its_test_file(data_page, folder):
    (folder / "u1.base").write_text(as_text(ROWS[10:]))
    (folder / "u1.test").write_text(as_text(ROWS[:10]))
    load_from_folder(data_page, "u1.base")
    shows(data_page, "Holds 10 ratings for testing")
    open_tab(data_page, "Titles, users and test file")
    button(data_page, "Stop using the test file").click()
    expect(metric(data_page, "Ratings")).to_have_text(str(len(ROWS) - 10))


def test_a_long_load_survives_a_refresh_and_can_be_stopped(data_page, folder, store):
    page, before = data_page, store.datasets.all()
    # Uneven rows take the slow path, so that a small file lasts for minutes.
    piece = gzip.compress(b"a,x,1\n# a remark\n" * 200_000)
    (folder / "long.csv.gz").write_bytes(piece * 200)
    load_from_folder(page, "long.csv.gz")
    shows(page, "Reading long.csv.gz")
    page.reload()
    button(page, "Stop").click()
    shows(page, "Loading was stopped")
    wait_until(lambda: not store.jobs.active())
    assert store.datasets.all() == before


def test_movielens_shows_its_terms_and_refuses_a_wrong_zip(data_page, folder):
    page = data_page
    (folder / "ml-100k.zip").write_bytes(random.Random(0).randbytes(1000))
    button(page, "MovieLens").click()
    expect(page.get_by_role("dialog")).to_contain_text("forbid commercial use")
    button(page, "Accept the terms and download").click()
    shows(page, "has the wrong checksum")
    shows(page, "upload the zip here")
