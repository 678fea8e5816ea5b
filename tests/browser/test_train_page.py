import re

import pytest
from playwright.sync_api import expect

from mfcore import Config
from tests.browser.driver import (
    add_finished_run,
    button,
    choose,
    drawn_epochs,
    go_to,
    nudge,
    settle,
    slider,
    visit,
    wait_until,
)
from tests.samples import small_ratings

ENDLESS = "method=sgd&k=1024&epochs=100000"


def test_the_first_result_is_one_click_away(page, serve):
    visit(page, serve(env={"MF_STUDIO_WARM_UP": "1"}).url)

    button(page, "Train").click()

    expect(page.get_by_text("A good fit")).to_be_visible()
    expect(page.get_by_text(re.compile(r"Best epoch \(\d+\)"))).to_be_visible()
    page.get_by_text("Model summary").click()
    expect(page.get_by_role("row", name="user_factors")).to_contain_text("32,000")


def test_settings_survive_a_page_switch_and_a_refresh_there(page, server):
    visit(page, server.url)
    nudge(page, "K (hidden tastes)", -1)
    page.get_by_text("Advanced").click()
    choose(page, "Optimizer", "Adamax")
    expect(page).to_have_url(re.compile("adamax"))

    go_to(page, "Data")
    page.reload()
    go_to(page, "Train")

    expect(slider(page, "K (hidden tastes)")).to_contain_text("24")
    page.get_by_text("Advanced").click()
    expect(page.get_by_role("combobox", name="Optimizer")).to_have_value("Adamax")


def test_nonsense_in_the_address_gives_the_defaults(page, server):
    nonsense = "k=-1&epochs=NaN&method=[1]&recipe=plain&split=file&test=2&run=x&data=..&seed={}"
    visit(page, f"{server.url}/?{nonsense}")

    expect(slider(page, "K (hidden tastes)")).to_contain_text("32")
    expect(page.get_by_role("radio", name="Keras")).to_be_checked()
    expect(page.get_by_test_id("stAlert")).to_have_count(0)


def test_instant_previews_follow_the_slider_and_are_stored_only_on_request(page, server, store):
    visit(page, f"{server.url}/?epochs=10&method=sgd")
    wait_until(lambda: drawn_epochs(page) == 10)

    nudge(page, "Epochs", 1)

    wait_until(lambda: drawn_epochs(page) == 12)
    expect(page.get_by_text("Previous settings")).to_be_visible()
    expect(page.get_by_text("test ratings")).to_have_count(0)
    assert store.runs.all() == []

    button(page, "Keep this run").click()

    expect(page.get_by_text("test ratings")).to_be_visible()
    assert [run.config for run in store.runs.all()] == [Config(method="sgd", epochs=12)]


@pytest.mark.parametrize(
    ("preset", "explanation"),
    [("Textbook Keras", "whole of each table"), ("Plain factorization", "Typically off by")],
)
def test_a_preset_moves_the_sliders_and_trains(page, server, store, preset, explanation):
    store.datasets.add(small_ratings(), "Films")
    visit(page, server.url)
    button(page, "Presets").click()
    page.get_by_role("menuitem", name=preset).click()
    expect(slider(page, "K (hidden tastes)")).not_to_contain_text("32")
    settle(page)

    button(page, "Train").click()

    expect(page.get_by_role("button", name="Continue for")).to_be_visible()
    expect(page.get_by_text(explanation)).to_be_visible()
    assert store.runs.all()[0].config.recipe == preset.split()[0].lower()


def test_a_diverged_run_gets_advice_and_no_predictions(page, server):
    visit(page, f"{server.url}/?method=sgd&learning_rate=10")
    button(page, "Train").click()
    expect(page.get_by_text("Run 1 ·").last).to_be_visible()
    expect(page.get_by_text("Lower Learning rate")).to_be_visible()

    go_to(page, "Predictions")

    expect(page.get_by_text("Run 1 diverged, so it has no model")).to_be_visible()


