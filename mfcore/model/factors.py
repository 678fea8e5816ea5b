"""What every method learns: rating(u, i) = mean + user_bias[u] + item_bias[i] + P[u] · Q[i]."""

from typing import NamedTuple

import numpy as np

from mfcore.data.feedback import Scale
from mfcore.numerics.arrays import Floats, NamedArrays, Rows
from mfcore.numerics.compiled import kernel


class Factors(NamedTuple):
    """Float32 and C-contiguous, with one row per vocabulary row."""

    mean: float
    user_bias: Floats
    item_bias: Floats
    user_factors: Floats
    item_factors: Floats

    @classmethod
    def of_biases(cls, mean: float, user_bias: Floats, item_bias: Floats) -> Factors:
        no_tastes = [np.zeros((len(bias), 0), dtype=np.float32) for bias in (user_bias, item_bias)]
        return cls(mean, user_bias, item_bias, *no_tastes)

    @classmethod
    def of_arrays(cls, arrays: NamedArrays) -> Factors:
        return cls(float(arrays["mean"]), *(arrays[name] for name in cls._fields[1:]))

    def arrays(self) -> NamedArrays:
        return self._asdict()

    def predict(self, user_rows: Rows, item_rows: Rows, scale: Scale | None = None) -> Floats:
        """An UNKNOWN row adds nothing. Given a scale, predictions stay within it."""
        predicted = _predict(*self, user_rows, item_rows)
        return predicted if scale is None else np.clip(predicted, *scale, out=predicted)

    def rescaled(self, offset: float, unit: float) -> Factors:
        """A copy that predicts offset + unit × what these do."""
        root = np.float32(np.sqrt(unit))
        return Factors(
            float(offset + unit * self.mean),
            self.user_bias * np.float32(unit),
            self.item_bias * np.float32(unit),
            self.user_factors * root,
            self.item_factors * root,
        )


@kernel
def _predict(
    mean: float,
    user_bias: Floats,
    item_bias: Floats,
    user_factors: Floats,
    item_factors: Floats,
    user_rows: Rows,
    item_rows: Rows,
) -> Floats:
    predicted = np.empty(len(user_rows), dtype=np.float32)
    for pair in range(len(user_rows)):
        user, item = user_rows[pair], item_rows[pair]
        total = np.float32(0)
        if user >= 0 and item >= 0:
            for taste in range(user_factors.shape[1]):
                total += user_factors[user, taste] * item_factors[item, taste]
        if user >= 0:
            total += user_bias[user]
        if item >= 0:
            total += item_bias[item]
        predicted[pair] = mean + total
    return predicted
