"""The methods beside Cornac, myFM, Surprise and the textbook recipe: test error against time.

    python -m benchmarks.methods [100K] [u1] [1M]

Needs the peers' environment. Rewrites those splits' rows in docs/benchmarks/methods.csv, and
from that file the table in methods.md and the chart methods.svg.
"""

import re
import statistics
import sys
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import mfcore
from benchmarks.common import held_out_rmse, published_split, timed
from benchmarks.peers import Contender, cornac_mf, myfm_gibbs, surprise_svd
from benchmarks.textbook import run_textbook
from mfcore.data.ratings import Ratings
from mfcore.fitting.warming import warm_method
from mfcore.model.registry import METHODS

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks" / "methods.md"
SPLITS = ("100K", "u1", "1M")

# Ours were chosen on a validation part cut from the training part.
QUICK_SGD = {
    "100K": {"k": 16, "learning_rate": 0.15, "regularization": 0.03},
    "1M": {"k": 16, "learning_rate": 0.2, "regularization": 0.03},
}
BEST_BAYES = {"u1": {"epochs": 300}, "1M": {"k": 110, "epochs": 150}}

SGD_TARGET = {"100K": 0.910, "1M": 0.847}
# Cornac races with whichever of these (k, learning rate, penalty) is first at the test target.
CORNAC = {
    "100K": [(64, 0.02, 0.04), (32, 0.02, 0.04), (64, 0.03, 0.05), (32, 0.03, 0.05)],
    "1M": [(16, 0.02, 0.035), (32, 0.02, 0.035), (32, 0.01, 0.035)],
}
MYFM = {"100K": (10, 200), "u1": (10, 200), "1M": (32, 150)}
SURPRISE = {
    "100K": {"n_epochs": 40, "lr_all": 0.01, "reg_all": 0.1},
    "1M": {"n_epochs": 40, "lr_all": 0.007, "reg_all": 0.05},
}
MOST_EPOCHS = 32
RACE_REPEATS = 9


class Result(NamedTuple):
    system: str
    settings: str
    rmse: float
    seconds: float
    speedup: float | None = None  # over the peer in the row before


def ours(train: Ratings, test: Ratings) -> Contender:
    # A fresh copy each time, so that no fit finds the counts of an earlier one.
    return Contender(
        lambda **settings: mfcore.fit(replace(train), mfcore.Config(**settings)),
        lambda model: held_out_rmse(model, test),
    )


def measured(system: str, contender: Contender, repeats: int, **settings: Any) -> Result:
    seconds, model = timed(partial(contender.fit, **settings), repeats)
    shown = ", ".join(f"{name} {value}" for name, value in settings.items() if name != "method")
    return Result(system, shown or "defaults", contender.rmse(model), seconds)


