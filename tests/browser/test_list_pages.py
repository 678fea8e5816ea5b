"""Top picks, Try it yourself, Explore and Evaluate."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from mfcore.data.demo import generate_demo
from mfcore.data.feedback import Feedback
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Split
from mfcore.jobs.derived import Derived, Need
from mfcore.model.config import Config
from mfcore.present.verdict import headline
from mfcore.recommend.signals import liked_share
from mfcore.store.home import Store
from tests.browser.driver import (
    Server,
    add_finished_run,
    button,
    choose,
    go_to,
    new_page,
    nudge,
    open_tab,
    settle,
    visit,
)

AWKWARD = ["![x](http://127.0.0.1:9/x)", "<b>x</b>", "=1+1", "{c} $& {@[3]}"]
IS_ON_TOP = """(star) => {
    const { x, y, width, height } = star.getBoundingClientRect();
    return document.elementFromPoint(x + width / 2, y + height / 2) === star;
}"""


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The demo with titles, the most liked of them awkward; without; and as counts."""
    demo, store = generate_demo(), Store(tmp_path_factory.mktemp("lists") / "home")
    table = demo.item_table.copy()
    table.loc[np.argsort(-liked_share(demo))[: len(AWKWARD)], "title"] = AWKWARD
    for name, ratings in {
        "titled": replace(demo, item_table=table),
        "bare": replace(demo, item_table=None),
        "counts": replace(demo.take(demo.values >= 4), feedback=Feedback.COUNTS),
    }.items():
        add_finished_run(store, store.datasets.add(ratings, name, dataset_id=name).id)
    return store


@pytest.fixture(scope="module")
def url(store):
    with Server(store.home) as server:
        yield server.url


def model_of(store, dataset_id):
    return Derived(store).model(store.runs.all(dataset_id)[0])


def expect_list(page, picks):
    names = [f"Item {title}" if title.isdecimal() else title for title in picks["title"]]
    expect(page.locator(".st-key-picks strong")).to_have_text([as_typed(name) for name in names])


def as_typed(text, whole=True):
    """Escaping may put invisible joiners between the letters."""
    return re.compile("^" * whole + "\u2060?".join(map(re.escape, text)) + "$")


def on_map(page, text):
    return page.get_by_test_id("stEChartsChart").locator("svg").get_by_text(text, exact=True)


def give_stars(page, place, stars):
    page.get_by_test_id("stFeedback").nth(place).locator("button").nth(stars - 1).click()
    settle(page)


def search(page, text):
    page.get_by_label("Search titles").fill(text)
    page.get_by_label("Search titles").press("Enter")
    settle(page)


def test_top_picks_follow_the_filters_and_add_up(page, url, store):
    model = model_of(store, "titled")
    visit(page, f"{url}/predictions?data=titled&user=7")
    expect_list(page, model.recommend(7, order="rating"))
    open_tab(page, "Top picks")
    expect_list(page, picks := model.recommend(7))
    expect(page.get_by_text("Because of")).to_have_count(int(picks["because"].map(bool).sum()))

    choose(page, "Genres", "Horror")
    page.keyboard.press("Escape")
    expect_list(page, model.recommend(7, genres="Horror"))
    nudge(page, "Familiar or adventurous", 2)
    expect_list(page, model.recommend(7, genres="Horror", adventure=0.5))
    page.reload()
    expect_list(page, model.recommend(7, genres="Horror", adventure=0.5))

    page.get_by_text("Show how each prediction adds up").click()
    sums = page.get_by_text(re.compile(r"average .* taste .*= "))
    expect(sums).to_have_count(10)
    for text in sums.all_inner_texts():
        *terms, total = map(float, re.findall(r"-?\d\.\d\d", text.replace("− ", "-")))
        assert sum(terms) == pytest.approx(total)


