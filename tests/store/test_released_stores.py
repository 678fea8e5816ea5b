"""Stores as each released format wrote them, from generated data, must open whole for good."""

import json
import shutil
from contextlib import closing

import pytest

from mfcore.store.home import Store
from mfcore.store.jobs import State
from mfcore.store.migrations import MIGRATIONS
from mfcore.workspace.workspace import Workspace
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
    # Format 1 fitted counts by ALS, under the name of whichever method was chosen.
    expected["run 4"]["about"][2] = "als"

    # A list is worked out, not stored, so it follows the ranker of the day.
    for facts in (*found.values(), *expected.values()):
        facts["picks"] = len(facts.get("picks", ()))

    assert found.keys() == expected.keys()
    for name, facts in expected.items():
        for fact, value in facts.items():
            wanted = pytest.approx(value, abs=1e-5) if fact == "predicted" else value
            assert found[name][fact] == wanted, (name, fact)


def test_its_runs_can_be_continued(released):
    store, _ = released
    before = store.runs.all()

    with closing(Workspace(store)) as workspace:
        for run in before:
            workspace.continue_run(run.id, 2)
        wait_until(lambda: not store.jobs.active())

    assert [(run.state, run.last_epoch.number) for run in store.runs.all()] == [
        (State.FINISHED, run.last_epoch.number + 2) for run in before
    ]
