"""Each method's defaults on every real rating file: error against biases alone, and ranges.

    python -m benchmarks.defaults [NAME ...]

Exits with an error if a target is missed. Nothing here is timed.
"""

import sys
from pathlib import Path
from typing import Any

import numpy as np

import mfcore
from benchmarks.common import data_folder, factors_rmse, held_out_rmse
from mfcore.data.ratings import Ratings
from mfcore.data.splits import Parts, Split
from mfcore.model.biases import fit_biases

FILES: dict[str, tuple[str, dict[str, Any]]] = {
    "100K": ("ml-100k/u.data", {}),
    "1M": ("ml-1m/ratings.dat.gz", {}),
    "latest-small": ("ml-latest-small/ratings.csv", {}),
    "FilmTrust": ("filmtrust/ratings.txt", {}),
    "Jester": ("jester/jester-data-1.zip", {}),
    "Book-Crossing": ("book-crossing/BX-Book-Ratings.csv", {"not_rated": 0}),
    "Book-Crossing-with-zeros": ("book-crossing/BX-Book-Ratings.csv", {"not_rated": None}),
    "KMRD": ("kmrd/rates.csv", {}),
}
MOST_ERROR_RATIO = {"keras": 1.001, "sgd": 1.001, "bayes": 1.0}


def read_parts(folder: Path, name: str) -> Parts:
    path, choices = FILES[name]
    return Split().apply(mfcore.read_ratings(folder / path, **choices))


def biases_rmse(parts: Parts) -> float:
    """The test error of biases alone, shrunk as suits the validation part best."""
    models = [fit_biases(parts.train, shrinkage) for shrinkage in (1.0, 2.0, 3.0, 5.0, 10.0, 25.0)]
    best = min(models, key=lambda model: factors_rmse(model, parts.train, parts.validation))
    return factors_rmse(best, parts.train, parts.test)


def coverage(model: mfcore.Model, test: Ratings) -> list[float]:
    """The share of ratings within 80% ranges: for the lightest, middle and heaviest raters."""
    frame = test.frame
    low, high = model.predict_range(frame.user, frame.item, level=0.8)
    covered = (low <= test.values) & (test.values <= high)
    activity = np.append(model.ratings.per_user, 0)[model.ratings.align(test).user_rows]
    thirds = np.array_split(np.argsort(activity, kind="stable"), 3)
    return [float(covered[third].mean()) for third in thirds]


def main(names: list[str]) -> None:
    print("| File | Biases alone | Method | RMSE | Against biases | Light | Middle | Heavy |")
    print("|---|---|---|---|---|---|---|---|")
    missed = []
    for name in names:
        parts = read_parts(data_folder(), name)
        baseline = biases_rmse(parts)
        for method in MOST_ERROR_RATIO:
            model = mfcore.fit(parts.train, mfcore.Config(method=method), parts.validation)
            rmse, shares = held_out_rmse(model, parts.test), coverage(model, parts.test)
            cells = [name, f"{baseline:.4f}", method, f"{rmse:.4f}", f"{rmse / baseline - 1:+.1%}"]
            print("|", " | ".join(cells + [f"{share:.1%}" for share in shares]), "|", flush=True)
            if rmse > MOST_ERROR_RATIO[method] * baseline:
                missed.append(f"{method}'s error on {name}")
            if not all(0.77 <= share <= 0.83 for share in shares):
                missed.append(f"{method}'s ranges on {name}")
    if missed:
        raise SystemExit(f"Missed: {', '.join(missed)}.")


if __name__ == "__main__":
    main(sys.argv[1:] or list(FILES))