def test_awkward_titles_show_as_typed_and_download_inert(page, url, store):
    picks = model_of(store, "titled").recommend("nobody")
    assert set(AWKWARD) <= set(picks["title"])
    visit(page, f"{url}/predictions?data=titled&user=nobody")
    open_tab(page, "Top picks")
    expect(page.get_by_text("so these are popular items")).to_be_visible()
    expect_list(page, picks)
    with page.expect_download() as download:
        button(page, "Download as CSV").click()
    saved = pd.read_csv(download.value.path(), dtype=str)
    assert saved["title"].tolist() == picks["title"].replace("=1+1", "'=1+1").tolist()

    go_to(page, "Explore")
    for title in AWKWARD:
        search(page, title)
        expect(page.locator("strong", has_text=as_typed(title))).to_be_visible()
        on_map(page, title).hover(force=True)
        expect(page.get_by_test_id("stEChartsChart").locator("b")).to_have_text(title)


def test_a_visitors_stars_change_their_own_list_at_once(browser, page, url, store):
    data = "titled"
    model = model_of(store, data)
    offered, rare = model.items_to_rate(9)["item"], model.recommend(7, 300).iloc[-1]
    visit(page, f"{url}/try_it?data={data}")
    expect_list(page, model.recommend({}))
    give_stars(page, 0, 5)
    give_stars(page, 1, 1)
    given = {offered[0]: 5, offered[1]: 1}
    expect_list(page, model.recommend(given))
    expect(page.get_by_text("Because of").first).to_contain_text("5★")

    button(page, "Other titles").click()
    expect(page.get_by_role("heading", name="Also rated")).to_be_visible()
    settle(page)
    give_stars(page, 0, 4)
    search(page, rare["title"])
    expect(page.locator('[class*="st-key-row-stars"]').first).to_contain_text(rare["title"])
    give_stars(page, 0, 5)
    given |= {offered[8]: 4, rare["item"]: 5}
    expect_list(page, model.recommend(given))

    other = new_page(browser)
    visit(other, f"{url}/try_it?data={data}")
    expect_list(other, model.recommend({}))
    other.context.close()

    go_to(page, "Predictions")
    go_to(page, "Try it yourself")
    expect_list(page, model.recommend(given))
    page.reload()
    expect_list(page, model.recommend(given))
    button(page, "Start over").click()
    expect_list(page, model.recommend({}))


@pytest.mark.parametrize("data", ["titled", "bare"])
def test_a_click_on_the_map_shows_similar_items(page, url, store, data):
    model = model_of(store, data)
    visit(page, f"{url}/explore?data={data}&user=7")
    expect(on_map(page, "Nearby items appeal to the same people")).to_be_visible()
    expect(on_map(page, "Drama").first).to_have_count(int(data == "titled"))
    page.get_by_text("Mark a user's likes and picks").click()
    expect(on_map(page, "Their top picks")).to_be_visible()
    settle(page)
    stars = page.locator('path[fill="#ff3d6e"]')
    expect(stars).to_have_count(10 + 1)  # and one in the legend

    # Stars may overlap or lie under a title, so take one that lies in the open.
    picks, tip = model.recommend(7), page.get_by_test_id("stEChartsChart").locator("b")
    star = next(star for star in stars.all()[:10] if star.evaluate(IS_ON_TOP))
    star.hover()
    expect(tip).to_be_visible()
    title = tip.inner_text().removeprefix("Item ")
    page.mouse.down()  # under the pointer it has another colour, so `star` now finds the next
    page.mouse.up()
    expect(page.get_by_text("Most like")).to_contain_text(as_typed(title, whole=False))
    nearest = model.similar(picks.set_index("title")["item"][title])["title"][0]
    expect(page.locator("td").first).to_contain_text(as_typed(nearest, whole=False))

    search(page, "no such title")
    expect(page.get_by_text("No title has all of those words")).to_be_visible()
    open_tab(page, "Taste dimensions")
    expect(page.get_by_text("of the differences in taste")).to_have_count(4)
    open_tab(page, "Groups of users")
    expect(page.get_by_text("% of users: about")).to_have_count(6)


def test_each_title_on_the_map_leads_to_its_own_item(page, url):
    visit(page, f"{url}/explore?data=bare")
    labels = page.get_by_test_id("stEChartsChart").locator("svg text", has_text=re.compile("^Item"))
    # A click reorders the labels, so the same place stands for ever other items.
    for place in (3, 3, 5, 1, 1):
        title = labels.nth(place).text_content()
        labels.nth(place).click()
        expect(page.get_by_text("Most like")).to_have_text(f"Most like {title}")
        expect(labels.first).to_have_text(title)


