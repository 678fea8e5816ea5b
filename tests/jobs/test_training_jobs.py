"""Training through a real workspace and real worker processes."""

import sys
from dataclasses import replace

import numpy as np
import psutil
import pytest

from mfcore import Config, UserError, fit
from mfcore.data.splits import Split
from mfcore.store.home import Store
from mfcore.store.jobs import State
from mfcore.workspace.workspace import Workspace
from tests.browser.driver import wait_until
from tests.samples import small_ratings

QUICK = Config(method="sgd", k=4, epochs=6)
ENDLESS = Config(method="sgd", k=1024, epochs=100_000)


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    started = Workspace(Store(tmp_path_factory.mktemp("jobs")))
    yield started
    started.close()


@pytest.fixture
def runs(workspace):
    return workspace.store.runs


@pytest.fixture
def start(workspace):
    dataset = workspace.store.datasets.add(small_ratings(600, 200), "small")
    yield lambda config, by=workspace: by.start_run(dataset.id, config, Split())
    for job in workspace.store.jobs.active():
        workspace.store.jobs.request_stop(job.id)
    wait_until(lambda: not workspace.store.jobs.active())


def ended(runs, run_id):
    wait_until(lambda: not runs.get(run_id).state.active)
    return runs.get(run_id)


def training_worker(workspace):
    wanted = [str(workspace.store.home), "training"]
    children = psutil.Process().children()
    return next(child for child in children if child.cmdline()[4:6] == wanted)


def stop_once_training(workspace, run_id):
    jobs, job_id = workspace.store.jobs, workspace.store.runs.get(run_id).job_id
    wait_until(lambda: jobs.get(job_id).progress.history)
    jobs.request_stop(job_id)


def test_a_continued_run_equals_one_trained_in_one_go(workspace, runs, start):
    run = ended(runs, start(QUICK))
    assert (run.state, run.last_epoch.number, run.scores.part) == (State.FINISHED, 6, "test")

    workspace.continue_run(run.id, 4)
    ended(runs, run.id)

    parts = Split().apply(small_ratings(600, 200))
    in_one_go = fit(parts.train, Config(method="sgd", k=4, epochs=10), parts.validation)
    np.testing.assert_allclose(
        [epoch.loss for epoch in runs.history(run.id)],
        [epoch.loss for epoch in in_one_go.history],
        rtol=1e-6,
    )


def test_a_final_model_is_not_overwritten(workspace, runs, start):
    final = ended(runs, workspace.start_final_run(ended(runs, start(QUICK))))

    with pytest.raises(UserError, match="stays as it is"):
        workspace.continue_run(final.id, 4)

    assert runs.get(final.id) == final


def test_a_final_model_s_ranges_are_as_wide_as_its_source_s(workspace, runs, start):
    source = ended(runs, start(QUICK))
    final = ended(runs, workspace.start_final_run(source))

    own, inherited = (workspace.model(run).intervals for run in (source, final))

    assert all(map(np.array_equal, own, inherited, strict=True))


def test_what_no_run_changes_is_computed_once_for_a_split(workspace, runs, start):
    first = ended(runs, start(QUICK))
    wait_until(lambda: not workspace.jobs.active())
    folder = workspace.datasets.folder(first.dataset_id)
    kept = {path: path.stat().st_mtime_ns for path in folder.glob("*-random-*")}

    ended(runs, start(replace(QUICK, k=2)))
    wait_until(lambda: not workspace.jobs.active())

    assert {path.name.partition("-")[0] for path in kept} >= {"split", "biases", "ranker"}
    assert {path: path.stat().st_mtime_ns for path in folder.glob("*-random-*")} == kept


def test_stop_keeps_what_was_learned(workspace, runs, start):
    run_id = start(ENDLESS)
    stop_once_training(workspace, run_id)

    run = ended(runs, run_id)

    assert (run.state, run.has_model) == (State.STOPPED, True)
    assert len(runs.history(run_id)) == run.last_epoch.number < ENDLESS.epochs


