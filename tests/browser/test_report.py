"""The report, opened from the disk."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from mfcore import Split
from mfcore.data.feedback import Feedback
from mfcore.jobs.exporting import export_report
from tests.browser.driver import add_finished_run, wait_until
from tests.export.samples import TITLES, awkward_ratings, exported
from tests.samples import ALL_RATINGS, small_ratings


@pytest.fixture
def open_report(page, store):
    """Fails the test if the report asks for anything, or if its policy has to block anything."""
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("console", lambda line: line.type == "error" and complaints.append(line.text))

    def open_for(run_id):
        page.goto(exported(store, export_report, run_id, "report.html").as_uri())
        expect(page.locator("[id^=chart-]:not(:has(svg))")).to_have_count(0)

    yield open_for
    assert requests == [page.url]
    assert not complaints


def test_it_has_every_part_and_shows_text_as_typed(page, store, open_report):
    ratings = replace(awkward_ratings(), notes=[TITLES[3]])
    run_id = add_finished_run(store, store.datasets.add(ratings, TITLES[3]).id, name=TITLES[1])
    store.runs.annotate(run_id, TITLES[0] + TITLES[4])
    open_report(run_id)

    scores = store.runs.get(run_id).scores
    expect(page.locator("h1")).to_have_text(TITLES[3])
    expect(page.locator(".note")).to_have_text(TITLES[0] + TITLES[4])
    expect(page.locator(".headline")).to_contain_text(
        f"Typically off by {scores.model['mae']:.2f} stars"
    )
    expect(page.get_by_role("row", name="Biases only")).to_contain_text(
        f"{scores.baselines['biases']['rmse']:.3f}"
    )
    expect(page.get_by_role("row", name="Most popular")).to_be_visible()
    expect(page.get_by_text("Its top tens find")).to_be_visible()
    expect(page.locator("#chart-curves .legendtext").first).to_have_text("Train")
    expect(page.locator(".example")).to_have_count(3)
    assert set(page.locator(".example td:first-child").all_text_contents()) == set(TITLES)
    labels = page.locator("#chart-map .annotation-text:not(:has(tspan[style*=bold]))")
    labels = set(labels.all_text_contents())
    assert len(labels) > 2
    assert all(any(title.startswith(label.rstrip("…")) for title in TITLES) for label in labels)
    expect(page.locator("main").locator("img, a, b, i, u")).to_have_count(0)


def test_its_charts_fit_on_paper_and_on_a_phone(page, store, open_report):
    open_report(add_finished_run(store, store.datasets.add(small_ratings(), "no titles").id))
    widths = page.evaluate("[...document.querySelectorAll('.main-svg')].map(s => s.clientWidth)")
    assert 0 < max(widths) <= (210 - 2 * 14) / 25.4 * 96  # A4, less its margins
    assert page.pdf(format="A4").count(b"/Type /Page\n") == 4
    page.set_viewport_size({"width": 390, "height": 800})
    wait_until(lambda: page.evaluate("document.documentElement.scrollWidth") <= 390)


@pytest.mark.parametrize(
    ("kind", "split", "words"),
    [
        (Feedback.RATINGS, ALL_RATINGS, "no test score"),
        (Feedback.COUNTS, Split(), "its ten best matches"),
        (Feedback.COUNTS, ALL_RATINGS, "no test score"),
    ],
)
def test_runs_without_an_error_to_report(page, store, open_report, kind, split, words):
    dataset = store.datasets.add(replace(small_ratings(), feedback=kind), "other")
    open_report(add_finished_run(store, dataset.id, split=split))
    expect(page.locator(".headline")).to_contain_text(words)
    expect(page.get_by_text("How close are its predictions?")).to_have_count(0)
    expect(page.locator(".picks")).to_have_count(3)
