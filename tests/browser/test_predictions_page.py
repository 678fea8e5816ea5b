import re
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

from mfcore import Config
from mfcore.data.ratings import Ratings
from mfcore.store.home import Store
from tests.browser.driver import Server, add_finished_run, button, choose, open_tab, settle, visit
from tests.samples import small_ratings

AWKWARD = "![x](http://127.0.0.1:9/x) <b>x</b> :red[x] $x$ :smile: www.x.org a@b.c -> *x* `x`"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    frame = small_ratings().frame
    everything = pd.DataFrame({"user": "fan", "item": frame.item.unique(), "rating": 4})
    frame = pd.concat([frame.replace({"user": {"2": AWKWARD}}), everything])
    ratings = Ratings.from_columns(frame.user, frame.item, frame.rating)
    titles = ["=1+1", "Misérables", *(f"Film {n}" for n in range(len(ratings.items) - 2))]
    table = pd.DataFrame({"title": titles, "year": 2000.0, "genres": "Drama"})
    store = Store(tmp_path_factory.mktemp("predictions") / "home")
    dataset = store.datasets.add(replace(ratings, item_table=table), AWKWARD)
    add_finished_run(store, dataset.id, Config(method="bayes"), name=AWKWARD)
    with Server(store.home) as server:
        yield f"{server.url}/predictions"


def downloaded(page):
    with page.expect_download() as download:
        page.get_by_role("tabpanel").get_by_role("button", name="Download as CSV").click()
    return pd.read_csv(download.value.path())


def test_held_out_ratings_stand_beside_their_predictions(page, url):
    visit(page, f"{url}?user=fan")
    open_tab(page, "Predicted and actual")

    table = downloaded(page)

    assert set(table.part) == {"validation", "test"}
    assert (table.actual == 4).all()
    assert ((table.low <= table.predicted) & (table.predicted <= table.high)).all()


def test_titles_can_be_searched_and_stay_inert_in_the_download(page, url):
    visit(page, url)
    open_tab(page, "Every item")
    page.get_by_label("Search titles").fill("=1")
    expect(page.get_by_text("1 item. Click")).to_be_visible()
    settle(page)

    assert downloaded(page).title.tolist() == ["'=1+1"]


def test_one_pair_is_shown_with_its_range(page, url):
    visit(page, f"{url}?user=fan")
    open_tab(page, "Look one up")
    page.get_by_label("Search titles").fill("MISERABLES")
    expect(page.get_by_role("combobox", name="Item")).to_have_value("Misérables")

    predicted, actual = (page.get_by_test_id("stMetricValue").nth(place) for place in (0, 1))
    expect(predicted).to_have_text(re.compile(r"\d\.\d, likely [\d.]+ to [\d.]+"))
    expect(actual).to_have_text("4")


def test_an_unknown_user_gets_popular_items_and_is_told_so(page, url):
    visit(page, url)
    choose(page, "User", "nobody")

    expect(page.get_by_text("There is no user nobody")).to_be_visible()
    open_tab(page, "Top picks")
    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("popular|most liked", re.I))


@pytest.mark.parametrize("way", ["key by key", "pasted"])
def test_an_id_that_begins_with_the_shown_one_is_taken_whole(page, url, way):
    visit(page, f"{url}?user=1")
    box = page.get_by_role("combobox", name="User")

    for user in ("11", "119", "9", "19"):
        box.click()
        if way == "pasted":
            box.fill(user)
        else:
            box.press_sequentially(user, delay=60)
        box.press("Enter")
        expect(page.get_by_text(f"User {user} rated")).to_be_visible()
        settle(page)


def test_users_are_listed_in_natural_order(page, url):
    visit(page, f"{url}?user=fan")
    page.get_by_role("combobox", name="User").click()
    page.keyboard.type("1")

    expect(page.get_by_role("option").nth(3)).to_be_visible()
    assert page.get_by_role("option").all_inner_texts()[1:4] == ["1", "10", "11"]


def test_a_blank_id_gets_a_sentence(page, url):
    visit(page, url)
    choose(page, "User", " ")

    expect(page.get_by_text("No user's id was given")).to_be_visible()


def test_a_download_is_named_after_its_user_and_run(page, url):
    visit(page, f"{url}?user=7")
    with page.expect_download() as download:
        button(page, "Download as CSV").click()

    assert re.fullmatch(
        r"user-7-x-http-[\w-]+-best-predicted\.csv", download.value.suggested_filename
    )


def test_a_user_who_has_rated_everything_is_told_so(page, url):
    visit(page, f"{url}?user=fan")

    expect(page.get_by_role("tabpanel")).to_contain_text(re.compile("rated every"))
    expect(button(page, "Download as CSV")).to_have_count(0)


def test_names_and_ids_are_shown_as_typed(page, url):
    visit(page, url)
    choose(page, "User", AWKWARD)
    expect(page.get_by_text("User ![x]")).to_be_visible()

    shown = page.get_by_test_id("stMain").inner_text().replace("\u2060", "")
    assert f"{AWKWARD} on {AWKWARD}" in shown
    assert f"User {AWKWARD} rated" in shown
