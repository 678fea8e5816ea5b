"""A model as a zip file that is usable without MF Studio. Writing one loads TensorFlow."""

import json
import shlex
import zipfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from mfcore.data.ratings import Ratings
from mfcore.fitting.model import Model
from mfcore.numerics.arrays import Floats
from mfcore.numerics.compiled import Step
from mfcore.present.export.snippet import snippet
from mfcore.present.export.tables import write_csv
from mfcore.present.export.templating import TEMPLATES
from mfcore.present.settings import run_settings
from mfcore.store.datasets import Dataset
from mfcore.store.runs import Run

_NUMBERS_PER_BATCH = 1_000_000


def write_bundle(
    dataset: Dataset, run: Run, model: Model, file: IO[bytes], temporary: Path, step: Step
) -> None:
    ratings, factors = model.ratings, model.factors
    step(0.1, "Building the Keras network")
    model.to_keras().save(temporary / "model.keras")
    sides = {
        "user": (ratings.users.ids, factors.user_bias, factors.user_factors),
        "item": (ratings.items.ids, factors.item_bias, factors.item_factors),
    }
    exact = {"mean": factors.mean, "scale": [float(end) for end in ratings.predicted_scale]}
    exact |= {f"{side}s": ids.tolist() for side, (ids, _, _) in sides.items()}
    step(0.3, "Packing the network")
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        bundle.write(temporary / "model.keras", "model.keras", zipfile.ZIP_STORED)
        bundle.writestr("README.txt", _readme(dataset, run, model))
        bundle.writestr("predict.py", TEMPLATES.get_template("predict.py").render())
        bundle.writestr("reproduce.py", snippet(dataset, run))
        bundle.writestr("exact.json", json.dumps(exact))
        for start, (side, columns) in zip((0.4, 0.7), sides.items(), strict=True):
            with bundle.open(f"{side}s.csv", "w", force_zip64=True) as member:
                write_csv([_id_table(ratings, side)], member)
            with bundle.open(f"{side}_factors.csv", "w", force_zip64=True) as member:
                write_csv(_factor_batches(side, *columns, step, start), member)


def _id_table(ratings: Ratings, side: str) -> pd.DataFrame:
    ids = getattr(ratings, f"{side}s").ids
    # The network keeps row 0 for unknown ids.
    table = pd.DataFrame({side: ids, "row": np.arange(len(ids)) + 1})
    table["count"] = getattr(ratings, f"per_{side}")
    return table.assign(title=ratings.titles) if side == "item" else table


def _factor_batches(
    side: str, ids: pd.Index, biases: Floats, tastes: Floats, step: Step, start: float
) -> Iterator[pd.DataFrame]:
    names = [f"taste_{number + 1}" for number in range(tastes.shape[1])]
    size = _NUMBERS_PER_BATCH // len(names)
    for first in range(0, len(ids), size):
        step(start + 0.3 * first / len(ids), f"Writing the {side}s' factors")
        rows = slice(first, first + size)
        leading = pd.DataFrame({side: ids[rows], "bias": biases[rows]})
        yield pd.concat([leading, pd.DataFrame(tastes[rows], columns=names)], axis="columns")


def _readme(dataset: Dataset, run: Run, model: Model) -> str:
    ratings = model.ratings
    user, item = ratings.users.ids[ratings.user_rows[0]], ratings.items.ids[ratings.item_rows[0]]
    return TEMPLATES.get_template("README.txt").render(
        dataset=dataset,
        run=run,
        settings=run_settings(run.config),
        keras_version=version("keras"),
        example=shlex.join(["python", "predict.py", user, item]),
        words=ratings.feedback.words,
        scale=ratings.predicted_scale,
        mean=f"{model.factors.mean:.7g}",
    )
