"""A timed walk through every page and action, for `benchmarks.scale`."""

import sys
from collections.abc import Callable
from statistics import median

import psutil
from playwright.sync_api import Page, WebSocket, sync_playwright

from benchmarks.browsing import (
    AT_REST,
    STOP_IS_SHOWN,
    drag,
    memory_in_mb,
    seconds_to_rest,
    wait_until_idle,
    watched_page,
)
from mfcore.store.home import Store
from tests.browser.driver import PAGES, Server, button, choose, launch_chromium, visit

_SINCE_INPUT = "(performance.now() - watch.input) / 1000"


class Tour:
    def __init__(self, page: Page, server: Server) -> None:
        self.page, self._server = page, psutil.Process(server.process.pid)
        self.server_seconds: list[float] = []
        self.figures: dict[str, str] = {}
        self.most_bytes = self._bytes = 0
        page.set_default_timeout(900_000)
        page.on("websocket", self._count_bytes)

    def _count_bytes(self, socket: WebSocket) -> None:
        def add(frame: bytes | str) -> None:
            self._bytes += len(frame)

        socket.on("framereceived", add)

    def clock(self, name: str, action: Callable[[], object], stop: bool = False) -> None:
        """A job's figure is the time until its progress shows, then until it is done or stopped."""
        page, self._bytes = self.page, 0
        before = sum(self._server.cpu_times()[:2])
        action()
        answered = f"() => {STOP_IS_SHOWN} ? {{ job: {_SINCE_INPUT} }} : ({AT_REST})()"
        answer = page.wait_for_function(answered, polling=25).json_value()
        self.server_seconds.append(sum(self._server.cpu_times()[:2]) - before)
        self.most_bytes = max(self.most_bytes, self._bytes)
        if "job" in answer:
            if stop:
                button(page, "Stop").click()
            page.wait_for_function(f"() => !{STOP_IS_SHOWN}", polling=100)
            ending = f"{'stop' if stop else 'job'} {seconds_to_rest(page, lambda: None):.1f}"
            self.figures[name] = f"{answer['job']:.2f}, {ending}"
        else:
            self.figures[name] = f"{answer['seconds']:.2f}"
        print(name, self.figures[name], f"(server {self.server_seconds[-1]:.2f})", file=sys.stderr)

    def open(self, title: str, occasion: str = "first view") -> None:
        link = self.page.get_by_test_id("stSidebarNav").get_by_role("link", name=title)
        self.clock(f"{title}: {occasion}", link.click)

    def tab(self, title: str, name: str) -> None:
        self.clock(f"{title}: {name}", self.page.get_by_role("tab", name=name, exact=True).click)

    def other_tabs(self, title: str) -> None:
        for name in self.page.get_by_role("tab").all_inner_texts()[1:]:
            if f"{title}: {name}" not in self.figures:
                self.tab(title, name)

    def search(self, title: str) -> None:
        def type_and_enter() -> None:
            box.fill("number 12")
            box.press("Enter")

        box = self.page.get_by_label("Search titles", exact=True)
        self.clock(f"{title}: search", type_and_enter)


def time_pages(store: Store, epochs: int, is_cold: bool) -> dict[str, str]:
    for run in store.runs.all():
        store.runs.remove(run.id)
    store.database.execute("DELETE FROM searches")
    with sync_playwright() as playwright, Server(store.home) as server:
        tour = Tour(watched_page(launch_chromium(playwright)), server)
        visit(tour.page, f"{server.url}/?method=sgd&epochs={epochs}")
        if not is_cold:
            wait_until_idle(server)
            tour.page.evaluate("window.preloading")
        _build(tour)
        _use(tour)
        for title in PAGES.values():
            tour.open(title, "later view")
        peaks = memory_in_mb(server, "VmHWM")
    return dict(sorted(tour.figures.items(), key=_page_order)) | {
        "The server's processor time per action, median": f"{median(tour.server_seconds):.2f}",
        "The same, most": f"{max(tour.server_seconds):.2f}",
        "Most data sent for one action, MB": f"{tour.most_bytes / 1e6:.2f}",
        **{f"Peak memory, {name}, GB": f"{peak / 1024:.1f}" for name, peak in peaks.items()},
    }


def _page_order(figure: tuple[str, str]) -> int:
    return list(PAGES.values()).index(figure[0].split(":")[0])


def _build(tour: Tour) -> None:
    page = tour.page
    tour.clock("Train: a slider", lambda: drag(page, "K (hidden tastes)", 0.45))
    tour.clock("Train: Train", button(page, "Train").click)
    tour.open("Data")
    tour.other_tabs("Data")
    tour.open("Runs")


def _use(tour: Tour) -> None:
    page = tour.page
    tour.open("Predictions")
    tour.clock("Predictions: another user", lambda: choose(page, "User", "77"))
    tour.tab("Predictions", "Top picks")
    tour.clock("Predictions: a filter", lambda: drag(page, "Familiar or adventurous", 0.5))
    tour.other_tabs("Predictions")
    page.get_by_role("tab", name="Every item").click()
    tour.search("Predictions")
    tour.open("Try it yourself")
    tour.clock("Try it yourself: a rating", page.get_by_test_id("stFeedbackButton").nth(4).click)
    tour.search("Try it yourself")
    tour.open("Explore")
    tour.search("Explore")
    tour.clock("Explore: mark a user", page.get_by_text("Mark a user's likes").click)
    tour.other_tabs("Explore")
    tour.open("Evaluate")
    tour.other_tabs("Evaluate")
    tour.open("Take it away")
    for export in ("report", "bundle", "model", "top picks"):
        tour.clock(f"Take it away: {export}", button(page, f"Make the {export}").click)
    tour.open("How it works")
    tour.clock("How it works: Step", button(page, "Step").click)
    tour.open("Tune")
    tour.clock("Tune: Find good settings", button(page, "Find good settings").click, stop=True)
    tour.other_tabs("Tune")
