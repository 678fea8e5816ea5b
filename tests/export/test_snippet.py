"""The snippet is run, and must arrive at the stored run's very weights."""

from dataclasses import replace

import numpy as np
import pytest

from mfcore import Config, Split
from mfcore.data.demo import generate_demo
from mfcore.jobs.derived import Need
from mfcore.jobs.loading import load
from mfcore.jobs.requests import Request
from mfcore.jobs.training import train
from mfcore.present.export.snippet import needed_files, snippet
from mfcore.store.datasets import Origin, Source
from tests.browser.driver import add_finished_run
from tests.export.samples import job_context, stored_model
from tests.samples import ALL_RATINGS, small_ratings

NAME = "it's #1; raise SystemExit.csv"


@pytest.fixture
def upload(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = small_ratings().frame
    frame["time"] = 1_600_000_000 + np.random.default_rng(0).permutation(len(frame)) * 1_000
    is_test = np.arange(len(frame)) % 5 == 0
    frame[~is_test].to_csv(NAME, index=False)
    frame[is_test].to_csv("later.csv", index=False)
    (tmp_path / "names.csv").write_text("item,title\n1,First\n999,Never rated\n")

    def loaded(choices=None, **side_files):
        files = {"ratings": NAME} | side_files
        sources = {role: Source(name, str(tmp_path / name)) for role, name in files.items()}
        outcome = load(store, Request("mine", sources, choices or {}))
        assert outcome.dataset_id, outcome.problem
        return store.datasets.get(outcome.dataset_id)

    return loaded


def assert_reproduced(store, dataset, run_id):
    names = {}
    exec(snippet(dataset, store.runs.get(run_id)), names)
    again, stored = names["model"], stored_model(store, run_id)
    assert [epoch.loss for epoch in again.history] == [epoch.loss for epoch in stored.history]
    for ours, theirs in zip(stored.factors, again.factors, strict=True):
        assert np.array_equal(ours, theirs)
    user = stored.ratings.users.ids[0]
    assert again.recommend(user).equals(stored.recommend(user))


@pytest.mark.parametrize(
    ("choices", "side_files", "split"),
    [
        ({"not_rated": [1], "scale": [0, 6], "min_ratings": 15}, {}, Split(seed=3, test=0.25)),
        ({"swap": True}, {}, Split(by="latest")),
        ({}, {"test": "later.csv", "items": "names.csv"}, Split(by="file")),
        ({"kind": "counts"}, {}, Split(by="date")),
        ({}, {}, ALL_RATINGS),
    ],
)
def test_reading_choices_side_files_and_splits(store, upload, choices, side_files, split):
    dataset, config = upload(choices, **side_files), Config(k=3, epochs=5, seed=9)
    config = replace(config, method="sgd" if dataset.feedback.is_explicit else "als")
    assert set(needed_files(dataset)) == {NAME, *side_files.values()}
    assert_reproduced(store, dataset, add_finished_run(store, dataset.id, config, split))


@pytest.mark.parametrize("method", ["keras", "sgd", "bayes"])
def test_a_run_that_was_continued_and_then_stopped(store, upload, method):
    dataset, config = upload(), Config(method=method, k=4, epochs=4)
    run_id, context = add_finished_run(store, dataset.id, config), job_context(store)
    store.runs.assign(run_id, context.job_id, replace(config, epochs=50))
    reports = []
    context.report = lambda *progress, **details: reports.append(progress)
    context.should_stop = lambda: len(reports) >= 3
    train(context, run_id, Need.LISTS)
    assert store.runs.get(run_id).last_epoch.number == 7
    assert_reproduced(store, dataset, run_id)


def test_the_demo(store):
    dataset = store.datasets.add(generate_demo(), "demo", Origin("demo"))
    run_id = add_finished_run(store, dataset.id, Config(method="sgd", epochs=2))
    assert_reproduced(store, dataset, run_id)
