import re
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from playwright.sync_api import expect

from mfcore import Config, Split
from mfcore.data.feedback import Feedback
from mfcore.store.home import Store
from tests.browser.driver import (
    Server,
    add_finished_run,
    button,
    choose,
    new_page,
    settle,
    visit,
    wait_until,
)
from tests.browser.tables import tick_row
from tests.export.samples import TITLES, awkward_ratings, stored_model
from tests.samples import small_ratings

GOOD = Config(method="sgd", k=4, epochs=60, learning_rate=0.05)
POOR = replace(GOOD, epochs=1, k=1)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("runs") / "home")


@pytest.fixture(scope="module")
def server(store):
    with Server(store.home, "--share", "127.0.0.1") as server:
        yield server


@pytest.fixture
def data(store):
    for dataset in store.datasets.all():
        store.datasets.remove(dataset.id)
    return store.datasets.add(awkward_ratings(), "awkward").id


@pytest.fixture
def open_runs(page, server):
    def open_with(*ticked, role="Full use"):
        page.context.request.get(server.secret_link(role))
        visit(page, f"{server.url}/runs?ticked={'.'.join(map(str, ticked))}")

    return open_with


def test_ticked_runs_are_compared_and_a_link_reopens_them(page, browser, store, data, open_runs):
    add_finished_run(store, data, GOOD, name=TITLES[0])
    add_finished_run(store, data, POOR, name=TITLES[1])
    open_runs()
    tick_row(page, 0)
    tick_row(page, 1)

    expect(page.get_by_text(re.compile(r"is ahead of <b>x</b> by .* is real"))).to_be_visible()
    expect(page.locator(".legendtext")).to_have_text(TITLES[:2])
    page.get_by_role("tab", name="Settings").click()
    expect(page.get_by_test_id("stTable").get_by_role("row")).to_have_count(3)
    expect(page.get_by_role("row", name="Epochs 60 1")).to_be_visible()
    page.get_by_role("tab", name="One user's lists").click()
    choose(page, "User", "NA")
    expect(page).to_have_url(re.compile("user=NA"))
    lists = [stored_model(store, run.id).recommend("NA") for run in store.runs.all()]
    shared = len(set(lists[0]["item"]) & set(lists[1]["item"]))
    expect(page.get_by_text(f"{shared} of the 10 picks are on every list")).to_be_visible()
    expect(page.get_by_test_id("stTable").locator("img, a, b")).to_have_count(0)

    other = new_page(browser, storage_state=page.context.storage_state())
    visit(other, page.url)
    expect(other.get_by_text("Comparing 2 runs")).to_be_visible()
    expect(other.get_by_text(f"{shared} of the 10 picks are on every list")).to_be_visible()
    other.context.close()


def test_runs_on_other_splits_or_data_are_not_ranked(page, store, data, open_runs):
    first = add_finished_run(store, data, GOOD)
    resplit = add_finished_run(store, data, GOOD, Split(seed=1))
    elsewhere = add_finished_run(store, store.datasets.add(small_ratings(seed=1), "awkward").id)
    for other, reason in ((resplit, "different splits"), (elsewhere, "different data")):
        open_runs(first, other)
        expect(
            page.get_by_text(f"can't be ranked, because they were made on {reason}")
        ).to_be_visible()
        expect(page.get_by_text(re.compile("is ahead|best validation"))).to_have_count(0)


def test_runs_that_hold_out_the_same_ratings_are_ranked(page, store, open_runs):
    ratings = small_ratings()
    ratings = replace(ratings, in_test_file=np.arange(len(ratings)) % 3 == 0)
    data = store.datasets.add(ratings, "with a test file").id
    splits = Split("file", seed=1), Split("file", test=0.3, seed=2)

    open_runs(*map(partial(add_finished_run, store, data), (GOOD, POOR), splits, strict=True))

    expect(page.get_by_text("The difference is real")).to_be_visible()
    expect(page.get_by_role("radio", name="Test part")).to_be_checked()


