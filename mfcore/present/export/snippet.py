"""The few lines of Python that reproduce a run."""

from dataclasses import asdict, replace
from typing import Any

from mfcore.data.demo import DEMOS
from mfcore.store.datasets import Dataset
from mfcore.store.runs import Run

_LINE_LENGTH = 88


def snippet(dataset: Dataset, run: Run) -> str:
    """Users' text enters only as Python literals, so that none of it can become code."""
    imports, reading = _reading(dataset)
    # A stopped run did fewer epochs than it was set to.
    config = replace(run.config, epochs=run.last_epoch.number) if run.last_epoch else run.config
    lines = [
        *imports,
        "",
        *reading,
        _call("split = mfcore.Split", [], asdict(run.split)),
        _call("config = mfcore.Config", [], config.used()),
        "",
        "parts = split.apply(ratings)",
        "model = mfcore.fit(parts.train, config, validation=parts.validation, on_epoch=print)",
        "model = model.hiding(ratings)  # lists leave out what a user rated in any part",
        *["# The data set's rules are in the saved model. Here, pass them as exclude= and only=."]
        * bool(dataset.rules_file),
        "print(model.recommend(ratings.frame['user'][0])[['title', 'predicted']])",
    ]
    return "\n".join(lines) + "\n"


def needed_files(dataset: Dataset) -> list[str]:
    """The names of the files that the snippet names."""
    names = [dataset.origin.file, *map(dataset.origin.keywords.get, ("items", "users", "test"))]
    return [name for name in [*names, *dataset.origin.keywords.get("newer", ())] if name]


def _reading(dataset: Dataset) -> tuple[list[str], list[str]]:
    origin = dataset.origin
    if origin.source:
        generate = DEMOS[origin.source].generate
        imports = ["import mfcore", f"from {generate.__module__} import {generate.__name__}"]
        return imports, [f"ratings = {generate.__name__}()"]
    if not origin.file:  # stored from Python, not read by the Data page
        return ["import mfcore"], ["ratings = mfcore.read_ratings('ratings.csv')  # your file"]
    call = _call("ratings = mfcore.read_ratings", [origin.file], origin.keywords)
    return ["import mfcore"], [call]


def _call(start: str, values: list[Any], keywords: dict[str, Any]) -> str:
    arguments = [*map(repr, values), *(f"{name}={value!r}" for name, value in keywords.items())]
    line = f"{start}({', '.join(arguments)})"
    if len(line) <= _LINE_LENGTH:
        return line
    rows = [""]
    for argument in arguments:
        if rows[-1] and len(rows[-1]) + len(argument) > _LINE_LENGTH - 6:
            rows.append("")
        rows[-1] += f" {argument},"
    return "\n".join([f"{start}(", *(f"   {row}" for row in rows), ")"])
