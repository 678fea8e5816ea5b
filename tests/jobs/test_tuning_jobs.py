"""Searches through a real workspace and real worker processes."""

from contextlib import closing

import pytest

from mfcore import Config
from mfcore.data.splits import Split
from mfcore.store.home import Store
from mfcore.store.jobs import State
from mfcore.tuning.plans import Plan
from mfcore.workspace.workspace import Workspace
from tests.browser.driver import wait_until
from tests.samples import small_ratings

PLAN = Plan(Config(method="sgd"), Split())
HOUR = 3600


def started(home):
    workspace = Workspace(Store(home))
    return closing(workspace)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    with started(tmp_path_factory.mktemp("searches")) as workspace:
        yield workspace


def start(workspace, plan, seconds=0):
    dataset = workspace.store.datasets.add(small_ratings(600, 200), "small")
    return workspace.start_search(dataset.id, plan, seconds)


def ended(workspace, search_id):
    searches = workspace.store.searches
    wait_until(lambda: not searches.get(search_id).state.active)
    return searches.get(search_id), searches.trials(search_id)


def wait_for_trials(workspace, search_id, count):
    wait_until(lambda: len(workspace.store.searches.trials(search_id)) >= count)


def stop(workspace, search_id):
    workspace.store.jobs.request_stop(workspace.store.searches.get(search_id).job_id)
    return ended(workspace, search_id)


def test_a_budget_shorter_than_a_trial_still_gets_one_done_each_time(workspace):
    search, trials = ended(workspace, start(workspace, PLAN, 1e-6))
    assert (search.state, len(trials)) == (State.FINISHED, 1)
    workspace.resume_search(search.id, 1e-6)
    assert len(ended(workspace, search.id)[1]) == 2


def test_a_second_click_starts_nothing_and_a_stop_tells_what_mattered(workspace):
    search_id = start(workspace, PLAN, HOUR)
    dataset_id = workspace.store.searches.get(search_id).dataset_id
    assert workspace.start_search(dataset_id, PLAN, HOUR) == search_id
    wait_for_trials(workspace, search_id, 12)
    search, _ = stop(workspace, search_id)
    assert search.state is State.STOPPED
    assert set(search.importances) == {"k", "epochs", "regularization", "learning_rate"}


def test_a_stopped_grid_is_resumed_without_repeating_a_cell(workspace):
    epochs = list(range(150, 162))
    search_id = start(workspace, Plan(PLAN.config, Split(), grid={"epochs": epochs}))
    wait_for_trials(workspace, search_id, 1)
    _, before = stop(workspace, search_id)
    workspace.resume_search(search_id, 0)
    search, trials = ended(workspace, search_id)
    assert (search.state, trials[: len(before)]) == (State.FINISHED, before)
    assert sorted(trial.settings["epochs"] for trial in trials) == epochs


def test_a_split_without_validation_fails_with_the_fix(workspace):
    search, _ = ended(workspace, start(workspace, Plan(PLAN.config, Split(validation=0)), 1))
    assert search.state is State.FAILED
    assert "Turn on cross-validation" in search.message


def test_deleting_the_data_set_ends_its_search(workspace):
    store, search_id = workspace.store, start(workspace, PLAN, HOUR)
    wait_for_trials(workspace, search_id, 1)
    store.datasets.remove(store.searches.get(search_id).dataset_id)
    wait_until(lambda: not store.jobs.active())
    assert store.searches.trials(search_id) == []


def test_a_search_survives_a_restart(tmp_path):
    with started(tmp_path) as first:
        search_id = start(first, PLAN, HOUR)
        wait_for_trials(first, search_id, 3)
    with started(tmp_path) as second:
        search, before = ended(second, search_id)
        assert (search.state, search.plan) == (State.INTERRUPTED, PLAN)
        second.resume_search(search_id, search.seconds)
        wait_for_trials(second, search_id, len(before) + 3)
        _, trials = stop(second, search_id)
    assert trials[: len(before)] == before
    clock = [trial.elapsed for trial in trials]
    assert clock == sorted(clock)