def test_a_second_click_finds_the_run_of_the_first(start):
    assert start(ENDLESS) == start(ENDLESS)


def test_runs_queue_in_order_and_one_can_be_withdrawn(workspace, runs, start):
    jobs = workspace.store.jobs
    first, withdrawn, last = (
        runs.get(start(config)) for config in (ENDLESS, Config(method="sgd"), QUICK)
    )
    assert [jobs.ahead_of(run.job_id) for run in (first, withdrawn, last)] == [0, 1, 2]

    jobs.request_stop(withdrawn.job_id)
    stop_once_training(workspace, first.id)

    assert ended(runs, last.id).state is State.FINISHED
    assert not ended(runs, withdrawn.id).has_model


def test_a_killed_worker_loses_no_checkpoint_and_the_next_run_starts(workspace, runs, start):
    run_id, next_id = start(ENDLESS), start(QUICK)
    wait_until(lambda: runs.get(run_id).checkpoint)

    training_worker(workspace).kill()

    run = ended(runs, run_id)
    assert (run.state, run.has_model) == (State.INTERRUPTED, True)
    assert "worker process ended unexpectedly" in run.message
    assert ended(runs, next_id).state is State.FINISHED
    workspace.continue_run(run_id, 2)
    continued = ended(runs, run_id)
    assert continued.state is State.FINISHED
    assert continued.last_epoch.number == run.last_epoch.number + 2


def test_a_diverged_run_is_never_served(workspace, runs, start):
    run = ended(runs, start(Config(method="sgd", learning_rate=1000.0)))

    assert (run.diverged, run.has_model) == (True, False)
    assert "learning rate" in run.message
    with pytest.raises(UserError, match="has no model"):
        workspace.model(run)


@pytest.mark.parametrize("victim", ["run", "data set"])
def test_deleting_mid_run_frees_the_worker_and_leaves_no_files(workspace, runs, start, victim):
    store, run = workspace.store, runs.get(start(ENDLESS))
    wait_until(lambda: store.jobs.get(run.job_id).progress.history)

    runs.remove(run.id) if victim == "run" else store.datasets.remove(run.dataset_id)

    wait_until(lambda: not store.jobs.active())
    assert runs.find(run.id) is None
    assert not runs.folder(run).exists()


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_keeps_the_last_checkpoint(workspace, runs, start):
    run = ended(runs, start(Config(method="sgd", k=1024, epochs=2)))
    wait_until(lambda: not workspace.store.jobs.active())
    workspace.store.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    worker = training_worker(workspace)
    unlimited = worker.rlimit(psutil.RLIMIT_FSIZE)
    worker.rlimit(psutil.RLIMIT_FSIZE, (2**21, unlimited[1]))

    workspace.continue_run(run.id, 2)
    failed = ended(runs, run.id)
    worker.rlimit(psutil.RLIMIT_FSIZE, unlimited)

    assert (failed.state, failed.checkpoint) == (State.FAILED, run.checkpoint)
    assert "disk may be full" in failed.message
    workspace.continue_run(run.id, 2)
    assert ended(runs, run.id).last_epoch.number == 4


def test_a_second_server_leaves_the_first_ones_run_alone(workspace, runs, start):
    endless = start(ENDLESS)
    second = Workspace(Store(workspace.store.home))

    assert ended(runs, start(QUICK, by=second)).state is State.FINISHED
    second.close()

    assert runs.get(endless).state.active


def test_settings_that_cannot_fit_are_refused_before_they_are_queued(workspace, runs):
    store = workspace.store
    dataset = store.datasets.add(small_ratings(), "vast")
    store.database.execute(
        "UPDATE datasets SET details = json_set(details, '$.user_count', ?) WHERE id = ?",
        *(psutil.virtual_memory().total // 2000, dataset.id),
    )

    with pytest.raises(UserError, match=r"memory.*K"):
        workspace.start_run(dataset.id, ENDLESS, Split())
    assert runs.all(dataset.id) == []
