"""Every page, action and public call at five sizes of generated ratings.

python -m benchmarks.scale [--sizes 100K 1M] [--parts calls pages cold] [--rounds 3]

`pages` starts once the server and the browser have warmed up, and `cold` at once.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import mfcore
from benchmarks.common import timed
from benchmarks.generated import generated_ratings
from benchmarks.tour import time_pages
from mfcore.data.demo_titles import GENRES
from mfcore.data.ratings import Ratings
from mfcore.store.home import Store

SIZES = {
    "100K": (100_000, None, None),
    "1M": (1_000_000, None, None),
    "10M": (10_000_000, None, None),
    "32M": (32_000_000, None, None),
    "sparse": (2_000_000, 500_000, 200_000),
}
EPOCHS = 5


def stored_ratings(size: str, store: Store) -> Ratings:
    if not store.datasets.all():
        ratings = generated_ratings(*SIZES[size])
        random, count = np.random.default_rng(0), len(ratings.items)
        titles = {
            "title": "Generated film number " + ratings.items.ids,
            "year": random.integers(1950, 2020, count).astype(float),
            "genres": random.choice(list(GENRES), count),
        }
        store.datasets.add(replace(ratings, item_table=pd.DataFrame(titles)), size)
    return store.datasets.ratings(store.datasets.all()[0].id)


def time_calls(ratings: Ratings, folder: Path) -> dict[str, str]:
    figures = {}

    def clock(name: str, action, repeats: int = 1):  # noqa: ANN001, ANN202
        seconds, result = timed(action, repeats)
        figures[name] = f"{seconds:.2g}" if seconds < 10 else f"{seconds:.0f}"
        return result

    small = generated_ratings(20_000)  # loads the compiled code and TensorFlow
    for method in ("keras", "bayes", "sgd"):
        mfcore.fit(small, mfcore.Config(method=method, epochs=1)).recommend(small.users.ids[0])

    frame = clock("`ratings.frame`", lambda: ratings.frame)
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame), folder / "ratings.csv")
    users, items = frame.user[:: len(frame) // 100_000], frame.item[:: len(frame) // 100_000]
    del frame
    clock("`read_ratings`, CSV", lambda: len(mfcore.read_ratings(folder / "ratings.csv")))
    (folder / "ratings.csv").unlink()
    parts = clock("`Split.apply`", lambda: mfcore.Split().apply(ratings))
    config = mfcore.Config(method="sgd", epochs=EPOCHS)
    model = clock(
        f"`fit`, `sgd`, {EPOCHS} epochs", lambda: mfcore.fit(parts.train, config, parts.validation)
    )
    user, item = users.iloc[0], items.iloc[0]
    clock("`recommend`, first call", lambda: model.recommend(user))
    for name, action in {
        "`predict`, one pair": lambda: model.predict(user, item),
        "`predict`, 100,000 pairs": lambda: model.predict(users, items),
        "`predict_range`, 100,000 pairs": lambda: model.predict_range(users, items),
        "`recommend`": lambda: model.recommend(user),
        "`recommend`, a new user": lambda: model.recommend({item: 5}),
        "`similar`": lambda: model.similar(item),
        "`items_to_rate`": model.items_to_rate,
    }.items():
        clock(name, action, repeats=3)
    clock("`to_keras`", model.to_keras)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return figures | {"Peak memory with TensorFlow, GB": f"{peak:.1f}"}


def median_tour(store: Store, rounds: int, is_cold: bool) -> dict[str, str]:
    """Each round has a new server and browser. A job's row goes by its first number."""
    tours = [time_pages(store, EPOCHS, is_cold) for _ in range(rounds)]
    rows = {name: [tour[name] for tour in tours] for name in tours[0]}
    return {
        name: sorted(row, key=lambda figure: float(figure.split(",")[0]))[rounds // 2]
        for name, row in rows.items()
    }


def measure(size: str, part: str, folder: Path, rounds: int) -> None:
    store = Store(folder / size)
    ratings = stored_ratings(size, store)
    figures = (
        time_calls(ratings, folder)
        if part == "calls"
        else median_tour(store, rounds, part == "cold")
    )
    (folder / f"{size}-{part}.json").write_text(json.dumps(figures))


def print_table(part: str, folder: Path) -> None:
    files = {size: folder / f"{size}-{part}.json" for size in SIZES}
    columns = {size: json.loads(file.read_text()) for size, file in files.items() if file.exists()}
    print("\n| Seconds |", " | ".join(columns), "|\n|---|" + "---|" * len(columns))
    for name in dict.fromkeys(name for figures in columns.values() for name in figures):
        print(f"| {name} |", " | ".join(each.get(name, "") for each in columns.values()), "|")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--parts", nargs="+", default=["calls", "pages"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="reuse the ratings and figures in this folder")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.here:
        measure(arguments.sizes[0], arguments.parts[0], arguments.keep, arguments.rounds)
        return
    with tempfile.TemporaryDirectory() as temporary:
        folder = arguments.keep or Path(temporary)
        for part in arguments.parts:
            for size in arguments.sizes:  # each in a fresh process, for its own peak memory
                options = ["--here", "--sizes", size, "--parts", part, "--keep", folder]
                options += ["--rounds", str(arguments.rounds)]
                subprocess.run([sys.executable, "-m", __spec__.name, *options], check=True)
            print_table(part, folder)


if __name__ == "__main__":
    main()