def test_a_double_click_and_a_second_tab_share_one_run(page, server, store):
    url = f"{server.url}/?{ENDLESS}"
    visit(page, url)
    button(page, "Train").dblclick()
    wait_until(lambda: drawn_epochs(page))
    second = page.context.new_page()
    second.goto(url)
    button(second, "Train").click()
    wait_until(lambda: drawn_epochs(second))

    button(second, "Stop").click()

    expect(page.get_by_text("Stopped.")).to_be_visible()
    assert len(store.runs.all()) == 1


def test_a_run_outlives_a_switch_of_data_and_a_closed_tab(page, server, store):
    store.datasets.add(small_ratings(), "Other")
    store.datasets.add(small_ratings(600, 200), "Busy")
    tab = page.context.new_page()
    visit(tab, f"{server.url}/?{ENDLESS}")
    button(tab, "Train").click()
    wait_until(lambda: drawn_epochs(tab))

    choose(tab, "Data set", "Other")
    expect(tab.get_by_text("Press Train")).to_be_visible()
    tab.close()
    page.goto(server.url)

    button(page, "Stop").click()
    expect(page.get_by_text("Stopped. What it learned")).to_be_visible()
    assert store.datasets.get(store.runs.all()[0].dataset_id).name == "Busy"


def test_a_queued_run_shows_its_place(page, server):
    first = page.context.new_page()
    visit(first, f"{server.url}/?{ENDLESS}")
    button(first, "Train").click()
    wait_until(lambda: drawn_epochs(first))
    page.goto(f"{server.url}/?{ENDLESS}&seed=1")

    button(page, "Train").click()

    expect(page.get_by_text("Waiting in the queue, behind 1 other job")).to_be_visible()


def test_a_run_deleted_elsewhere_gives_way_to_another(page, server, store):
    dataset = store.datasets.add(small_ratings(), "Films")
    add_finished_run(store, dataset.id, name="Older")
    shown = add_finished_run(store, dataset.id, name="Newer")
    visit(page, f"{server.url}/predictions")
    expect(page.get_by_text("Newer on Films")).to_be_visible()

    store.runs.remove(shown)
    choose(page, "User", "7")

    expect(page.get_by_text("That run has been deleted.")).to_be_visible()
    expect(page.get_by_text("Older on Films")).to_be_visible()
    expect(page.get_by_text("User 7 rated")).to_be_visible()


def test_compare_methods_trains_each_once_and_says_which_is_best(page, server, store):
    store.datasets.add(small_ratings(300, 100), "Films")
    visit(page, f"{server.url}/?validation=0.2")

    button(page, "Compare methods").dblclick()

    verdict = "(Keras|Instant|Most accurate) is (ahead|the best).*(noise|real)"
    expect(page.get_by_text(re.compile(verdict))).to_be_visible()
    runs = store.runs.all()
    assert sorted(run.config.method for run in runs) == ["bayes", "keras", "sgd"]
    assert {run.split.validation for run in runs} == {0.2}


def test_the_first_screen_says_what_it_is_for_and_leads_on(page, server):
    visit(page, server.url)

    for part in (
        page.get_by_text("will like next, from Generated films"),
        slider(page, "Regularization"),
        button(page, "Train"),
    ):
        expect(part).to_be_in_viewport(ratio=1)
    button(page, "Try the generated shop").click()
    expect(page.get_by_text("will choose next, from Generated shop")).to_be_visible()
    page.get_by_role("link", name="Next: ").click()
    expect(page.locator("h1")).to_have_text("Predictions")


def test_recommended_keeps_the_method_and_the_loss_stands_beside_the_curves(page, server):
    visit(page, f"{server.url}/?method=sgd&k=4")
    page.get_by_role("button", name="Presets").click()
    page.get_by_role("menuitem", name="Recommended").click()
    expect(page.get_by_text("Preview · Instant, K 32")).to_be_visible()

    page.get_by_text("Training loss").click()

    expect(page.locator(".js-plotly-plot")).to_have_count(2)
    losses = page.locator(".js-plotly-plot").last.evaluate("plot => plot.data[0].y")
    assert len(losses) == 25
    assert 0 < losses[-1] < losses[0]
