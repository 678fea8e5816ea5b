"""The main job, from a file to each user's predictions."""

import os
import re
import sys
from pathlib import Path

import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from mfcore.data.demo import generate_demo
from mfcore.jobs.derived import Derived
from tests.browser.driver import (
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
from tests.browser.uploading import upload


@pytest.fixture
def u_data(tmp_path):
    """MovieLens' own, where it is at hand."""
    if folder := os.environ.get("MF_STUDIO_TEST_DATA"):
        return Path(folder, "ml-100k", "u.data")
    generate_demo(seed=1).frame.to_csv(tmp_path / "u.data", sep="\t", header=False, index=False)
    return tmp_path / "u.data"


def test_upload_train_refresh_stop_continue_and_predict(page, serve, store, u_data):
    server = serve(env={"MF_STUDIO_WARM_UP": "1"})
    visit(page, f"{server.url}/data")
    upload(page, u_data)
    go_to(page, "Train")
    nudge(page, "K (hidden tastes)", 1)
    nudge(page, "Regularization", 1)
    nudge(page, "Epochs", 11)

    button(page, "Train").click()

    seen = wait_until(lambda: drawn_epochs(page))
    wait_until(lambda: drawn_epochs(page) > seen)
    expect(page.get_by_text(re.compile(r"Epoch \d+ of 500, about \d+ \w+ left"))).to_be_visible()
    for line in ("Guess the ?average", "Biases ?only"):  # each is set in two lines
        label = page.locator(".js-plotly-plot").get_by_text(re.compile(line))
        expect(label).to_have_count(1)
        expect(label.first).to_be_visible()

    page.reload()
    button(page, "Stop").click()

    expect(page.get_by_text(re.compile(r"Stopped\. What it learned in \d+ epochs"))).to_be_visible()
    expect(page.get_by_text("Typically off by 0.")).to_be_visible()
    expect(slider(page, "K (hidden tastes)")).to_contain_text("40")
    (run,) = store.runs.all()
    assert (run.config.method, run.config.k, run.config.regularization) == ("keras", 40, 0.06)
    assert store.datasets.get(run.dataset_id).name == "u.data"

    page.get_by_role("button", name="Continue for").click()
    wait_until(lambda: drawn_epochs(page) > run.last_epoch.number)
    button(page, "Stop").click()
    page.get_by_role("link", name="Next: see each user's predictions").click()
    choose(page, "User", "196")
    expect(page.get_by_text(re.compile(r"User 196 rated \d+ items"))).to_be_visible()
    page.get_by_role("tab", name="Every item").click()
    expect(page.get_by_text("Click a column's heading")).to_be_visible()
    settle(page)
    with page.expect_download() as download:
        button(page, "Download as CSV").click()

    table = pd.read_csv(download.value.path(), dtype={"user": str, "item": str})
    run, ratings = store.runs.get(run.id), store.datasets.ratings(run.dataset_id)
    model = Derived(store).model(run)
    assert set(table.item) == set(ratings.items.ids)
    assert table.predicted.to_numpy() == pytest.approx(model.predict("196", table.item), abs=1e-4)
    if sys.platform == "linux":
        loaded = psutil.Process(server.process.pid).memory_maps()
        assert not [library for library in loaded if "tensorflow" in library.path]
