"""A real server and a real Chromium, for the browser tests and the page benchmarks."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import psutil
from playwright.sync_api import expect

from mfcore.data.splits import Split
from mfcore.jobs.context import JobContext
from mfcore.jobs.derived import Derived, Need
from mfcore.jobs.training import train
from mfcore.model.config import Config
from mfcore.store.jobs import Exit, State

ROOT = Path(__file__).parents[2]
PATIENCE_MS = 1000 * int(os.environ.get("MF_STUDIO_TEST_PATIENCE", 180))
PAGES = {
    "data": "Data",
    "": "Train",
    "tune": "Tune",
    "runs": "Runs",
    "predictions": "Predictions",
    "try_it": "Try it yourself",
    "explore": "Explore",
    "evaluate": "Evaluate",
    "take_away": "Take it away",
    "how_it_works": "How it works",
}
expect.set_options(timeout=PATIENCE_MS)


class Server:
    """`mf-studio` on a free loopback port, with its own store."""

    def __init__(self, home, *flags, env=None, command=None, cwd=ROOT, port=None):
        self.home = Path(home)
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._log = self.home.parent / f"{self.home.name}-{self.port}.log"
        command = command or [sys.executable, "-m", "mfcore.cli"]
        ours, streamlits = ["--no-browser", "--port"], ["--server.headless=true", "--server.port"]
        command = [*command, *(streamlits if "streamlit" in command else ours), str(self.port)]
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*command, *flags],
                cwd=cwd,
                env=os.environ | {"MF_STUDIO_HOME": str(home)} | (env or {}),
                stdout=log,
                stderr=log,
                stdin=subprocess.DEVNULL,
                process_group=0,
            )
        wait_until(lambda: "http" in self.output or self.process.poll() is not None)
        assert self.process.poll() is None, self.output
        wait_until(lambda: listens(self.port))

    @property
    def output(self):
        return self._log.read_text()

    def secret_link(self, role):
        """ "Full use" or "Viewers", for a server started with `--share 127.0.0.1`."""
        return re.search(rf"{role}:\s+(\S+)", self.output)[1]

    def workers(self):
        return psutil.Process(self.process.pid).children()

    def stop(self):
        """As Ctrl-C does."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGINT)
            self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition, seconds=PATIENCE_MS / 1000):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def launch_chromium(playwright):
    """The system's Chromium if there is one, or else Playwright's."""
    names = ("chromium-headless-shell", "chromium", "chromium-browser")
    installed = next(filter(None, map(shutil.which, names)), None)
    return playwright.chromium.launch(executable_path=installed)


def new_page(browser, **options):
    page = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | options).new_page()
    page.set_default_timeout(PATIENCE_MS)
    return page


def visit(page, url):
    page.goto(url)
    expect(page.locator("h1")).to_be_visible()
    settle(page)


def settle(page):
    """Wait until the script has run and nothing is still being drawn."""
    page.wait_for_timeout(150)
    page.wait_for_selector('[data-testid="stApp"][data-test-script-state="notRunning"]')
    expect(page.locator('[data-testid="stSkeleton"]')).to_have_count(0)


def slow_down(page, times=6):
    """As a weak computer would."""
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": times})


def go_to(page, title):
    """Through the sidebar, as a visitor would."""
    page.get_by_test_id("stSidebarNav").get_by_role("link", name=title).click()
    expect(page.locator("h1")).to_have_text(title)
    settle(page)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    expect(page.get_by_role("tab", name=name)).to_have_attribute("aria-selected", "true")
    settle(page)


def button(page, name):
    return page.get_by_role("button", name=re.compile(rf"(^|icon ){re.escape(name)}$"))


def choose(page, label, option):
    """In a select box."""
    box = page.get_by_role("combobox", name=re.compile(rf"(^|\. ){re.escape(label)}$"))
    box.click()
    box.press_sequentially(option)
    box.press("Enter")


def slider(page, label):
    """The group that holds a slider's thumb and shows its value."""
    return page.get_by_role("group", name=label, exact=True)


def nudge(page, label, steps):
    """Move a slider by keyboard, and wait for the page to follow."""
    for _ in range(abs(steps)):
        slider(page, label).get_by_role("slider").press("ArrowRight" if steps > 0 else "ArrowLeft")
    page.wait_for_timeout(250)  # a slider waits this long for another key
    settle(page)


def drawn_epochs(page):
    """How many points the first curve on the page has."""
    return page.evaluate("document.querySelector('.js-plotly-plot')?.data?.[0]?.x.length ?? 0")


def add_finished_run(store, dataset_id, config=None, split=None, name=""):
    """Train in this process and store the run, for tests that begin after training."""
    feedback, split = store.datasets.get(dataset_id).feedback, split or Split()
    config = config or Config(method="sgd" if feedback.is_explicit else "als")
    run_id = store.runs.add(dataset_id, config, split, name)
    context = job_context(store)
    context.submit = lambda *task, **arguments: None  # no worker would take it up
    train(context, run_id, Need.LISTS)
    return run_id


def job_context(store):
    job_id = store.jobs.add("test", {}, "none", "none")
    store.jobs.end(job_id, Exit(State.FINISHED))
    return JobContext(Derived(store), job_id, "none", threading.Event())
