"""A stopwatch inside the page, so that the driver's own delays aren't counted."""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from mfcore.store.home import Store
from tests.browser.driver import Server, launch_chromium, new_page, slider

_WATCH = """
window.watch = { input: 0, change: 0 };
for (const type of ["pointerup", "keydown", "input"])
    addEventListener(type, () => { watch.input = performance.now(); }, true);
new MutationObserver((changes) => {
    // Inside a table's canvas is only its text for screen readers, which follows on a timer.
    const shows = (element) =>
        element?.closest('[data-testid="stMain"]') && !element.closest("canvas");
    const counts = ({ type, target }) =>
        type === "attributes" || shows(target.closest ? target : target.parentElement);
    if (!changes.some(counts)) return;
    watch.change = performance.now();
    requestAnimationFrame(() => { watch.change = performance.now(); });
}).observe(document, {
    subtree: true, childList: true, characterData: true,
    attributeFilter: ["data-test-script-state"],
});
"""
AT_REST = """() =>
    document.querySelector('[data-test-script-state="notRunning"]')
    && !document.querySelector('[data-testid="stSkeleton"]')
    && performance.now() - Math.max(watch.input, watch.change) > 400
    && { seconds: Math.max(0, watch.change - watch.input) / 1000 }
"""
STOP_IS_SHOWN = "document.querySelector('[class*=\"st-key-stop-\"]')"


@contextmanager
def workbench() -> Iterator[tuple[Browser, Store]]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        yield launch_chromium(playwright), Store(Path(folder, "home"))


def watched_page(browser: Browser) -> Page:
    page = new_page(browser)
    page.add_init_script(_WATCH)
    return page


def seconds_to_rest(page: Page, action: Callable[[], object]) -> float:
    """From the action's last input to the page's last change."""
    action()
    return float(page.wait_for_function(AT_REST, polling=50).json_value()["seconds"])


def seconds_until(page: Page, action: Callable[[], object], condition: str) -> float:
    """From the action's last input until the JavaScript `condition` holds."""
    action()
    reached = f"() => ({condition}) && (performance.now() - watch.input) / 1000"
    return float(page.wait_for_function(reached, polling=10).json_value())


def drag(page: Page, label: str, share: float) -> None:
    """Release a slider at this share of its track."""
    box = slider(page, label).bounding_box()
    assert box is not None
    page.mouse.click(box["x"] + share * box["width"], box["y"] + box["height"] / 2)


def wait_until_idle(server: Server) -> None:
    """Until the server and its workers have done their warming up."""
    main = psutil.Process(server.process.pid)
    time.sleep(4)
    while True:
        processes = [main, *main.children()]
        try:
            before = sum(sum(process.cpu_times()[:2]) for process in processes)
            time.sleep(1)
            if sum(sum(process.cpu_times()[:2]) for process in processes) - before < 0.05:
                return
        except psutil.NoSuchProcess:
            continue


def memory_in_mb(server: Server, field: str = "VmRSS") -> dict[str, float]:
    """Of the server and each worker. The field "VmHWM" is the peak."""
    pids = {"server": server.process.pid}
    pids |= {f"{worker.cmdline()[5]} worker": worker.pid for worker in server.workers()}
    statuses = {name: Path(f"/proc/{pid}/status").read_text() for name, pid in pids.items()}
    return {
        name: int(text.split(f"{field}:")[1].split()[0]) / 1024 for name, text in statuses.items()
    }
