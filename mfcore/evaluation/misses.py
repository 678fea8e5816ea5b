"""How far predicted ratings are from held-out ones, looked at from several sides."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from mfcore.arrays import Array
from mfcore.data.ratings import Ratings, as_written
from mfcore.evaluation.baselines import fit_baselines
from mfcore.evaluation.bootstrap import interval, resampled_sums
from mfcore.fitting.model import Model
from mfcore.fitting.ranges import likely_range, thinned
from mfcore.recommend.reasons import item_names

MODEL, BIASES, AVERAGE = "This model", "Biases only", "Guess the average"
RANGE_LEVELS = (0.5, 0.8, 0.95)
_ACTIVITY_EDGES = (0, 1, 5, 20, 50, 100, 300, 1000)
_PREDICTED_BANDS = 16
_MOST_LEVELS = 21
_BIGGEST = 20
_RANGE_SAMPLE = 200_000


class Misses:
    """`held_out` is another part of the split that the model was trained on."""

    def __init__(self, model: Model, held_out: Ratings) -> None:
        self._model, self._held_out = model, held_out
        baselines = fit_baselines(model.ratings)
        rivals = {MODEL: model.factors, BIASES: baselines.biases, AVERAGE: baselines.average}
        self._predicted = {
            name: factors.predict(held_out.user_rows, held_out.item_rows, held_out.scale)
            for name, factors in rivals.items()
        }

    @cached_property
    def _sizes(self) -> dict[str, Array]:
        actual = self._held_out.values.astype(np.float64)
        return {name: np.abs(predicted - actual) for name, predicted in self._predicted.items()}

    def errors(self) -> pd.DataFrame:
        """For the model and each baseline: name, rmse and mae, with 95% intervals.

        gain_low and gain_high bound how much lower the model's RMSE is than the row's.
        """
        users = self._held_out.user_rows
        sums = [np.bincount(users, size**p) for size in self._sizes.values() for p in (1, 2)]
        table = np.column_stack([np.bincount(users), *sums])
        draws = resampled_sums(table[table[:, 0] > 0])
        means = draws[:, 1:] / draws[:, :1]
        maes, rmses = means[:, ::2].T, np.sqrt(means[:, 1::2].T)
        rows = [
            (name, np.sqrt(np.mean(size**2)), *interval(rmse), size.mean(), *interval(mae))
            for (name, size), rmse, mae in zip(self._sizes.items(), rmses, maes, strict=True)
        ]
        columns = [f"{score}{end}" for score in ("rmse", "mae") for end in ("", "_low", "_high")]
        errors = pd.DataFrame(rows, columns=["name", *columns])
        errors[["gain_low", "gain_high"]] = [interval(rmse - rmses[0]) for rmse in rmses]
        return errors

    def agreement(self) -> pd.DataFrame:
        """Counts by band of predicted and of actual rating, with the sum of each side."""
        actual, predicted = self._held_out.values, self._predicted[MODEL]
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
            for name in (MODEL, BIASES):
                squares = np.bincount(bands, self._sizes[name] ** 2, len(edges))
                table[name] = np.sqrt(squares / np.maximum(sizes, 1))
            tables.append(table[sizes > 0])
        return pd.concat(tables, ignore_index=True)

    def biggest(self) -> pd.DataFrame:
        sizes, train = self._sizes[MODEL], self._model.ratings
        worst = np.argpartition(-sizes, min(_BIGGEST, len(sizes) - 1))[:_BIGGEST]
        worst = worst[np.argsort(-sizes[worst], kind="stable")]
        users, items, actual = self._held_out.take(worst).pairs
        columns = {
            "user": train.users.ids.take(users),
            "title": item_names(train, items),
            "actual": as_written(actual),
            "predicted": self._predicted[MODEL][worst],
            "user_ratings": train.per_user[users],
            "item_ratings": train.per_item[items],
        }
        return pd.DataFrame(columns)

    def ranges(self) -> pd.DataFrame:
        """For each promised level, the share of ratings that its ranges held, and their width."""
        model, rows = self._model, []
        users, items, actual = thinned(self._held_out.pairs, _RANGE_SAMPLE)
        for level in RANGE_LEVELS if model.spread else ():
            low, high = likely_range(
                model.spread, model.factors, model.ratings, users, items, level
            )
            rows.append((level, np.mean((low <= actual) & (actual <= high)), np.mean(high - low)))
        return pd.DataFrame(rows, columns=["level", "held", "width"], dtype=float)
