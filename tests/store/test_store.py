import ast
import re
import sqlite3
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from mfcore import Config, UserError, fit
from mfcore.data.demo import generate_demo
from mfcore.data.splits import Split
from mfcore.store import database
from mfcore.store.files import write_arrays
from mfcore.store.home import Store
from mfcore.store.migrations import MIGRATIONS
from tests.browser.driver import add_finished_run
from tests.export.samples import stored_model
from tests.samples import small_ratings


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "home")


def test_a_data_set_is_whole_after_a_restart(store):
    demo = generate_demo()
    added = store.datasets.add(demo, "'; DROP TABLE runs; --")

    reopened = Store(store.home).datasets
    ratings = reopened.ratings(added.id)

    assert [dataset.name for dataset in reopened.all()] == ["'; DROP TABLE runs; --"]
    pd.testing.assert_frame_equal(ratings.frame, demo.frame)
    pd.testing.assert_frame_equal(ratings.item_table, demo.item_table)
    assert (ratings.scale, ratings.notes) == (demo.scale, demo.notes)


def test_a_stored_run_predicts_as_the_fit_did(store):
    ratings, config = small_ratings(), Config(method="sgd", k=4)
    run_id = add_finished_run(store, store.datasets.add(ratings, "small").id, config)
    parts, frame = Split().apply(ratings), ratings.frame
    fresh = fit(parts.train, config, parts.validation)

    stored = stored_model(Store(store.home), run_id)

    for call in ("predict", "predict_range"):
        np.testing.assert_array_equal(
            *(getattr(model, call)(frame.user, frame.item) for model in (stored, fresh))
        )
    assert [epoch.loss for epoch in stored.history] == [epoch.loss for epoch in fresh.history]


def test_deleting_a_data_set_takes_only_its_own_runs_and_files(store):
    doomed, spared = (store.datasets.add(small_ratings(), name).id for name in "ab")
    add_finished_run(store, doomed)
    run_id = add_finished_run(store, spared)

    store.datasets.remove(doomed)

    assert [run.id for run in store.runs.all()] == [run_id]
    assert not store.datasets.folder(doomed).exists()
    assert stored_model(store, run_id).history


@pytest.mark.parametrize("name", ["factors.npz", "ratings.npz", "users.parquet"])
@pytest.mark.parametrize("harm", ["truncated", "altered", "missing"])
def test_a_damaged_file_is_named_and_harms_nothing_else(store, name, harm):
    damaged, sound = (store.datasets.add(small_ratings(), each).id for each in "ab")
    damaged_run, sound_run = (add_finished_run(store, each) for each in (damaged, sound))
    (path,) = store.datasets.folder(damaged).rglob(name)
    content = bytearray(path.read_bytes())
    content[len(content) // 5] ^= 0xFF
    path.write_bytes(content if harm == "altered" else content[:100])
    if harm == "missing":
        path.unlink()

    with pytest.raises(UserError, match=f"{name} is damaged or missing"):
        stored_model(store, damaged_run)
    assert stored_model(store, sound_run).history


def test_a_store_from_a_newer_version_is_refused_and_left_alone(store):
    store.database.execute(f"PRAGMA user_version = {len(MIGRATIONS) + 1}")
    store.database.close()
    before = (store.home / "store.sqlite").read_bytes()

    with pytest.raises(UserError, match="newer MF Studio"):
        Store(store.home)
    assert (store.home / "store.sqlite").read_bytes() == before


def test_a_damaged_database_is_named(store):
    store.database.close()
    (store.home / "store.sqlite").write_bytes(b"not a database" * 100)

    with pytest.raises(UserError, match=r"store\.sqlite is damaged"):
        Store(store.home)


def test_a_full_database_refuses_in_words_and_keeps_what_it_has(store):
    dataset = store.datasets.add(small_ratings(), "kept")
    store.database.execute("PRAGMA max_page_count = 1")

    with pytest.raises(UserError, match="disk may be full"):
        store.datasets.rename(dataset.id, "x" * 100_000)
    assert store.datasets.get(dataset.id).name == "kept"


def test_sweeping_removes_leftovers_and_nothing_else(store):
    dataset = store.datasets.add(small_ratings(), "small")
    run = store.runs.get(add_finished_run(store, dataset.id))
    unlisted_with_runs = store.datasets.folder("from-a-later-backup") / "run-9" / "factors.npz"
    write_arrays(unlisted_with_runs, {})
    whole = set(store.home.glob("datasets/**/*"))
    write_arrays(store.runs.folder(run) / "unfinished" / "factors.npz", {})
    write_arrays(store.datasets.folder("half-saved") / "ratings.npz", {})
    (store.datasets.folder(dataset.id) / "split.npz.1234.partial").touch()

    store.sweep()

    assert set(store.home.glob("datasets/**/*")) == whole


def test_a_failed_transaction_leaves_no_trace(store):
    dataset = store.datasets.add(small_ratings(), "small")

    with pytest.raises(sqlite3.OperationalError), store.database.transaction():
        store.runs.add(dataset.id, Config(method="sgd"), Split())
        store.database.execute("SELECT * FROM nowhere")
    assert store.runs.all() == []


def test_no_two_data_sets_get_one_name(store):
    first, second, third = (store.datasets.add(small_ratings(), "u.data") for _ in range(3))
    store.datasets.remove(first.id)
    store.datasets.rename(third.id, second.name)

    assert [each.name for each in store.datasets.all()] == ["u.data (3)", "u.data (2)"]


def test_a_data_set_is_not_deleted_with_more_than_was_agreed(store):
    dataset = store.datasets.add(small_ratings(), "Films")
    agreed = store.datasets.work_on(dataset.id)
    store.runs.add(dataset.id, Config(method="sgd"), Split())

    assert not store.datasets.remove(dataset.id, agreed)
    assert len(store.runs.all()) == 1
    assert store.datasets.remove(dataset.id, store.datasets.work_on(dataset.id))
    assert store.datasets.all() == []


@pytest.mark.parametrize(("file_system", "journal"), [("ext4", "wal"), ("nfs4", "delete")])
def test_a_store_on_a_network_does_without_shared_memory(
    tmp_path, monkeypatch, file_system, journal
):
    mounts = {"/": "cifs", str(tmp_path): file_system, str(tmp_path / "other"): "cifs"}
    listed = [SimpleNamespace(mountpoint=at, fstype=kind) for at, kind in mounts.items()]
    monkeypatch.setattr("psutil.disk_partitions", lambda every: listed)

    store = Store(tmp_path / "home")
    add_finished_run(store, store.datasets.add(small_ratings(), "Films").id)

    assert store.database.execute("PRAGMA journal_mode")[0][0] == journal
    assert Store(store.home).runs.all()[0].has_model


def test_no_statement_needs_a_newer_sqlite_than_3_34():
    sources = [path.read_text() for path in Path(database.__file__).parent.glob("*.py")]
    texts = [
        each.value
        for code in sources
        for each in ast.walk(ast.parse(code))
        if isinstance(each, ast.Constant)
    ]

    newer = re.compile("RETURNING|DROP COLUMN|MATERIALIZED|STRICT|->>|(RIGHT|FULL) JOIN|unixepoch")
    assert [text for text in map(str, texts) if newer.search(text)] == []
