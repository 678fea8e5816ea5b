"""Top picks for all users, and predictions for a list of pairs."""

import os

import pandas as pd
import pytest

from mfcore import UserError
from mfcore.jobs.context import StoppedError
from mfcore.jobs.exporting import export_pairs, export_picks
from mfcore.present.export.folder import KEPT_EXPORTS
from mfcore.store.datasets import Source
from tests.export.samples import TITLES, exported, job_context, stored_model

AS_TEXT = {"dtype": {"user": str, "item": str}, "keep_default_na": False}


@pytest.mark.parametrize("order", ["picks", "rating"])
def test_everyones_picks_are_the_lists_that_the_pages_show(store, run_id, order):
    table = pd.read_excel(
        exported(store, export_picks, run_id, "a.xlsx", n=5, order=order),
        engine="openpyxl",
        **AS_TEXT,
    )
    model = stored_model(store, run_id)
    assert table["user"].unique().tolist() == model.ratings.users.ids.tolist()
    assert set(table["title"]) == set(TITLES)
    for user in ("=2+2", "007", "7", "NA"):
        rows, shown = table[table["user"] == user], model.recommend(user, 5, order=order)
        assert rows["rank"].tolist() == [1, 2, 3, 4, 5]
        assert rows["item"].tolist() == shown["item"].tolist()
        assert rows["predicted"].tolist() == pytest.approx(shown["predicted"].tolist())
    assert table.merge(model.background.known.frame, on=["user", "item"]).empty


def test_picks_as_csv_hold_no_formula(store, run_id):
    table = pd.read_csv(
        exported(store, export_picks, run_id, "a.csv", n=5, order="picks"), **AS_TEXT
    )
    assert set(table["title"]) == set(TITLES) - {"=1+1"} | {"'=1+1"}
    assert table["user"].unique()[:3].tolist() == ["'=2+2", "007", "7"]


def test_pairs_keep_their_order_and_unknown_ids_are_marked(store, run_id, tmp_path):
    pairs = [("007", "3"), ("7", "3"), ("nobody", "3"), ("7", "=A1"), ("x", "y"), ("007", "3")]
    pd.DataFrame(pairs, columns=["user", "item"]).to_csv(tmp_path / "list", index=False)

    notes = export_pairs(
        job_context(store), run_id, "a.csv", Source("l.csv", str(tmp_path / "list"))
    )

    table, model = pd.read_csv(store.export_file("a.csv"), **AS_TEXT), stored_model(store, run_id)
    assert table["user"].tolist() == [user for user, _ in pairs]
    assert table["item"][3] == "'=A1"
    assert table["predicted"].to_numpy() == pytest.approx(model.predict(*zip(*pairs, strict=True)))
    assert table["predicted"].between(table["low"], table["high"]).all()
    unknown = ["Unknown user", "Unknown item", "Unknown user and item"]
    assert table["note"].tolist() == ["", "", *unknown, ""]
    assert (table["title"] == "").tolist() == [False, False, False, True, True, False]
    assert notes[0].startswith("Predicted 6 pairs. In 3 of them")


def test_a_file_without_pairs_is_explained(store, run_id, tmp_path):
    (tmp_path / "list").write_text("")
    with pytest.raises(UserError, match="empty"):
        exported(
            store, export_pairs, run_id, "a.csv", upload=Source("l.csv", str(tmp_path / "list"))
        )


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx"])
def test_a_stopped_export_leaves_nothing_behind(store, run_id, name):
    folder = exported(store, export_picks, run_id, "first.csv", n=5, order="picks").parent
    context = job_context(store)
    context.should_stop = lambda: True
    with pytest.raises(StoppedError):
        export_picks(context, run_id, name, 5, "picks")
    assert [path.name for path in folder.iterdir()] == ["first.csv"]


def test_only_the_newest_exports_are_kept(store, run_id):
    folder = store.export_file("any").parent
    folder.mkdir(parents=True)
    for age in range(KEPT_EXPORTS + 5):
        (folder / str(age)).touch()
        os.utime(folder / str(age), (0, 1_000 - age))
    exported(store, export_picks, run_id, "new.csv", n=5, order="picks")
    kept = {path.name for path in folder.iterdir()}
    assert kept == {"new.csv", *map(str, range(KEPT_EXPORTS - 1))}
