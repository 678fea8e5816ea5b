"""The main job on Windows' Python, from a browser on this machine. See `make test-windows`."""

import os
import shlex
import zipfile

import pytest
import requests
from playwright.sync_api import expect

from tests.browser.conftest import browser, page  # noqa: F401
from tests.browser.driver import (
    PAGES,
    Server,
    button,
    drawn_epochs,
    go_to,
    listens,
    open_tab,
    visit,
    wait_until,
)
from tests.browser.uploading import upload
from tests.samples import small_ratings
from tests.service.serving import serving

PYTHON = shlex.split(os.environ["WINDOWS_PYTHON"])


@pytest.fixture
def server(tmp_path):
    home = tmp_path / "김 민수"
    home.mkdir()
    command = [*PYTHON, "-m", "streamlit", "run", "app.py"]
    environment = {"NUMBA_CACHE_DIR": str(home), "MF_STUDIO_WARM_UP": "1", "LANG": "C.UTF-8"}
    with Server(home / "store", command=command, env=environment) as running:
        yield running


def train(page, method):
    page.get_by_role("radio", name=method).click()
    button(page, "Train").click()
    expect(page.get_by_test_id("stMain").get_by_text(f"· {method}, K").first).to_contain_text(" s")
    expect(page.get_by_text("test ratings")).to_be_visible()


def export(page, what):
    button(page, f"Make the {what}").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Download the {what}").click()
    return download.value.path()


def test_the_whole_job(page, server, tmp_path):
    frame = small_ratings(600, 200).frame
    frame.to_csv(tmp_path / "평점 표.zip", index=False)  # packed, so that a worker reads it
    frame.to_csv(tmp_path / "u.data", sep="\t", header=False, index=False)
    visit(page, f"{server.url}/data")
    upload(page, tmp_path / "평점 표.zip")
    upload(page, tmp_path / "u.data")
    go_to(page, "Train")
    for method in ("Most accurate", "Instant", "Keras"):
        train(page, method)
    for title in PAGES.values():
        go_to(page, title)
        expect(page.get_by_text("a fault in MF Studio")).to_have_count(0)

    go_to(page, "Take it away")
    assert "u.data" in export(page, "report").read_text()
    assert any(
        name.endswith(".keras") for name in zipfile.ZipFile(export(page, "bundle")).namelist()
    )
    assert len(export(page, "top picks").read_text().splitlines()) == 6001

    go_to(page, "Data")
    button(page, "Generated shop").click()
    expect(page.get_by_role("heading", name="Generated shop")).to_be_visible()
    open_tab(page, "Rules")
    page.get_by_label("Search titles").first.fill("postage")
    button(page, "Postage").click()
    expect(page.get_by_text("200 of the 201 items")).to_be_visible()
    go_to(page, "Train")
    button(page, "Train").click()
    go_to(page, "Evaluate")
    expect(page.get_by_text("customers bought something")).to_be_visible()
    go_to(page, "Take it away")
    with serving(
        export(page, "model"), PYTHON, NUMBA_CACHE_DIR=str(server.home.parent), LANG="C.UTF-8"
    ) as (url, _):
        served = requests.get(f"{url}/recommend?user=nobody").json()["items"]
    assert len({each["item"] for each in served} - {"POST"}) == 10

    visit(page, f"{server.url}/tune?run=1&method=sgd&view=Heat+map")
    button(page, "Draw the map").click()
    expect(button(page, "Use the best")).to_be_visible()

    visit(page, f"{server.url}/?run=1&epochs=100000")
    button(page, "Train").click()
    expect(page.get_by_text("of 100000")).to_be_visible()
    button(page, "Stop").click()
    expect(page.get_by_text("Stopped. What it learned")).to_be_visible()
    kept = wait_until(lambda: drawn_epochs(page))
    page.get_by_role("button", name="Continue for").click()
    wait_until(lambda: drawn_epochs(page) > kept)

    server.stop()
    wait_until(lambda: not listens(server.port))
    assert "Traceback" not in server.output
