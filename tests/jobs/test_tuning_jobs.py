"""Searches through a real supervisor and real worker processes."""

from contextlib import closing

import pytest

from mfcore import Config
from mfcore.data.splits import Split
from mfcore.jobs.supervisor import Supervisor
from mfcore.jobs.tuning import resume_search, start_search
from mfcore.store.home import Store
from mfcore.store.jobs import State
from mfcore.store.searches import Plan
from tests.browser.driver import wait_until
from tests.samples import small_ratings

PLAN = Plan(Config(method="sgd"), Split())
HOUR = 3600


def started(home):
    supervisor = Supervisor(Store(home))
    supervisor.start()
    return closing(supervisor)


@pytest.fixture(scope="module")
def supervisor(tmp_path_factory):
    with started(tmp_path_factory.mktemp("searches")) as supervisor:
        yield supervisor


def start(supervisor, plan, seconds=0):
    dataset = supervisor.store.datasets.add(small_ratings(600, 200), "small")
    return start_search(supervisor, dataset.id, plan, seconds)


def ended(supervisor, search_id):
    searches = supervisor.store.searches
    wait_until(lambda: not searches.get(search_id).state.active)
    return searches.get(search_id), searches.trials(search_id)


def wait_for_trials(supervisor, search_id, count):
    wait_until(lambda: len(supervisor.store.searches.trials(search_id)) >= count)


def stop(supervisor, search_id):
    supervisor.store.jobs.request_stop(supervisor.store.searches.get(search_id).job_id)
    return ended(supervisor, search_id)


def test_a_budget_shorter_than_a_trial_still_gets_one_done_each_time(supervisor):
    search, trials = ended(supervisor, start(supervisor, PLAN, 1e-6))
    assert (search.state, len(trials)) == (State.FINISHED, 1)
    resume_search(supervisor, search.id, 1e-6)
    assert len(ended(supervisor, search.id)[1]) == 2


def test_a_second_click_starts_nothing_and_a_stop_tells_what_mattered(supervisor):
    search_id = start(supervisor, PLAN, HOUR)
    dataset_id = supervisor.store.searches.get(search_id).dataset_id
    assert start_search(supervisor, dataset_id, PLAN, HOUR) == search_id
    wait_for_trials(supervisor, search_id, 12)
    search, _ = stop(supervisor, search_id)
    assert search.state is State.STOPPED
    assert set(search.importances) == {"k", "epochs", "regularization", "learning_rate"}


def test_a_stopped_grid_is_resumed_without_repeating_a_cell(supervisor):
    epochs = list(range(150, 162))
    search_id = start(supervisor, Plan(PLAN.config, Split(), grid={"epochs": epochs}))
    wait_for_trials(supervisor, search_id, 1)
    _, before = stop(supervisor, search_id)
    resume_search(supervisor, search_id, 0)
    search, trials = ended(supervisor, search_id)
    assert (search.state, trials[: len(before)]) == (State.FINISHED, before)
    assert sorted(trial.settings["epochs"] for trial in trials) == epochs


def test_a_split_without_validation_fails_with_the_fix(supervisor):
    search, _ = ended(supervisor, start(supervisor, Plan(PLAN.config, Split(validation=0)), 1))
    assert search.state is State.FAILED
    assert "Turn on cross-validation" in search.message


def test_deleting_the_data_set_ends_its_search(supervisor):
    store, search_id = supervisor.store, start(supervisor, PLAN, HOUR)
    wait_for_trials(supervisor, search_id, 1)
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
        resume_search(second, search_id, search.seconds)
        wait_for_trials(second, search_id, len(before) + 3)
        _, trials = stop(second, search_id)
    assert trials[: len(before)] == before
    clock = [trial.elapsed for trial in trials]
    assert clock == sorted(clock)
