import re
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from mfcore.data.feedback import Feedback
from mfcore.data.splits import Split
from mfcore.model.config import Config
from mfcore.store.home import Store
from mfcore.tuning.plans import Plan
from mfcore.tuning.trials import best_trial
from tests.browser.cells import cell_texts, click_cell
from tests.browser.driver import (
    Server,
    button,
    choose,
    go_to,
    new_page,
    nudge,
    settle,
    slider,
    visit,
    wait_until,
)
from tests.samples import small_ratings


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("tune") / "home")


@pytest.fixture(scope="module")
def server(store):
    with Server(store.home, "--share", "127.0.0.1") as server:
        yield server


@pytest.fixture
def open_tune(page, server, store):
    def open_on(ratings, view="Find good settings", settings="method=sgd"):
        dataset = store.datasets.add(ratings, "small")
        page.goto(server.secret_link("Full use"))
        visit(page, f"{server.url}/tune?data={dataset.id}&{settings}")
        page.get_by_role("tab", name=view).click()
        settle(page)
        return dataset

    return open_on


def test_a_search_is_refreshed_stopped_and_resumed_and_its_winner_trained(page, store, open_tune):
    dataset = open_tune(small_ratings(600, 200), settings="method=sgd&k=1")
    nudge(page, "Time budget", 2)
    button(page, "Find good settings").click()
    expect(page.get_by_text("better than")).to_be_visible()
    (search,) = store.searches.all(dataset.id)

    page.reload()
    button(page, "Stop").click()
    expect(page.get_by_text("What was tried is kept")).to_be_visible()
    count = len(store.searches.trials(search.id))
    button(page, "Resume").click()
    wait_until(lambda: len(store.searches.trials(search.id)) > count + 10)
    button(page, "Stop").click()
    expect(button(page, "Resume")).to_be_visible()
    expect(page.get_by_text("mattered most")).to_be_visible()

    best = best_trial(store.searches.trials(search.id))
    button(page, "Train with the winner").click()
    expect(page.get_by_text("test ratings it is")).to_be_visible()
    (run,) = store.runs.all(dataset.id)
    assert (run.config, run.best_epoch.loss) == (best.config(search.plan), best.loss)
    expect(slider(page, "K (hidden tastes)")).to_contain_text(str(best.settings["k"]))
    expect(slider(page, "Regularization")).to_contain_text(f"{best.settings['regularization']:g}")


def test_a_click_on_the_map_moves_the_sliders_and_a_viewer_can_only_look(
    page, browser, server, store, open_tune
):
    dataset = open_tune(small_ratings(), "Heat map")
    button(page, "Draw the map").click()
    expect(button(page, "Use the best")).to_be_visible()
    wait_until(lambda: sum("." in text for text in cell_texts(page)) == 64)
    for region in ("Underfit", "A good fit"):
        assert sum(region in text for text in cell_texts(page)) == 1
    address, grid = page.url, store.searches.all(dataset.id)[0].plan.grid

    click_cell(page, 8 * 2 + 3)
    k, regularization = grid["k"][3], grid["regularization"][2]
    expect(page.get_by_text("Sliders moved to")).to_contain_text(
        f"K {k}, regularization {regularization:g}"
    )
    go_to(page, "Train")
    expect(slider(page, "Regularization")).to_contain_text(f"{regularization:g}")
    assert f"k={k}" in page.url
    nudge(page, "K (hidden tastes)", 1)
    go_to(page, "Tune")
    page.get_by_role("tab", name="Heat map").click()
    expect(page.get_by_text("Or click any cell")).to_be_visible()
    expect(page.get_by_text("Sliders moved to")).to_have_count(0)

    viewer = new_page(browser)
    viewer.goto(server.secret_link("Viewers"))
    visit(viewer, address)
    wait_until(lambda: len(cell_texts(viewer)) == 64)
    expect(button(viewer, "Draw the map")).to_be_disabled()
    button(viewer, "Use the best").click()
    expect(viewer.get_by_text("Sliders moved to")).to_be_visible()
    expect(button(viewer, "Train with these")).to_have_count(0)
    viewer.context.close()


def test_a_cross_validated_sweep_of_counts_and_the_way_back_to_it(page, open_tune):
    open_tune(replace(small_ratings(), feedback=Feedback.COUNTS), "What does this slider do?")
    choose(page, "Cross-validation", "3 folds")
    settle(page)
    button(page, "Try its whole range").click()
    of_k = page.get_by_text(re.compile(r"Best at K \d+: validation nDCG@10 0\.\d+ ± "))
    expect(button(page, "Use the best")).to_be_visible()
    expect(of_k).to_be_visible()

    choose(page, "Slider", "Regularization")
    expect(page.get_by_text("The rest will stay at K")).to_be_visible()
    button(page, "Try its whole range").click()
    expect(page.get_by_text(re.compile("regularization · Scored on 3-fold"))).to_be_visible()
    choose(page, "Show", "(ALS), K")
    expect(of_k).to_be_visible()


def test_use_the_best_keeps_a_random_split_on_data_with_a_test_file(page, store, open_tune):
    ratings = small_ratings()
    ratings = replace(ratings, in_test_file=np.arange(len(ratings)) % 5 == 0)
    dataset = open_tune(ratings, "What does this slider do?", "method=sgd&split=random")
    button(page, "Try its whole range").click()
    button(page, "Use the best").click()
    expect(page.get_by_text("Sliders moved to")).to_be_visible()

    go_to(page, "Train")
    button(page, "Train").click()
    expect(page.get_by_text("test ratings it is")).to_be_visible()

    (run,), (search,) = store.runs.all(dataset.id), store.searches.all(dataset.id)
    assert run.split.by == "random"
    assert run.best_epoch.loss == best_trial(store.searches.trials(search.id)).loss


def test_a_search_can_be_named_and_deleted(page, server, store):
    dataset = store.datasets.add(small_ratings(), "small")
    doomed = store.searches.add(dataset.id, Plan(Config(method="sgd"), Split()))
    kept = store.searches.add(dataset.id, Plan(Config(method="sgd", k=2), Split()))
    page.context.request.get(server.secret_link("Full use"))
    visit(page, f"{server.url}/tune?data={dataset.id}")

    button(page, "Name or delete this search").click()
    page.get_by_role("textbox", name="Name").fill("Two *tastes*")
    button(page, "Save").click()
    expect(page.get_by_role("combobox", name="Show")).to_have_value("Two *tastes*: Instant")
    choose(page, "Show", f"Search {doomed}:")
    settle(page)
    button(page, "Name or delete this search").click()
    button(page, "Delete for good").click()

    expect(page.get_by_role("combobox", name="Show")).to_have_count(0)
    assert [(each.id, each.name) for each in store.searches.all(dataset.id)] == [
        (kept, "Two *tastes*")
    ]
