"""The Train page says what is so, whatever an impatient visitor does. The tests share a server."""

import re

import pytest
from playwright.sync_api import expect

from mfcore import Config, Split
from tests.browser.driver import (
    add_finished_run,
    button,
    choose,
    drawn_epochs,
    go_to,
    nudge,
    settle,
    slider,
    slow_down,
    visit,
    wait_until,
)
from tests.samples import ALL_RATINGS, small_ratings

K = "K (hidden tastes)"


@pytest.fixture
def data(server, store):
    return store.datasets.add(small_ratings(600, 200), "Films").id


@pytest.fixture
def open_train(page, server, data):
    return lambda query="": visit(page, f"{server.url}/?data={data}&{query}")


def shown(page, text):
    return page.get_by_test_id("stMain").get_by_text(text)


@pytest.mark.parametrize("name", ["Train", "Keep this run"])
def test_a_double_click_in_a_slow_browser_ends_on_the_one_new_run(
    page, open_train, store, data, name
):
    add_finished_run(store, data, name="Older")
    open_train("method=sgd")
    nudge(page, K, -1)
    expect(shown(page, "Preview · Instant, K 24")).to_be_visible()
    slow_down(page)

    button(page, name).dblclick(delay=150)

    expect(page.get_by_role("button", name="Continue for")).to_be_visible()
    settle(page)
    newest, _ = store.runs.all(data)
    expect(shown(page, f"{newest.label} · Instant, K 24")).to_be_visible()
    expect(page.get_by_role("combobox", name="Run")).to_have_value(re.compile(newest.label))


def test_a_value_that_the_browser_has_not_drawn_yet_is_not_undone(page, server, store, data):
    add_finished_run(store, data, name="Older")
    held = []

    def relay(socket):
        behind = socket.connect_to_server()
        behind.on_message(lambda message: held.append(message) if held else socket.send(message))
        relay.send = socket.send

    page.route_web_socket(re.compile("stream"), relay)
    visit(page, f"{server.url}/?data={data}&method=sgd&k=24")
    held.append(None)  # from here on, the browser hears nothing
    button(page, "Train").click()
    wait_until(lambda: page.wait_for_timeout(50) or store.runs.all(data)[0].name != "Older")
    page.wait_for_timeout(500)
    page.get_by_text("Advanced").click()
    page.wait_for_timeout(500)
    messages = held[1:]
    held.clear()
    for message in messages:
        relay.send(message)

    expect(page.get_by_role("button", name="Continue for")).to_be_visible()
    expect(shown(page, f"{store.runs.all(data)[0].label} · Instant, K 24")).to_be_visible()


def test_another_method_leaves_the_sliders_and_says_what_it_sets_back(page, open_train):
    open_train("k=8&epochs=5&regularization=0.2&learning_rate=0.5")

    page.get_by_role("radio", name="Instant").click()

    expect(shown(page, "Preview · Instant, K 8, 5 epochs, regularization 0.2")).to_be_visible()
    expect(page.get_by_text("Set back: Learning rate")).to_be_visible()


def test_a_slider_shows_its_value_even_if_the_page_is_drawn_twice_at_once(page, server, data):
    slow_down(page)
    page.goto(f"{server.url}/?data={data}&k=48")
    page.get_by_text("Advanced").click()
    settle(page)

    for label, value in ((K, "48"), ("Epochs", "20"), ("Regularization", "0.05")):
        expect(slider(page, label).get_by_test_id("stSliderThumbValue")).to_have_text(value)


def test_previews_outlast_a_reload_and_say_when_they_stop(page, open_train, store, data):
    add_finished_run(store, data, name="Older")
    open_train("method=sgd&k=256&epochs=100")
    expect(shown(page, "Older · Instant, K 32")).to_be_visible()
    expect(shown(page, "Not the sliders' settings").first).to_be_visible()

    nudge(page, "Epochs", -1)
    wait_until(lambda: drawn_epochs(page) == 80)
    page.reload()
    expect(shown(page, "Preview · Instant, K 256, 80 epochs")).to_be_visible()

    nudge(page, "Epochs", 5)
    expect(shown(page, "takes too long to follow the sliders")).to_be_visible()
    expect(shown(page, "Typically off by")).to_have_count(0)


def test_the_textbook_s_split_goes_with_its_recipe(page, open_train, store, data):
    open_train()
    button(page, "Presets").click()
    page.get_by_role("menuitem", name="Textbook Keras").click()
    expect(slider(page, K)).to_contain_text("200")
    page.get_by_role("radio", name="Instant").click()
    expect(shown(page, "Preview · Instant")).to_be_visible()

    button(page, "Train").click()

    assert wait_until(lambda: store.runs.all(data))[0].split == Split()


def test_a_preview_without_a_validation_part_claims_no_more_than_that(page, open_train):
    open_train("method=sgd&validation=0")

    expect(shown(page, "there is no validation part")).to_be_visible()
    expect(shown(page, "all the ratings")).to_have_count(0)


def test_a_final_model_is_not_offered_more_epochs(page, open_train, store, data):
    add_finished_run(store, data, split=Split(validation=0, test=0))
    open_train()

    expect(shown(page, "this model stays as it is")).to_be_visible()
    expect(page.get_by_role("button", name="Continue for")).to_have_count(0)


def test_continue_on_a_run_that_was_deleted_elsewhere_says_so(page, open_train, store, data):
    run_id = add_finished_run(store, data, Config(method="sgd"))
    open_train()
    store.runs.remove(run_id)

    page.get_by_role("button", name="Continue for").click()

    expect(page.get_by_text("That run has been deleted")).to_be_visible()
    expect(shown(page, "Press Train to see")).to_be_visible()


def test_back_leaves_a_page_with_one_press(page, open_train, store, data):
    add_finished_run(store, data)
    page.goto("data:text/html,<h1>Elsewhere</h1>")
    open_train()
    nudge(page, K, -2)
    go_to(page, "Predictions")
    go_to(page, "Runs")

    for title in ("Predictions", "Train", "Elsewhere"):
        page.go_back()
        expect(page.locator("h1")).to_have_text(title)


def test_each_data_set_has_its_own_settings(page, open_train, store):
    store.datasets.add(small_ratings(), "Other")
    open_train("k=48&validation=0.3")

    choose(page, "Data set", "Other")
    expect(slider(page, K).get_by_test_id("stSliderThumbValue")).to_have_text("32")
    expect(page).not_to_have_url(re.compile("validation"))

    choose(page, "Data set", "Films")
    expect(slider(page, K).get_by_test_id("stSliderThumbValue")).to_have_text("48")


def test_the_sliders_of_a_final_model_hold_out_what_its_source_did(page, open_train, store, data):
    config, split = Config(method="sgd", k=6), Split(validation=0.2)
    source = add_finished_run(store, data, config, split)
    final = add_finished_run(store, data, config, ALL_RATINGS)
    store.database.execute("UPDATE runs SET source_id = ? WHERE id = ?", source, final)
    open_train()

    button(page, "Set the sliders to this").click()
    expect(slider(page, K).get_by_test_id("stSliderThumbValue")).to_have_text("6")
    button(page, "Train").click()

    assert wait_until(lambda: store.runs.all()[:-2])[0].split == split
