"""The Keras method beside the textbook recipe: `python -m benchmarks.keras_method`."""

import mfcore
from benchmarks.common import held_out_rmse, published_split, timed
from benchmarks.textbook import run_textbook
from mfcore.model.presets import PRESETS


def main() -> None:
    train, test = published_split("100K")
    loading, _ = timed(lambda: mfcore.fit(train, mfcore.Config(epochs=1)))
    print(f"Loading TensorFlow and a first epoch: {loading:.1f} s")
    run_textbook(train, test, epochs=1)
    as_written, rmse = timed(lambda: run_textbook(train, test))
    print(f"100K, textbook recipe as written: RMSE {rmse:.4f}, {as_written:.1f} s")

    textbook = PRESETS["Textbook Keras"].config
    fits = {
        # Its curves are drawn, as the tutorial's are, but the last epoch is the one scored.
        "textbook preset": (lambda: mfcore.fit(train, textbook, test), 1),
        "defaults": (lambda: mfcore.fit(train), 5),
    }
    for name, (action, repeats) in fits.items():
        seconds, model = timed(action, repeats)
        rmse = model.history[-1].validation_rmse or held_out_rmse(model, test)
        print(f"100K, {name}: RMSE {rmse:.4f}, {seconds:.2f} s, {as_written / seconds:.1f}× faster")

    train, test = published_split("1M")
    seconds, model = timed(lambda: mfcore.fit(train), 3)
    print(f"1M, defaults: RMSE {held_out_rmse(model, test):.4f}, {seconds:.2f} s")


if __name__ == "__main__":
    main()
