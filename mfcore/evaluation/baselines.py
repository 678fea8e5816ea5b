"""What a model has to beat: guessing the average, and biases alone."""

from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.model.biases import fit_biases
from mfcore.model.factors import Factors


class Baselines(NamedTuple):
    average: Factors
    biases: Factors


def fit_baselines(train: Ratings) -> Baselines:
    biases = fit_biases(train)
    average = biases._replace(
        user_bias=np.zeros_like(biases.user_bias), item_bias=np.zeros_like(biases.item_bias)
    )
    return Baselines(average, biases)
