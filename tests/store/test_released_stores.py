"""Stores as each released format wrote them, from generated data, must open whole for good."""

import json
import shutil
from contextlib import closing

import pytest

from mfcore.jobs.supervisor import Supervisor
from mfcore.jobs.training import continue_run
from mfcore.store.database import MIGRATIONS
from mfcore.store.home import Store
from mfcore.store.jobs import State
from tests.browser.driver import wait_until
from tests.store.released.write import FOLDER, contents


@pytest.fixture(params=range(1, len(MIGRATIONS) + 1))
def released(request, tmp_path):
    name = FOLDER / f"format-{request.param}"
    shutil.unpack_archive(name.with_suffix(".zip"), tmp_path)
    return Store(tmp_path), json.loads(name.with_suffix(".json").read_text(encoding="utf-8"))


def test_everything_in_it_is_as_it_was(released):
    store, expected = released

    found = contents(store)

    assert found.keys() == expected.keys()
    for name, facts in expected.items():
        for fact, value in facts.items():
            wanted = pytest.approx(value, abs=1e-5) if fact == "predicted" else value
            assert found[name][fact] == wanted, (name, fact)


def test_its_runs_can_be_continued(released):
    store, _ = released
    before = store.runs.all()

    with closing(Supervisor(store)) as supervisor:
        supervisor.start()
        for run in before:
            continue_run(supervisor, run.id, 2)
        wait_until(lambda: not store.jobs.active())

    assert [(run.state, run.last_epoch.number) for run in store.runs.all()] == [
        (State.FINISHED, run.last_epoch.number + 2) for run in before
    ]
