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
from mfcore.data.ratings import Kind
from mfcore.jobs.context import Lane
from mfcore.jobs.lists import prepare_report_card
from mfcore.jobs.loading import Request, Source, load
from mfcore.jobs.supervisor import Supervisor
from mfcore.jobs.training import start_run
from mfcore.jobs.tuning import start_search
from mfcore.store.database import MIGRATIONS
from mfcore.store.home import Store
from mfcore.store.searches import Plan
from tests.browser.driver import wait_until
from tests.samples import small_ratings

FOLDER = Path(__file__).parent


def contents(store):
    """What a user would miss if it changed."""
    found = {}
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
            parts = store.datasets.parts(dataset.id, ratings, run.split)
            model = store.runs.model(run, parts)
            found[f"run {run.id}"] = {
                "about": [run.name, run.note, run.config.method, run.config.k, len(parts.test)],
                "curve": [epoch.loss for epoch in model.history],
                "score": run.scores.rmse or run.scores.ndcg,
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


def fill(supervisor):
    store = supervisor.store
    ratings = add_uploaded_ratings(store)
    plays = small_ratings(40, 24, seed=1)
    plays = replace(plays, kind=Kind.COUNTS, values=np.square(plays.values))
    counts = store.datasets.add(plays, "Generated plays").id
    for dataset, method, by in [
        *((ratings, *how) for how in [("keras", "random"), ("sgd", "latest"), ("bayes", "date")]),
        (counts, "sgd", "random"),
    ]:
        config = Config(method=method, k=2, epochs=4)
        run_id = start_run(supervisor, dataset, config, Split(by), f"By {method}")
        store.runs.annotate(run_id, "A note")
    start_search(supervisor, ratings, Plan(Config(method="sgd"), Split(), grid={"k": [1, 2]}))
    wait_until(lambda: not store.jobs.active())
    supervisor.submit(prepare_report_card, Lane.SIDE, run_id=1)
    wait_until(lambda: not store.jobs.active())


def main():
    name = FOLDER / f"format-{len(MIGRATIONS)}"
    with tempfile.TemporaryDirectory() as home:
        store = Store(Path(home))
        with closing(Supervisor(store)) as supervisor:
            supervisor.start()
            fill(supervisor)
        expected = json.dumps(contents(store), indent=1, ensure_ascii=False)
        store.database.close()
        for folder in ("servers", "scratch"):
            shutil.rmtree(Path(home, folder))
        name.with_suffix(".json").write_text(expected + "\n", encoding="utf-8")
        shutil.make_archive(str(name), "zip", home)


if __name__ == "__main__":
    main()
