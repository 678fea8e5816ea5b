"""Workers that hang, crash or lack TensorFlow. No job waits for ever, or is told a falsehood."""

import pytest

from mfcore import Config, Split
from mfcore.jobs import lanes
from mfcore.store.files import cannot_write
from mfcore.store.home import Store
from mfcore.store.jobs import State
from mfcore.workspace.workspace import Workspace
from tests.browser.driver import wait_until
from tests.jobs.test_training_jobs import ENDLESS, QUICK, ended, training_worker
from tests.samples import small_ratings


@pytest.fixture
def started(tmp_path, monkeypatch):
    """Gives a workspace whose workers find these modules first, and a way to start a run."""
    monkeypatch.setattr(lanes, "SILENT_SECONDS", 3.0)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    workspaces = []

    def start(warms_up=False, **modules):
        for name, code in modules.items():
            (tmp_path / f"{name}.py").write_text(code)
        monkeypatch.setattr(lanes, "WARMS_UP", warms_up)
        workspaces.append(workspace := Workspace(Store(tmp_path / "home")))
        dataset = workspace.store.datasets.add(small_ratings(600, 200), "small")
        return workspace, lambda config: workspace.start_run(dataset.id, config, Split())

    yield start
    workspaces[0].close()


def test_a_worker_that_goes_silent_is_reported_and_replaced(started):
    workspace, train = started()
    runs, frozen, following = workspace.store.runs, train(ENDLESS), train(QUICK)
    wait_until(lambda: runs.get(frozen).checkpoint)

    training_worker(workspace).suspend()

    run = ended(runs, frozen)
    assert (run.state, run.has_model) == (State.INTERRUPTED, True)
    assert "stopped responding" in run.message
    assert ended(runs, following).state is State.FINISHED


def test_a_worker_that_never_becomes_ready_is_replaced(started, tmp_path, caplog):
    once = f"import os, time\nos.remove({str(tmp_path / 'sitecustomize.py')!r})\ntime.sleep(999)"
    workspace, train = started(sitecustomize=once)

    assert ended(workspace.store.runs, train(QUICK)).state is State.FINISHED
    assert "did not become ready" in caplog.text


@pytest.mark.parametrize("fault", ["import time; time.sleep(999)", "import os; os._exit(3)"])
def test_a_job_fails_if_no_worker_starts(started, fault):
    workspace, train = started(sitecustomize=fault)

    run = ended(workspace.store.runs, train(QUICK))

    assert run.state is State.FAILED
    assert "could not start" in run.message


@pytest.mark.parametrize(
    "tensorflow", ["raise ImportError('DLL load failed')", "import os; os._exit(132)"]
)
def test_without_tensorflow_keras_says_so_and_the_others_work(started, tmp_path, tensorflow):
    tried = tmp_path / "tried"
    workspace, train = started(True, tensorflow=f"open({str(tried)!r}, 'w')\n{tensorflow}")
    wait_until(tried.exists)

    configs = (QUICK, Config(), Config(method="bayes", epochs=2))
    before, keras, after = (ended(workspace.store.runs, train(config)) for config in configs)

    assert (before.state, keras.state, after.state) == (
        State.FINISHED,
        State.FAILED,
        State.FINISHED,
    )
    assert "TensorFlow could not be loaded" in keras.message
    assert "memory" not in keras.message


def test_an_ending_that_cannot_be_written_is_told_and_written_later(started, monkeypatch):
    workspace, train = started()

    def full(*_):
        raise cannot_write("No space left on device")

    with monkeypatch.context() as disk:
        disk.setattr(workspace.store.jobs, "end", full)
        run_id = train(QUICK)
        wait_until(lambda: "No space left" in workspace.supervisor.trouble)

    assert ended(workspace.store.runs, run_id).state is State.FINISHED
    wait_until(lambda: not workspace.supervisor.trouble)