def reaching(target: float, contender: Contender, **settings: Any) -> dict[str, Any] | None:
    """The settings with the fewest epochs that reach the target, if any do."""

    def reaches(epochs: int) -> bool:
        return contender.rmse(contender.fit(epochs=epochs, **settings)) <= target

    most = 1
    while not reaches(most):
        if most == MOST_EPOCHS:
            return None
        most = min(most + 1 + most // 3, MOST_EPOCHS)
    return settings | {"epochs": bisect_left(range(most), True, lo=most * 2 // 3 or 1, key=reaches)}


def race_cornac(name: str, train: Ratings, test: Ratings) -> list[Result]:
    target, cornac, product = SGD_TARGET[name], cornac_mf(train, test), ours(train, test)
    arrivals = [
        reaching(target, cornac, k=k, learning_rate=rate, lambda_reg=penalty)
        for k, rate, penalty in CORNAC[name]
    ]
    theirs = min(filter(None, arrivals), key=lambda each: measured("", cornac, 3, **each).seconds)
    quick = reaching(target, product, method="sgd", **QUICK_SGD[name])
    assert quick, f"sgd never reaches {target}"
    # In turns, so that a slow spell of the machine slows both.
    rounds = [
        (
            measured(f"Cornac, to {target:.3f}", cornac, 1, **theirs),
            measured(f"sgd, to {target:.3f}", product, 1, **quick),
        )
        for _ in range(RACE_REPEATS)
    ]
    peer, own = (
        results[0]._replace(
            rmse=statistics.median(result.rmse for result in results),
            seconds=statistics.median(result.seconds for result in results),
        )
        for results in zip(*rounds, strict=True)
    )
    return [peer, own._replace(speedup=peer.seconds / own.seconds)]


def race_myfm(name: str, train: Ratings, test: Ratings, repeats: int) -> list[Result]:
    (rank, sweeps), product = MYFM[name], ours(train, test)
    peer = measured("myFM", myfm_gibbs(train, test), repeats, rank=rank, sweeps=sweeps)
    quick = reaching(peer.rmse, product, method="bayes")
    assert quick, "bayes never reaches myFM's error"
    own = measured("bayes, to myFM's error", product, 5, **quick)
    full = measured("bayes", product, repeats, method="bayes")
    return [peer, *(each._replace(speedup=peer.seconds / each.seconds) for each in (own, full))]


def results(name: str) -> Iterator[Result]:
    train, test = published_split(name)
    product, repeats = ours(train, test), 1 if name == "1M" else 3
    if name in SGD_TARGET:
        yield from race_cornac(name, train, test)
        yield measured("sgd", product, 5, method="sgd")
        yield measured("keras", product, repeats, method="keras")
        yield measured("Surprise", surprise_svd(train, test), repeats, **SURPRISE[name])
    yield from race_myfm(name, train, test, repeats)
    if name == "100K":
        seconds, rmse = timed(partial(run_textbook, train, test))
        yield Result("Textbook recipe", "as written", rmse, seconds)
    elif name == "u1":
        described = ours(*published_split(name, side_files=True))
        yield measured("bayes, side files", described, 1, method="bayes")
        yield measured("bayes, side files, long", described, 1, method="bayes", **BEST_BAYES[name])
    else:
        yield measured("bayes, long", product, 1, method="bayes", **BEST_BAYES[name])


def write_table(frame: pd.DataFrame) -> None:
    lines = ["| Split | System | Settings | Test RMSE | Fit | Faster than the peer |"]
    lines.append("|---|---|---|---|---|---|")
    for row in frame.itertuples():
        speedup = "" if pd.isna(row.speedup) else f"{row.speedup:.1f}×"
        cells = row.split, row.system, row.settings, f"{row.rmse:.4f}", f"{row.seconds:.3g} s"
        lines.append(f"| {' | '.join(cells)} | {speedup} |")
    table = "\n".join(["<!-- table -->", *lines, "<!-- end of table -->"])
    text = PAGE.read_text(encoding="utf-8")
    marked = re.compile("<!-- table -->.*<!-- end of table -->", re.DOTALL)
    PAGE.write_text(marked.sub(table, text), encoding="utf-8")


def write_chart(frame: pd.DataFrame) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 4.4), layout="constrained")
    for axes, name in zip(figure.subplots(1, 2), SGD_TARGET, strict=True):
        rows = frame[frame.split == name]
        # The textbook recipe's error would flatten all others, so it is pinned to the top.
        ceiling = rows.rmse[rows.system != "Textbook recipe"].max() + 0.012
        for row in rows.itertuples():
            is_ours, is_pinned = row.system.split(",")[0] in METHODS, row.rmse > ceiling
            place, colour = (row.seconds, min(row.rmse, ceiling)), "#0072b2" if is_ours else "0.35"
            axes.plot(*place, "o" if is_ours else "^" if is_pinned else "s", color=colour)
            label = f"{row.system}: {row.rmse:.2f}" if is_pinned else row.system
            offset = (0, -14) if is_ours else (0, 7)
            axes.annotate(label, place, offset, textcoords="offset points", ha="center", c=colour)
        axes.set(xscale="log", xlabel="Seconds to fit", ylabel="Test RMSE")
        axes.set_title(f"MovieLens {name}: lower left is better")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.margins(0.18, 0.12)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None})


def main(names: list[str]) -> None:
    for method in METHODS:
        warm_method(method)
    stored = PAGE.with_suffix(".csv")
    frames = dict(list(pd.read_csv(stored).groupby("split"))) if stored.exists() else {}
    for name in names:
        rows = []
        for result in results(name):
            print(name, *result, sep=" | ", flush=True)
            rows.append({"split": name, **result._asdict()})
        frames[name] = pd.DataFrame(rows)
        frame = pd.concat([frames[each] for each in SPLITS if each in frames])
        frame.to_csv(stored, index=False, float_format="%.5g")
        write_table(frame)
        write_chart(frame)


if __name__ == "__main__":
    main(sys.argv[1:] or list(SPLITS))
