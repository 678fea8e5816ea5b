"""The same network, with a large batch worked through in chunks.

Left to XLA, each step writes out all the rows that it looks up, and then their gradients. Those
arrays outgrow the processor's cache, and most of the step goes on fetching memory for them.
"""

from typing import Any

from mfcore.model.network import keras  # isort: skip  (sets TensorFlow up)
import tensorflow as tf  # isort: skip

CHUNK = 4096


def tables_of(network: keras.Model) -> dict[str, keras.Variable]:
    """By their layers' names, which are those of `Factors`."""
    return {table.path.split("/")[-2]: table for table in network.trainable_variables}


class Chunked(keras.Model):
    def __init__(self, network: keras.Model) -> None:
        super().__init__()
        self.network, self.built = network, True

    def call(self, rows: Any) -> Any:
        tables = {name: tf.convert_to_tensor(each) for name, each in tables_of(self).items()}
        offsets = _dot(tables["user_factors"], tables["item_factors"], *rows)[:, None]
        for name, own in zip(("user_bias", "item_bias"), rows, strict=True):
            offsets += tf.gather(tables[name], own) if name in tables else 0.0
        return offsets


def _dot(users: Any, items: Any, user_rows: Any, item_rows: Any) -> Any:
    size = user_rows.shape[0]

    def chunks(column: Any) -> Any:
        return tf.reshape(tf.pad(column, [[0, -size % CHUNK]]), [-1, CHUNK])

    rows = chunks(user_rows), chunks(item_rows)

    @tf.custom_gradient
    def dot(*tables: Any) -> Any:
        def forward(chunk: Any) -> Any:
            return tf.reduce_sum(tf.gather(tables[0], chunk[0]) * tf.gather(tables[1], chunk[1]), 1)

        def gradient(upstream: Any) -> Any:
            def add(sums: Any, chunk: Any) -> Any:
                return tuple(
                    tf.tensor_scatter_nd_add(
                        sums[own],
                        chunk[own][:, None],
                        chunk[2] * tf.gather(tables[other], chunk[other]),
                    )
                    for own, other in ((0, 1), (1, 0))
                )

            pulls = chunks(upstream)[:, :, None]
            return tf.foldl(add, (*rows, pulls), tuple(map(tf.zeros_like, tables)))

        products = tf.map_fn(forward, rows, fn_output_signature=tf.float32)
        return tf.reshape(products, [-1])[:size], gradient

    return dot(users, items)
