"""The textbook Keras recipe as its tutorial runs it, with none of the product's code."""

import numpy as np

from mfcore.data.ratings import Ratings


def run_textbook(train: Ratings, test: Ratings, epochs: int = 60) -> float:
    """Train on `train`, validating on `test` each epoch as the tutorial does; the test RMSE."""
    import keras
    from keras import layers, ops

    def embed(rows: keras.KerasTensor, count: int, width: int) -> keras.KerasTensor:
        penalty = keras.regularizers.l2(0.01)
        return layers.Embedding(count, width, embeddings_regularizer=penalty)(rows)

    def rmse(actual: keras.KerasTensor, predicted: keras.KerasTensor) -> keras.KerasTensor:
        return ops.sqrt(ops.mean(ops.square(actual - predicted)))

    user, item = keras.Input(shape=(1,)), keras.Input(shape=(1,))
    users, items = len(train.users), len(train.items)
    product = layers.Dot(axes=2)([embed(user, users, 200), embed(item, items, 200)])
    total = layers.Add()([product, embed(user, users, 1), embed(item, items, 1)])
    network = keras.Model([user, item], layers.Flatten()(total))
    network.compile(keras.optimizers.SGD(0.01), loss=rmse, metrics=[rmse])

    mean = train.values.mean()
    held_out = train.align(test)
    test_inputs = [held_out.user_rows, held_out.item_rows]
    network.fit(
        [train.user_rows, train.item_rows],
        train.values - mean,
        validation_data=(test_inputs, test.values - mean),
        epochs=epochs,
        batch_size=256,
        verbose=0,
    )
    predicted = network.predict(test_inputs, batch_size=4096, verbose=0).ravel() + mean
    return float(np.sqrt(np.mean((predicted - test.values) ** 2)))
