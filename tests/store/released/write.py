"""Write the fixture for this release's format: `python -m tests.store.released.write`.

Run it once for each new format version. The fixtures of released versions never change.
"""

import json
import shutil
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from mfcore import Config, Split
from mfcore.data.feedback import Feedback
from mfcore.jobs.derived import Derived
from mfcore.jobs.loading import load
from mfcore.jobs.requests import Request
from mfcore.store.datasets import Source
from mfcore.store.home import Store
from mfcore.store.migrations import MIGRATIONS
from mfcore.tuning.plans import Plan
from mfcore.workspace.workspace import Workspace
from tests.browser.driver import wait_until
from tests.samples import small_ratings

FOLDER = Path(__file__).parent


def contents(store):
    """What a user would miss if it changed."""
    found, derived = {}, Derived(store)
    for dataset in store.datasets.all():
        ratings = store.datasets.ratings(dataset.id)
        frame = ratings.frame
        found[dataset.name] = {
            "rows": frame.astype(str).agg(" ".join, axis=1)[::25].tolist(),
            "count": len(frame),
            "titles": ratings.titles[:3].tolist(),
            "notes": dataset.notes,
            "trials": [
                [trial.loss for trial in store.searches.trials(search.id)]
                for search in store.searches.all(dataset.id)
            ],
        }
        for run in store.runs.all(dataset.id):
            parts, model = derived.parts(dataset.id, run.split), derived.model(run)
            found[f"run {run.id}"] = {
                "about": [run.name, run.note, run.config.method, run.config.k, len(parts.test)],
                "curve": [epoch.loss for epoch in model.history],
                "score": run.scores.model[dataset.metric.name],
                "predicted": model.predict(frame.user[:8], frame.item[:8]).tolist(),
                "picks": model.recommend(frame.user[0], 3)["item"].tolist(),
            }
    return found


def add_uploaded_ratings(store):
    frame = small_ratings(40, 24).frame.assign(time=lambda table: 10**9 + 3600 * table.index)
    store.scratch.mkdir(exist_ok=True)
    texts = {
        "ratings": frame.to_csv(index=False) + "1,1,n/a,1000000000\n",
        "items": "item,title,genres\n"
        + "".join(f"{n},Générique 영화 {n} ({1990 + n}),Drama\n" for n in range(1, 26)),
        "users": "user,age\n" + "".join(f"{n},{20 + n}\n" for n in range(1, 41)),
    }
    sources = {}
    for role, text in texts.items():
        (store.scratch / role).write_text(text, encoding="utf-8")
        sources[role] = Source(f"{role}.csv", str(store.scratch / role))
    return load(store, Request("Generated ratings", sources)).dataset_id


def fill(workspace):
    store = workspace.store
    ratings = add_uploaded_ratings(store)
    plays = small_ratings(40, 24, seed=1)
    plays = replace(plays, feedback=Feedback.COUNTS, values=np.square(plays.values))
    counts = store.datasets.add(plays, "Generated plays").id
    for dataset, method, by in [
        *((ratings, *how) for how in [("keras", "random"), ("sgd", "latest"), ("bayes", "date")]),
        (counts, "als", "random"),
    ]:
        config = Config(method=method, k=2, epochs=4)
        run_id = workspace.start_run(dataset, config, Split(by), f"By {method}")
        store.runs.annotate(run_id, "A note")
    workspace.start_search(ratings, Plan(Config(method="sgd"), Split(), grid={"k": [1, 2]}))
    wait_until(lambda: not store.jobs.active())


def main():
    name = FOLDER / f"format-{len(MIGRATIONS)}"
    with tempfile.TemporaryDirectory() as home:
        store = Store(Path(home))
        with closing(Workspace(store)) as workspace:
            fill(workspace)
        expected = json.dumps(contents(store), indent=1, ensure_ascii=False)
        store.database.close()
        for folder in ("servers", "scratch"):
            shutil.rmtree(Path(home, folder))
        name.with_suffix(".json").write_text(expected + "\n", encoding="utf-8")
        shutil.make_archive(str(name), "zip", home)


if __name__ == "__main__":
    main()
