"""The model as a Keras network. Importing this module loads TensorFlow."""

import os

# Before TensorFlow loads: it reads these once.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # no quicker here, and announces itself
os.environ["KERAS_BACKEND"] = "tensorflow"

import numpy as np

from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings
from mfcore.errors import NO_TENSORFLOW, UserError
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array

try:
    import keras
    from keras import layers
except MemoryError:
    raise
except Exception as error:  # a missing DLL, a clash of versions, a broken install
    cause = str(error).strip().splitlines() or [type(error).__name__]
    raise UserError(f"{NO_TENSORFLOW} The cause: {cause[-1][:200]}") from error


def predicted_offset(
    user_rows: keras.KerasTensor,
    item_rows: keras.KerasTensor,
    tables: dict[str, Array],
    penalties: dict[str, keras.Regularizer] | None = None,
) -> keras.KerasTensor:
    """P[u] · Q[i] plus whichever biases `tables` has. Layers are named as in `Factors`."""
    looked_up = {}
    for name, table in tables.items():
        weights = table.reshape(len(table), -1)
        embedding = layers.Embedding(
            *weights.shape,
            embeddings_initializer="zeros",
            embeddings_regularizer=(penalties or {}).get(name),
            name=name,
        )
        looked_up[name] = embedding(user_rows if name.startswith("user") else item_rows)
        embedding.set_weights([weights])
    tastes = [looked_up.pop("user_factors"), looked_up.pop("item_factors")]
    # A product and a sum, because layers.Dot runs as one tiny matrix product per rating.
    taste_match = keras.ops.sum(layers.Multiply(name="product")(tastes), axis=1, keepdims=True)
    return (
        layers.Add(name="total")([taste_match, *looked_up.values()]) if looked_up else taste_match
    )


def export_network(factors: Factors, ratings: Ratings, scale: Scale) -> keras.Model:
    """Takes `user` and `item` ids as text, and gives ratings within the scale."""
    inputs, rows = [], []
    for side, vocabulary in (("user", ratings.users), ("item", ratings.items)):
        inputs.append(keras.Input(shape=(), dtype="string", name=side))
        lookup = layers.StringLookup(
            vocabulary=vocabulary.ids.tolist(), oov_token=_UNKNOWN_ID, name=f"{side}_row"
        )
        rows.append(lookup(inputs[-1]))
    # StringLookup sends unknown ids to row 0, so each table gains a row of zeros there.
    tables = {name: np.insert(getattr(factors, name), 0, 0, axis=0) for name in Factors._fields[1:]}
    offset = predicted_offset(rows[0], rows[1], tables)
    with_mean = layers.Rescaling(1.0, offset=float(factors.mean), name="mean")(offset)
    within_scale = keras.ops.clip(keras.ops.squeeze(with_mean, axis=1), *map(float, scale))
    return keras.Model(inputs, within_scale, name="matrix_factorization")


# Ids are stripped of surrounding spaces when they are read, so none can equal this.
_UNKNOWN_ID = " unknown "
