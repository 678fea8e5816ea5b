"""Time per epoch and peak memory on generated long-tailed ratings.

    python -m benchmarks.large_fits                      3 and 32 million ratings, all methods
    python -m benchmarks.large_fits 100 --methods sgd --epochs 25

Each fit has a process of its own, which generates the ratings, splits them as the dashboard
does and trains with a validation part. Peak memory is that whole process's.
"""

import argparse
import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from multiprocessing import get_context

import mfcore
from benchmarks.generated import generated_ratings
from mfcore.data.splits import Split
from mfcore.fitting.warming import warm_method
from mfcore.model.memory import Size, needed_bytes
from mfcore.reading.limits import GB


def measure(millions: float, config: mfcore.Config, users: int | None, items: int | None) -> str:
    warm_method(config.method)
    parts = Split().apply(generated_ratings(int(millions * 1e6), users, items))
    train, validation = parts.train, parts.validation
    started = time.perf_counter()
    model = mfcore.fit(train, config, validation)
    whole = time.perf_counter() - started
    epoch = statistics.median(b.seconds - a.seconds for a, b in pairwise(model.history))
    size = Size(len(parts.ratings), len(train.users), len(train.items))
    cells = (
        f"{millions:g} million, {size.users:,} × {size.items:,}",
        config.method,
        f"{epoch:.2f} s",
        f"{epoch / len(train) * 1e9:.0f} ns",
        f"{whole:.1f} s ({config.epochs} epochs)",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / GB:.2f} GB",
        f"{needed_bytes(config, size) / GB:.2f} GB",
    )
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("millions", nargs="*", type=float, default=[3, 32])
    parser.add_argument("--methods", nargs="+", default=["keras", "sgd", "bayes"])
    for name, default in (("epochs", 4), ("k", 32), ("users", None), ("items", None)):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    print("| Ratings | Method | Epoch | Per rating | Whole fit | Peak | Estimate |")
    print("|---|---|---|---|---|---|---|")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for method in given.methods:
            config = mfcore.Config(method=method, k=given.k, epochs=given.epochs)
            for millions in given.millions:
                row = pool.submit(measure, millions, config, given.users, given.items)
                print(row.result(), flush=True)


if __name__ == "__main__":
    main()