def test_the_presenters_filters_do_not_narrow_a_visitors_list(page, url, store):
    model = model_of(store, "titled")
    visit(page, f"{url}/predictions?data=titled&user=7")
    choose(page, "Genres", "Horror")
    page.keyboard.press("Escape")
    expect_list(page, model.recommend(7, genres="Horror", order="rating"))

    go_to(page, "Try it yourself")

    expect_list(page, model.recommend({}))


def test_the_report_card_agrees_with_the_run(page, url, store):
    data = "bare"
    scores = store.runs.all(data)[0].scores
    visit(page, f"{url}/evaluate?data={data}")
    expect(page.get_by_text("returning users liked something from their list")).to_be_visible()
    open_tab(page, "Predicted ratings")
    expect(page.get_by_text("The lead over biases alone is too large")).to_be_visible()
    for score in (
        scores.model["rmse"],
        scores.model["mae"],
        scores.baselines["biases"]["rmse"],
        scores.baselines["average"]["rmse"],
    ):
        expect(page.locator(".textpoint", has_text=f"{score:.3f}").first).to_be_visible()
    expect(page.get_by_text("Ranges meant to hold 80%")).to_be_visible()
    open_tab(page, "Top-ten lists")
    expect(page.get_by_role("columnheader", name="Most popular")).to_be_visible()
    expect(page.locator("tr", has_text="This run's prediction")).to_contain_text(
        re.compile(r"0\.\d{3}")
    )
    open_tab(page, "Where it goes wrong")
    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    expect(page.get_by_test_id("stDataFrame")).to_be_visible()


def test_counts_go_through_every_page_without_stars_or_rmse(page, url, store):
    model, scores = model_of(store, "counts"), store.runs.all("counts")[0].scores
    visit(page, f"{url}/?data=counts&user=7")
    expect(page.get_by_text(headline(scores, None))).to_be_visible()
    go_to(page, "Predictions")
    expect_list(page, model.recommend(7))
    expect(page.get_by_test_id("stMain")).not_to_contain_text("★")
    go_to(page, "Try it yourself")
    page.get_by_test_id("stCheckbox").first.locator("label").click()
    expect_list(page, model.recommend({model.items_to_rate()["item"][0]: 1}))
    go_to(page, "Explore")
    expect(page.get_by_text("Most like")).to_be_visible()
    go_to(page, "Evaluate")
    open_tab(page, "Top-ten lists")
    expect(page.locator("tbody tr", has_text="nDCG@10")).to_contain_text(
        f"{scores.baselines['popular']['ndcg']:.3f}"
    )
    expect(page.get_by_test_id("stMain")).not_to_contain_text("RMSE")


def test_a_large_catalogue_is_evaluated_by_a_worker(page, url, store):
    items = np.arange(50_000) % 25_000
    ratings = Ratings.from_columns(np.arange(50_000) // 100, items, 1 + items % 5)
    dataset = store.datasets.add(ratings, "wide")
    run = store.runs.get(add_finished_run(store, dataset.id, Config(method="sgd", k=2)))
    page.goto(f"{url}/evaluate?run={run.id}")
    expect(page.get_by_text("Measured on the test part: 5,000 ratings")).to_be_visible()
    assert Derived(store).file(run, Need.CARD).exists()


def test_a_run_with_nothing_held_out_says_so(page, url, store):
    dataset = store.datasets.add(generate_demo().take(slice(5_000)), "whole")
    run_id = add_finished_run(store, dataset.id, split=Split(validation=0, test=0))
    visit(page, f"{url}/evaluate?run={run_id}")
    open_tab(page, "Predicted ratings")
    expect(page.get_by_text("none are left to test it on")).to_be_visible()


def test_a_run_deleted_in_another_tab_leaves_a_message(page, url, store):
    dataset = store.datasets.add(generate_demo().take(slice(5_000)), "doomed")
    run_id = add_finished_run(store, dataset.id)
    visit(page, f"{url}/try_it?run={run_id}")
    store.runs.remove(run_id)
    give_stars(page, 0, 5)
    expect(page.get_by_text("There is no model for this data yet")).to_be_visible()
