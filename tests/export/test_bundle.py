import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mfcore.data.feedback import Feedback
from mfcore.jobs.exporting import export_bundle
from tests.browser.driver import add_finished_run
from tests.export.samples import USERS, awkward_ratings, exported, stored_model

# Runs a script once for each list of arguments, in a process where importing mfcore fails.
WITHOUT_MFCORE = """
import json, runpy, sys
sys.modules["mfcore"] = None
for sys.argv in json.loads(sys.argv[1]):
    runpy.run_path(sys.argv[0], run_name="__main__")
"""


def unpacked(store, run_id, folder):
    with zipfile.ZipFile(exported(store, export_bundle, run_id, "a.zip")) as bundle:
        bundle.extractall(folder)
    return folder


def test_the_script_predicts_as_the_run_does_without_mfcore(store, run_id, tmp_path):
    counts = store.datasets.add(replace(awkward_ratings(), feedback=Feedback.COUNTS), "counts")
    items, calls, expected = ["1", "3", "60", "no such item"], [], []
    for each, user in (
        (run_id, "<i>é</i>"),
        (run_id, "?"),
        (add_finished_run(store, counts.id), "007"),
    ):
        folder = tmp_path / str(each)
        if not folder.exists():
            unpacked(store, each, folder)
        calls.append([str(folder / "predict.py"), user, *items])
        expected.extend(stored_model(store, each).predict(user, items))

    command = [sys.executable, "-X", "utf8", "-c", WITHOUT_MFCORE, json.dumps(calls)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=tmp_path)

    assert done.returncode == 0, done.stderr
    printed = [float(line.split("\t")[2]) for line in done.stdout.splitlines()]
    assert printed == pytest.approx(expected, abs=1e-4)


def test_the_tables_alone_predict_as_the_run_does(store, run_id, tmp_path):
    folder, model = unpacked(store, run_id, tmp_path / "bundle"), stored_model(store, run_id)
    exact = json.loads((folder / "exact.json").read_text())
    users, items = (
        pd.read_csv(folder / f"{side}_factors.csv", dtype={side: str}, keep_default_na=False)
        for side in ("user", "item")
    )
    assert exact["users"][: len(USERS)] == USERS
    assert users["user"].tolist() == ["'=2+2", *exact["users"][1:]]
    match = items.filter(like="taste_").to_numpy() @ users.filter(like="taste_").iloc[0].to_numpy()
    predicted = np.clip(exact["mean"] + users["bias"][0] + items["bias"] + match, *exact["scale"])
    assert predicted.to_numpy() == pytest.approx(model.predict("=2+2", items["item"]), abs=1e-5)


def test_the_id_tables_name_the_networks_rows(store, run_id, tmp_path):
    from mfcore.model.network import keras

    folder, model = unpacked(store, run_id, tmp_path / "bundle"), stored_model(store, run_id)
    items = pd.read_csv(folder / "items.csv", dtype={"item": str})
    (table,) = (
        keras.saving.load_model(folder / "model.keras").get_layer("item_factors").get_weights()
    )
    learned = model.factors.item_factors[model.ratings.items.rows(items["item"])]
    assert np.array_equal(table[items["row"]], learned)
    assert "'=1+1" in set(items["title"])
