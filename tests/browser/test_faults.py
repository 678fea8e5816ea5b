"""The server's own ends, and stores that it can't fully use."""

import gzip
import os
import shutil
import stat
import sys

import psutil
import pytest
from playwright.sync_api import expect

from mfcore.store.jobs import State
from mfcore.store.migrations import MIGRATIONS
from tests.browser.driver import PAGES, add_finished_run, button, go_to, is_gone, visit, wait_until
from tests.samples import small_ratings


@pytest.mark.parametrize("ending", ["Ctrl-C", "kill"])
def test_a_run_outlives_its_server(page, serve, store, ending):
    store.datasets.add(small_ratings(600, 200), "Films")
    server = serve()
    visit(page, f"{server.url}/?method=sgd&k=1024&epochs=100000")
    button(page, "Train").click()
    wait_until(lambda: any(run.checkpoint for run in store.runs.all()))
    workers = server.workers()

    if ending == "kill":
        server.process.kill()
    else:
        server.stop()
        assert server.process.returncode == 0
    wait_until(lambda: all(map(is_gone, workers)))
    visit(page, serve().url)

    assert workers
    assert "Traceback" not in server.output
    assert store.runs.all()[0].state is State.INTERRUPTED
    expect(page.get_by_text("shut down before this was done. What it learned")).to_be_visible()
    page.get_by_role("button", name="Continue for").click()
    wait_until(lambda: store.runs.all()[0].state is State.RUNNING)


def test_a_load_that_its_server_did_not_outlive_says_so(page, serve, tmp_path):
    # Uneven rows take the slow path, so that a small file lasts for minutes.
    (tmp_path / "long.gz").write_bytes(gzip.compress(b"a,x,1\n# a remark\n" * 200_000) * 200)
    server = serve()
    visit(page, f"{server.url}/data")
    page.locator("input[type=file]").set_input_files(tmp_path / "long.gz")
    expect(page.get_by_text("Reading long.gz")).to_be_visible()

    server.process.kill()
    server.process.wait()
    serve(port=server.port)

    expect(page.get_by_text("long.gz was not loaded")).to_be_visible()
    expect(page.get_by_text("shut down before this was done")).to_be_visible()


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_is_told_and_the_page_goes_on_when_there_is_room(page, serve, store):
    store.datasets.add(small_ratings(600, 200), "Films")
    server = serve()
    visit(page, f"{server.url}/?method=sgd&k=1024&epochs=100000")
    button(page, "Train").click()
    wait_until(lambda: any(run.checkpoint for run in store.runs.all()))
    process = psutil.Process(server.process.pid)
    unlimited = process.rlimit(psutil.RLIMIT_FSIZE)

    for each in (process, *server.workers()):
        each.rlimit(psutil.RLIMIT_FSIZE, (0, unlimited[1]))
    expect(page.get_by_text("goes on by itself when there is room")).to_be_visible()
    for each in (process, *server.workers()):
        each.rlimit(psutil.RLIMIT_FSIZE, unlimited)

    page.get_by_role("button", name="Continue for").click()
    wait_until(lambda: store.runs.all()[0].state is State.RUNNING)
    assert "Traceback" not in server.output


def test_a_newer_store_is_explained_and_a_temporary_one_works(page, serve, store):
    store.database.execute(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    visit(page, f"{serve().url}/?method=sgd")
    expect(page.get_by_text("written by a newer MF Studio")).to_be_visible()

    button(page, "Train").click()

    expect(page.get_by_text("test ratings")).to_be_visible()
    assert store.runs.all() == []


def test_a_damaged_run_is_explained_and_another_opens(page, serve, store):
    dataset = store.datasets.add(small_ratings(), "Films")
    sound, damaged = (add_finished_run(store, dataset.id) for _ in range(2))
    next(store.runs.folder(store.runs.get(damaged)).rglob("factors.npz")).write_bytes(b"")
    url = f"{serve().url}/predictions"

    visit(page, url)
    expect(page.get_by_text("factors.npz is damaged")).to_be_visible()

    visit(page, f"{url}?run={sound}&user=3")
    expect(page.get_by_text("User 3 rated")).to_be_visible()


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions")
def test_a_read_only_store_can_be_browsed(page, serve, store):
    add_finished_run(store, store.datasets.add(small_ratings(), "Films").id)
    store.database.close()
    command = [sys.executable, "-m", "mfcore.cli"]
    if os.geteuid() == 0:  # root ignores permissions until it gives that right up
        if not shutil.which("setpriv"):
            pytest.skip("as root, this needs setpriv")
        command = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all", *command]
    for path in [store.home, *store.home.rglob("*")]:
        path.chmod(path.stat().st_mode & ~stat.S_IWUSR)

    visit(page, serve(command=command).url)

    expect(page.get_by_text("is read-only. You can browse it")).to_be_visible()
    button(page, "Train").click()
    expect(page.get_by_text("This could not be saved")).to_be_visible()
    for title in PAGES.values():
        go_to(page, title)
        expect(page.get_by_text("a fault in MF Studio")).to_have_count(0)
    go_to(page, "Predictions")
    expect(page.get_by_text("that it never saw")).to_be_visible()
