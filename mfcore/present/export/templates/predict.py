"""Predict with plain Keras: python predict.py USER ITEM [ITEM ...]"""

import sys
from pathlib import Path

import keras
import tensorflow as tf

if len(sys.argv) < 3:
    sys.exit(__doc__)
user, *items = sys.argv[1:]

model = keras.saving.load_model(Path(__file__).with_name("model.keras"))
# Ids go in as text. An unknown one gets the mean plus whichever bias is known.
predicted = model([tf.constant([user] * len(items)), tf.constant(items)])

for item, rating in zip(items, predicted.numpy(), strict=True):
    print(f"{user}\t{item}\t{rating:.4f}")
