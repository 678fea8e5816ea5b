"""How far predicted ratings are from held-out ones, looked at from several sides."""

from itertools import pairwise

import numpy as np
import pandas as pd

from mfcore.data.ratings import Ratings, as_written
from mfcore.fitting.intervals import likely_range
from mfcore.fitting.model import Model
from mfcore.fitting.scoring import HeldOutRatings
from mfcore.numerics.arrays import Array

RANGE_LEVELS = (0.5, 0.8, 0.95)
_ACTIVITY_EDGES = (0, 1, 5, 20, 50, 100, 300, 1000)
_PREDICTED_BANDS = 16
_MOST_LEVELS = 21
_BIGGEST = 20
_RANGE_SAMPLE = 200_000


class Residuals:
    """`held_out` is another part of the split that the model was trained on."""

    def __init__(self, model: Model, held_out: Ratings) -> None:
        self._model, self._held_out = model, held_out
        part = HeldOutRatings(model.ratings, held_out.pairs)
        contenders = {"model": model.factors} | model.background.baselines
        self.outcomes = {name: part.outcome(factors) for name, factors in contenders.items()}
        self._predicted = self.outcomes["model"].predicted

    def agreement(self) -> pd.DataFrame:
        """Counts by band of predicted and of actual rating, with the sum of each side."""
        actual, predicted = self._held_out.values, self._predicted
        codes, levels = pd.factorize(actual, sort=True)
        if len(levels) > _MOST_LEVELS:
            codes, levels = self._banded(actual)
        bands, centres = self._banded(predicted)
        cells, size = bands * len(levels) + codes, len(centres) * len(levels)
        columns = {
            "predicted": np.repeat(centres, len(levels)),
            "actual": np.tile(as_written(levels), len(centres)),
            "count": np.bincount(cells, minlength=size),
            "predicted_sum": np.bincount(cells, predicted, size),
            "actual_sum": np.bincount(cells, actual, size),
        }
        return pd.DataFrame(columns)

    def _banded(self, values: Array) -> tuple[Array, Array]:
        low, high = self._held_out.scale
        width = (high - low or 1.0) / _PREDICTED_BANDS
        bands = ((values - low) / width).astype(np.int64).clip(0, _PREDICTED_BANDS - 1)
        return bands, low + width * (np.arange(_PREDICTED_BANDS) + 0.5)

    def by_activity(self) -> pd.DataFrame:
        """RMSE by how many training ratings the user, or the item, has."""
        train, held_out, edges = self._model.ratings, self._held_out, _ACTIVITY_EDGES
        labels = [f"{low}–{high - 1}" for low, high in pairwise(edges[1:])]
        labels = ["None", *labels, f"{edges[-1]}+"]
        sides = {
            "user": (train.per_user, held_out.user_rows),
            "item": (train.per_item, held_out.item_rows),
        }
        tables = []
        for side, (counts, rows) in sides.items():
            bands = (np.searchsorted(edges, counts, side="right") - 1)[rows]
            sizes = np.bincount(bands, minlength=len(edges))
            table = pd.DataFrame({"side": side, "ratings": labels, "count": sizes})
            for name in ("model", "biases"):
                squares = np.bincount(bands, self.outcomes[name].residuals ** 2, len(edges))
                table[name] = np.sqrt(squares / np.maximum(sizes, 1))
            tables.append(table[sizes > 0])
        return pd.concat(tables, ignore_index=True)

    def biggest(self) -> pd.DataFrame:
        sizes, train = np.abs(self.outcomes["model"].residuals), self._model.ratings
        worst = np.argpartition(-sizes, min(_BIGGEST, len(sizes) - 1))[:_BIGGEST]
        worst = worst[np.argsort(-sizes[worst], kind="stable")]
        users, items, actual = self._held_out.take(worst).pairs
        columns = {
            "user": train.users.ids.take(users),
            "title": train.names(items),
            "actual": as_written(actual),
            "predicted": self._predicted[worst],
            "user_ratings": train.per_user[users],
            "item_ratings": train.per_item[items],
        }
        return pd.DataFrame(columns)

    def ranges(self) -> pd.DataFrame:
        """For each promised level, the share of ratings that its ranges held, and their width."""
        model, rows = self._model, []
        users, items, actual = self._held_out.pairs.thinned(_RANGE_SAMPLE)
        for level in RANGE_LEVELS if model.intervals else ():
            low, high = likely_range(
                model.intervals, model.factors, model.ratings, users, items, level
            )
            rows.append((level, np.mean((low <= actual) & (actual <= high)), np.mean(high - low)))
        return pd.DataFrame(rows, columns=["level", "held", "width"], dtype=float)
