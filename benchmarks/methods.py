"""The methods beside Cornac, myFM and Surprise: test error against time, as a Markdown table.

    python -m benchmarks.methods [100K] [u1] [1M]

Needs the peers' environment. In a race, both sides have their epochs cut to the fewest that reach
one error: that of the peer's recommended settings, rounded up to three decimals.
"""

import math
import statistics
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import mfcore
from benchmarks.common import held_out_rmse, published_split, timed
from benchmarks.peers import Contender, cornac_mf, myfm_sweeps, surprise_svd
from mfcore.data.ratings import Ratings
from mfcore.fitting.warming import warm_method

# Chosen on a validation part cut from the training part.
QUICK_SGD = [
    {"k": 16, "learning_rate": 0.15, "regularization": 0.03, "prior": False},
    {"k": 48, "learning_rate": 0.15, "regularization": 0.035, "prior": False},
    {"k": 16, "learning_rate": 0.2, "regularization": 0.03, "prior": False},
]
# K, epochs, learning rate and penalty. The first ones are its best; any may run a race.
CORNAC = {
    "100K": [(64, 15, 0.02, 0.04), (32, 0, 0.02, 0.04), (64, 0, 0.03, 0.05), (32, 0, 0.03, 0.05)],
    "1M": [(16, 15, 0.02, 0.035), (32, 30, 0.01, 0.035), (32, 0, 0.02, 0.035)],
    "u1": [],
}
MYFM = {"100K": (10, 200), "u1": (10, 200), "1M": (32, 150)}
SURPRISE = {
    "100K": {"n_epochs": 40, "lr_all": 0.01, "reg_all": 0.1},
    "1M": {"n_epochs": 40, "lr_all": 0.007, "reg_all": 0.05},
}
EPOCHS = (*range(1, 16), 17, 19, 21, 23, 25, 27, 30)


class Result(NamedTuple):
    system: str
    settings: str
    rmse: float
    seconds: float
    beside: Result | None = None


def ours(train: Ratings, test: Ratings) -> Contender:
    # A fresh copy each time, so that no fit finds what an earlier one worked out.
    return Contender(
        lambda **settings: mfcore.fit(replace(train), mfcore.Config(**settings)),
        lambda model: held_out_rmse(model, test),
    )


def measured(system: str, contender: Contender, repeats: int, **settings: Any) -> Result:
    fits = [timed(partial(contender.fit, **settings)) for _ in range(repeats)]
    shown = ", ".join(f"{name} {value}" for name, value in settings.items() if name != "method")
    error = statistics.median(contender.rmse(model) for _, model in fits)
    return Result(system, shown or "defaults", error, statistics.median(each for each, _ in fits))


def quickest(system: str, contender: Contender, target: float, options: list[dict]) -> Result:
    """Of these settings, the one that is first at the target."""
    arrivals = []
    for settings in options:
        for epochs in EPOCHS:
            result = measured(system, contender, 1, **settings | {"epochs": epochs})
            if arrivals and result.seconds > 2 * min(each.seconds for each in arrivals):
                break
            if result.rmse <= target:
                name = f"{system}, to {target:.3f}"
                arrivals.append(measured(name, contender, 5, **settings | {"epochs": epochs}))
                break
    return min(arrivals, key=lambda each: each.seconds)


def results(name: str) -> Iterator[Result]:
    train, test = published_split(name)
    product, is_small = ours(train, test), name != "1M"
    names = "k", "epochs", "learning_rate", "lambda_reg"
    options = [dict(zip(names, each, strict=True)) for each in CORNAC[name]]
    cornac = cornac_mf(train, test) if options else None
    for settings in (each for each in options if each["epochs"]):
        yield (whole := measured("Cornac", cornac, 5, **settings))
        target = math.ceil(1000 * whole.rmse) / 1000
        cut = quickest("Cornac", cornac, target, options)
        yield (cut := min(cut, whole._replace(system=cut.system), key=lambda each: each.seconds))
        own = quickest("sgd", product, target, [{"method": "sgd"} | each for each in QUICK_SGD])
        yield own._replace(beside=cut)
    if name in SURPRISE:
        yield measured("Surprise", surprise_svd(train, test), 1 + 2 * is_small, **SURPRISE[name])

    rank, count = MYFM[name]
    sweeps = [
        Result("myFM", f"rank {rank}, sweeps {number}", *sweep)
        for number, sweep in enumerate(myfm_sweeps(train, test, rank, count), 1)
    ]
    yield (whole := sweeps[-1])
    for method in ("sgd", "keras", "bayes"):
        repeats = 5 if method == "sgd" else 3
        yield measured(method, product, repeats, method=method)._replace(beside=whole)
    target = math.ceil(1000 * whole.rmse) / 1000
    cut = next(each for each in sweeps if each.rmse <= target)
    yield (cut := cut._replace(system=f"myFM, to {target:.3f}"))
    yield quickest("sgd", product, target, [{"method": "sgd"}])._replace(beside=cut)


def main(names: list[str]) -> None:
    for method in ("sgd", "keras", "bayes"):
        print(f"Loading and compiling {method}: {timed(partial(warm_method, method))[0]:.1f} s")
    print("| Split | System | Settings | Test RMSE | Fit | Faster |\n|---|---|---|---|---|---|")
    for name in names:
        for system, settings, rmse, seconds, peer in results(name):
            lead = f"{peer.seconds / seconds:.1f}× {peer.system.split(',')[0]}" if peer else ""
            cells = name, system, settings, f"{rmse:.4f}", f"{seconds:.3g} s", lead
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or list(MYFM))