def test_a_tick_stays_with_its_run_when_the_list_changes(page, store, data, open_runs):
    first, second, third = (add_finished_run(store, data, POOR) for _ in range(3))
    open_runs(first, second)
    store.runs.remove(third)
    add_finished_run(store, data, POOR)
    fifth = add_finished_run(store, data, POOR)

    choose(page, "Run", f"Run {first}")
    expect(page.get_by_text("4 runs.")).to_be_visible()
    settle(page)
    tick_row(page, 0)

    expect(page).to_have_url(re.compile(rf"ticked={first}\.{second}\.{fifth}\b"))


def test_large_counts_are_compared_by_a_worker(page, store, data, open_runs):
    counts = store.datasets.add(
        replace(small_ratings(1_000, 400), feedback=Feedback.COUNTS), "plays"
    ).id
    open_runs(
        *(
            add_finished_run(store, counts, Config(method="als", epochs=1, seed=seed))
            for seed in (1, 2)
        )
    )
    expect(page.get_by_text("nDCG@10 behind the best")).to_be_visible()
    assert store.database.execute("SELECT 1 FROM jobs WHERE task LIKE '%derive'")


def test_name_annotate_and_delete_while_other_runs_come(page, store, data, open_runs):
    kept, doomed = (add_finished_run(store, data, POOR) for _ in range(2))
    open_runs()
    later = add_finished_run(store, data, POOR)  # shifts the rows under the table on screen
    tick_row(page, 0)
    expect(page.get_by_role("heading", name=f"Run {doomed}")).to_be_visible()

    button(page, "Name and note").click()
    page.get_by_role("textbox", name="Name").fill(TITLES[1])
    page.get_by_role("textbox", name="Note").fill(TITLES[0])
    button(page, "Save").click()
    expect(page.get_by_role("heading", name=TITLES[1])).to_be_visible()
    expect(page.get_by_test_id("stText")).to_have_text(TITLES[0])
    assert (store.runs.get(doomed).name, store.runs.get(doomed).note) == (TITLES[1], TITLES[0])

    button(page, "Delete").click()
    expect(page.get_by_text(f"{TITLES[1]} will be deleted")).to_be_visible()
    button(page, "Yes, delete").click()
    expect(page.get_by_text("2 runs.")).to_be_visible()
    assert [run.id for run in store.runs.all()] == [later, kept]

    open_runs(kept, later)
    button(page, "Delete 2 runs").click()
    button(page, "Yes, delete").click()
    expect(page.get_by_text("There are no runs yet")).to_be_visible()


def test_the_final_model_learns_from_all_ratings_and_has_no_score(page, store, data, open_runs):
    overfit = Config(method="sgd", k=64, epochs=80, regularization=0.0, learning_rate=0.08)
    source = store.runs.get(add_finished_run(store, data, overfit))
    assert source.best_epoch.number < 80
    open_runs()
    button(page, "Retrain on everything").click()

    expect(page.get_by_text("Trained on all the ratings, so it has no test score")).to_be_visible()
    expect(page.get_by_role("heading", name=f"Final model from {source.label}")).to_be_visible()
    settle(page)
    expect(button(page, "Retrain on everything")).to_have_count(0)
    final = store.runs.all()[0]
    assert final.config == replace(overfit, epochs=source.best_epoch.number)
    assert len(stored_model(store, final.id).ratings) == store.datasets.get(data).rating_count

    wait_until(lambda: not store.jobs.active())
    open_runs(source.id, final.id)
    expect(page.get_by_text(re.compile("can't be ranked.* has no test score"))).to_be_visible()


def test_a_viewer_compares_but_changes_nothing(page, store, data, open_runs):
    runs = [add_finished_run(store, data, config) for config in (GOOD, POOR)]
    for ticked, sign in ((runs[:1], "Typically off by"), (runs, "The difference is real")):
        open_runs(*ticked, role="Viewers")
        expect(page.get_by_text(sign)).to_be_visible()
        changes = re.compile("Delete|Name and note|Retrain")
        expect(page.get_by_role("button", name=changes)).to_have_count(0)
