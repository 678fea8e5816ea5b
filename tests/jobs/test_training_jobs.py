"""Training through a real supervisor and real worker processes."""

import sys

import numpy as np
import psutil
import pytest

from mfcore import Config, UserError, fit
from mfcore.data.splits import Split
from mfcore.jobs.final_model import start_final_run
from mfcore.jobs.supervisor import Supervisor
from mfcore.jobs.training import continue_run, start_run
from mfcore.store.home import Store
from mfcore.store.jobs import State
from tests.browser.driver import wait_until
from tests.samples import small_ratings

QUICK = Config(method="sgd", k=4, epochs=6)
ENDLESS = Config(method="sgd", k=1024, epochs=100_000)


@pytest.fixture(scope="module")
def supervisor(tmp_path_factory):
    started = Supervisor(Store(tmp_path_factory.mktemp("jobs")))
    started.start()
    yield started
    started.close()


@pytest.fixture
def runs(supervisor):
    return supervisor.store.runs


@pytest.fixture
def start(supervisor):
    dataset = supervisor.store.datasets.add(small_ratings(600, 200), "small")
    yield lambda config, by=supervisor: start_run(by, dataset.id, config, Split())
    for job in supervisor.store.jobs.active():
        supervisor.store.jobs.request_stop(job.id)
    wait_until(lambda: not supervisor.store.jobs.active())


def ended(runs, run_id):
    wait_until(lambda: not runs.get(run_id).state.active)
    return runs.get(run_id)


def training_worker(supervisor):
    wanted = [str(supervisor.store.home), "training"]
    children = psutil.Process().children()
    return next(child for child in children if child.cmdline()[4:6] == wanted)


def stop_once_training(supervisor, run_id):
    jobs, job_id = supervisor.store.jobs, supervisor.store.runs.get(run_id).job_id
    wait_until(lambda: jobs.get(job_id).progress.get("history"))
    jobs.request_stop(job_id)


def test_a_continued_run_equals_one_trained_in_one_go(supervisor, runs, start):
    run = ended(runs, start(QUICK))
    assert (run.state, run.last_epoch.number, run.scores.part) == (State.FINISHED, 6, "test")

    continue_run(supervisor, run.id, 4)
    ended(runs, run.id)

    parts = Split().apply(small_ratings(600, 200))
    in_one_go = fit(parts.train, Config(method="sgd", k=4, epochs=10), parts.validation)
    np.testing.assert_allclose(
        [epoch.loss for epoch in runs.history(run.id)],
        [epoch.loss for epoch in in_one_go.history],
        rtol=1e-6,
    )


def test_a_final_model_is_not_overwritten(supervisor, runs, start):
    final = ended(runs, start_final_run(supervisor, ended(runs, start(QUICK))))

    with pytest.raises(UserError, match="stays as it is"):
        continue_run(supervisor, final.id, 4)

    assert runs.get(final.id) == final


def test_stop_keeps_what_was_learned(supervisor, runs, start):
    run_id = start(ENDLESS)
    stop_once_training(supervisor, run_id)

    run = ended(runs, run_id)

    assert (run.state, run.has_model) == (State.STOPPED, True)
    assert len(runs.history(run_id)) == run.last_epoch.number < ENDLESS.epochs


def test_a_second_click_finds_the_run_of_the_first(start):
    assert start(ENDLESS) == start(ENDLESS)


def test_runs_queue_in_order_and_one_can_be_withdrawn(supervisor, runs, start):
    jobs = supervisor.store.jobs
    first, withdrawn, last = (
        runs.get(start(config)) for config in (ENDLESS, Config(method="sgd"), QUICK)
    )
    assert [jobs.ahead_of(run.job_id) for run in (first, withdrawn, last)] == [0, 1, 2]

    jobs.request_stop(withdrawn.job_id)
    stop_once_training(supervisor, first.id)

    assert ended(runs, last.id).state is State.FINISHED
    assert not ended(runs, withdrawn.id).has_model


def test_a_killed_worker_loses_no_checkpoint_and_the_next_run_starts(supervisor, runs, start):
    run_id, next_id = start(ENDLESS), start(QUICK)
    wait_until(lambda: runs.get(run_id).checkpoint)

    training_worker(supervisor).kill()

    run = ended(runs, run_id)
    assert (run.state, run.has_model) == (State.INTERRUPTED, True)
    assert "worker process ended unexpectedly" in run.message
    assert ended(runs, next_id).state is State.FINISHED
    continue_run(supervisor, run_id, 2)
    continued = ended(runs, run_id)
    assert continued.state is State.FINISHED
    assert continued.last_epoch.number == run.last_epoch.number + 2


def test_a_diverged_run_is_never_served(supervisor, runs, start):
    run = ended(runs, start(Config(method="sgd", learning_rate=1000.0)))

    assert (run.diverged, run.has_model) == (True, False)
    assert "learning rate" in run.message
    with pytest.raises(UserError, match="has no model"):
        runs.model(run, Split().apply(small_ratings(600, 200)))


@pytest.mark.parametrize("victim", ["run", "data set"])
def test_deleting_mid_run_frees_the_worker_and_leaves_no_files(supervisor, runs, start, victim):
    store, run = supervisor.store, runs.get(start(ENDLESS))
    wait_until(lambda: store.jobs.get(run.job_id).progress.get("history"))

    runs.remove(run.id) if victim == "run" else store.datasets.remove(run.dataset_id)

    wait_until(lambda: not store.jobs.active())
    assert runs.find(run.id) is None
    assert not runs.folder(run).exists()


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_keeps_the_last_checkpoint(supervisor, runs, start):
    run = ended(runs, start(Config(method="sgd", k=1024, epochs=2)))
    wait_until(lambda: not supervisor.store.jobs.active())
    supervisor.store.database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    worker = training_worker(supervisor)
    unlimited = worker.rlimit(psutil.RLIMIT_FSIZE)
    worker.rlimit(psutil.RLIMIT_FSIZE, (2**21, unlimited[1]))

    continue_run(supervisor, run.id, 2)
    failed = ended(runs, run.id)
    worker.rlimit(psutil.RLIMIT_FSIZE, unlimited)

    assert (failed.state, failed.checkpoint) == (State.FAILED, run.checkpoint)
    assert "disk may be full" in failed.message
    continue_run(supervisor, run.id, 2)
    assert ended(runs, run.id).last_epoch.number == 4


def test_a_second_server_leaves_the_first_ones_run_alone(supervisor, runs, start):
    endless = start(ENDLESS)
    second = Supervisor(Store(supervisor.store.home))
    second.start()

    assert ended(runs, start(QUICK, by=second)).state is State.FINISHED
    second.close()

    assert runs.get(endless).state.active


def test_settings_that_cannot_fit_are_refused_before_they_are_queued(supervisor, runs):
    store = supervisor.store
    dataset = store.datasets.add(small_ratings(), "vast")
    store.database.execute(
        "UPDATE datasets SET details = json_set(details, '$.user_count', ?) WHERE id = ?",
        *(psutil.virtual_memory().total // 2000, dataset.id),
    )

    with pytest.raises(UserError, match=r"memory.*K"):
        start_run(supervisor, dataset.id, ENDLESS, Split())
    assert runs.all(dataset.id) == []
