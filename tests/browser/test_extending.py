"""A new method is one file, and so is a new metric."""

import shutil

from numba.core.caching import UserProvidedCacheLocator
from playwright.sync_api import expect

from mfcore.numerics.compiled import _cache_folder, compiled_sources
from tests.browser.driver import ROOT, button, go_to, visit
from tests.samples import small_ratings

_subfolder = UserProvidedCacheLocator.get_suitable_cache_subpath
METHOD = """
import numpy as np
from mfcore.data.feedback import Feedback
from mfcore.methods.task import Snapshot
from mfcore.model.factors import Factors
from mfcore.model.registry import method

@method("toy", "Toy", "Guesses.", feedback=Feedback.RATINGS, defaults={"k": 2, "epochs": 3})
def train(task):
    sides = task.ratings.users, task.ratings.items
    biases = [np.zeros(len(side), np.float32) for side in sides]
    tastes = [np.full((len(side), task.config.k), 0.1, np.float32) for side in sides]
    for _ in task.epochs:
        task.report(Snapshot(Factors(0.0, *biases, *tastes), dict))
"""
METRIC = """
from mfcore.metrics.metric import Lists, metric

@metric("First-place hits", Lists, higher_is_better=True)
def first_place(lists):
    "Whether they liked the first pick."
    return lists.found[:, 0]
"""


def test_a_toy_method_and_a_toy_metric_appear_on_the_pages(page, serve, store, tmp_path):
    for name in ("mfcore", "pages", ".streamlit"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "app.py", tmp_path)
    (tmp_path / "mfcore/methods/toy.py").write_text(METHOD)
    (tmp_path / "mfcore/metrics/toy.py").write_text(METRIC)
    # The same kernels lie elsewhere now, and compiling them again would take half a minute.
    cache = _cache_folder()
    (own := tmp_path / "compiled" / cache.name).mkdir(parents=True)
    for path in compiled_sources():
        old, new = map(_subfolder, (path, tmp_path / path.relative_to(ROOT)))
        if (cache / old).exists():
            shutil.copytree(cache / old, own / new, dirs_exist_ok=True)
    store.datasets.add(small_ratings(), "Films")
    visit(page, serve(cwd=tmp_path, env={"NUMBA_CACHE_DIR": str(tmp_path)}).url)

    page.get_by_role("radio", name="Toy").click()
    button(page, "Train").click()
    expect(page.get_by_text("Run 1 · Toy, K 2, 3 epochs").last).to_be_visible()
    expect(page.get_by_text("Typically off by")).to_be_visible()

    go_to(page, "Evaluate")
    page.get_by_role("tab", name="Top-ten lists").click()
    expect(page.get_by_role("row", name="First-place hits")).to_contain_text("0.")
    expect(page.get_by_text("Whether they liked the first pick.")).to_be_visible()
