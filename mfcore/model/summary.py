"""The Keras network's layers and parameter counts, without loading TensorFlow."""

import pandas as pd

from mfcore.model.config import Config
from mfcore.model.registry import METHODS


def network_summary(config: Config, users: int, items: int) -> pd.DataFrame:
    k = config.k
    layers = [
        ("user_factors", "Embedding", f"{users:,} users × {k} tastes", users * k),
        ("item_factors", "Embedding", f"{items:,} items × {k} tastes", items * k),
        ("product", "Multiply, Sum", "The dot product: how well the tastes match", 0),
    ]
    is_explicit = METHODS[config.method].feedback.is_explicit
    if is_explicit and config.biases is not False:
        layers += [
            ("user_bias", "Embedding", f"{users:,} users × 1", users),
            ("item_bias", "Embedding", f"{items:,} items × 1", items),
            ("total", "Add", "The dot product plus both biases", 0),
        ]
    if is_explicit and config.recipe != "plain":
        layers.append(("mean", "Rescaling", "Plus the average rating", 0))
    return pd.DataFrame(layers, columns=["Layer", "Type", "What it holds", "Parameters"])
