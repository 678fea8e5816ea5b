"""Workers that hang, crash or lack TensorFlow. No job waits for ever, or is told a falsehood."""

import pytest

from mfcore import Config, Split
from mfcore.jobs import lanes
from mfcore.jobs.supervisor import Supervisor
from mfcore.jobs.training import start_run
from mfcore.store.files import cannot_write
from mfcore.store.home import Store
from mfcore.store.jobs import State
from tests.browser.driver import wait_until
from tests.jobs.test_training_jobs import ENDLESS, QUICK, ended, training_worker
from tests.samples import small_ratings


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Gives a supervisor whose workers find these modules first, and a way to start a run."""
    monkeypatch.setattr(lanes, "SILENT_SECONDS", 3.0)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    supervisors = []

    def start(warms_up=False, **modules):
        for name, code in modules.items():
            (tmp_path / f"{name}.py").write_text(code)
        monkeypatch.setattr(lanes, "WARMS_UP", warms_up)
        supervisors.append(supervisor := Supervisor(Store(tmp_path / "home")))
        supervisor.start()
        dataset = supervisor.store.datasets.add(small_ratings(600, 200), "small")
        return supervisor, lambda config: start_run(supervisor, dataset.id, config, Split())

    yield start
    supervisors[0].close()


def test_a_worker_that_goes_silent_is_reported_and_replaced(started):
    supervisor, train = started()
    runs, frozen, following = supervisor.store.runs, train(ENDLESS), train(QUICK)
    wait_until(lambda: runs.get(frozen).checkpoint)

    training_worker(supervisor).suspend()

    run = ended(runs, frozen)
    assert (run.state, run.has_model) == (State.INTERRUPTED, True)
    assert "stopped responding" in run.message
    assert ended(runs, following).state is State.FINISHED


def test_a_worker_that_never_becomes_ready_is_replaced(started, tmp_path, caplog):
    once = f"import os, time\nos.remove({str(tmp_path / 'sitecustomize.py')!r})\ntime.sleep(999)"
    supervisor, train = started(sitecustomize=once)

    assert ended(supervisor.store.runs, train(QUICK)).state is State.FINISHED
    assert "did not become ready" in caplog.text


@pytest.mark.parametrize("fault", ["import time; time.sleep(999)", "import os; os._exit(3)"])
def test_a_job_fails_if_no_worker_starts(started, fault):
    supervisor, train = started(sitecustomize=fault)

    run = ended(supervisor.store.runs, train(QUICK))

    assert run.state is State.FAILED
    assert "could not start" in run.message


@pytest.mark.parametrize(
    "tensorflow", ["raise ImportError('DLL load failed')", "import os; os._exit(132)"]
)
def test_without_tensorflow_keras_says_so_and_the_others_work(started, tmp_path, tensorflow):
    tried = tmp_path / "tried"
    supervisor, train = started(True, tensorflow=f"open({str(tried)!r}, 'w')\n{tensorflow}")
    wait_until(tried.exists)

    configs = (QUICK, Config(), Config(method="bayes", epochs=2))
    before, keras, after = (ended(supervisor.store.runs, train(config)) for config in configs)

    assert (before.state, keras.state, after.state) == (
        State.FINISHED,
        State.FAILED,
        State.FINISHED,
    )
    assert "TensorFlow could not be loaded" in keras.message
    assert "memory" not in keras.message


def test_an_ending_that_cannot_be_written_is_told_and_written_later(started, monkeypatch):
    supervisor, train = started()

    def full(*_):
        raise cannot_write("No space left on device")

    with monkeypatch.context() as disk:
        disk.setattr(supervisor.store.jobs, "end", full)
        run_id = train(QUICK)
        wait_until(lambda: "No space left" in supervisor.trouble)

    assert ended(supervisor.store.runs, run_id).state is State.FINISHED
    wait_until(lambda: not supervisor.trouble)
