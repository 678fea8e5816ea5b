"""Sweeps and maps: their values, their verdicts, and the data of their charts."""

from dataclasses import replace

import pytest

from mfcore import Config, fit, read_ratings
from mfcore.data.splits import Split
from mfcore.evaluation.diagnosis import Diagnosis
from mfcore.jobs.tuning import tuning_folds
from mfcore.model.config import NUMBERS
from mfcore.present.charts.tuning import best_so_far, heat_map, placed, sweep_curves
from mfcore.present.verdict import Fit, verdict_of
from mfcore.store.home import Store
from mfcore.tuning.grids import cells, fill_grid
from mfcore.tuning.plans import Ending, Plan, Trial
from mfcore.tuning.space import map_grid, sweep_grid
from tests.browser.driver import add_finished_run
from tests.samples import small_ratings

SGD = Config(method="sgd")
UNDER, GOOD, OVER = Diagnosis.TOO_FEW_TASTES, Diagnosis.LEVELLED_OFF, Diagnosis.TURNED_WORSE
PARTS = Split().apply(small_ratings())


def filled(plan, earlier=(), parts=PARTS):
    trials = []
    fill_grid(tuning_folds(parts, plan), plan, list(earlier), lambda: False, trials.append)
    return trials


def made_up(grid, losses, diagnoses):
    plan = Plan(SGD, Split(), grid=grid)
    return plan, [
        Trial(cell, Ending.FINISHED, [loss], loss, 0.5, diagnosis=diagnosis)
        for cell, loss, diagnosis in zip(cells(plan), losses, diagnoses, strict=True)
    ]


@pytest.mark.parametrize(("method", "other"), [("sgd", "regularization"), ("bayes", "epochs")])
def test_a_map_is_eight_slider_steps_each_way(method, other):
    grid = map_grid(Config(method=method))
    assert list(grid) == ["k", other]
    for name, values in grid.items():
        assert len(values) == 8
        assert set(values) <= set(NUMBERS[name].steps)


def test_a_sweep_includes_the_present_value():
    assert 200 in sweep_grid(replace(SGD, k=200), "k")["k"]


def test_each_cell_scores_as_its_own_fit_does_and_is_tried_once():
    plan = Plan(SGD, Split(), grid={"k": [1, 4], "regularization": [0.02, 0.3]})
    trials = filled(plan)
    for trial in trials:
        model = fit(PARTS.train, trial.config(plan), PARTS.validation)
        assert trial.score == model.best_epoch.validation_rmse
        assert trial.train_score == model.history[-1].train_rmse
    assert len(trials) == 4
    assert filled(plan, earlier=trials[:3]) == trials[3:]


def test_a_real_sweep_overfits_at_one_end_and_underfits_at_the_other(real_data):
    parts = Split().apply(read_ratings(real_data / "ml-100k" / "u.data"))
    plan = Plan(SGD, Split(), grid={"regularization": [0.0, SGD.regularization, 0.9]})
    found = [cell.fit for cell in placed(plan, filled(plan, parts=parts))]

    assert found == [Fit.OVERFIT, Fit.GOOD, Fit.COLLAPSED]


def test_each_cell_gets_the_verdict_that_the_train_page_gives(tmp_path):
    plan = Plan(SGD, Split(), grid={"k": [1, 8, 128], "regularization": [0.0, 0.04, 0.9]})
    store = Store(tmp_path)
    dataset = store.datasets.add(PARTS.ratings, "small")
    found = placed(plan, filled(plan))

    for cell in found:
        run = store.runs.get(add_finished_run(store, dataset.id, cell.trial.config(plan)))
        verdict = verdict_of(run.config, store.runs.history(run.id), run.scores, dataset.scale)
        assert cell.fit is verdict.fit
    assert len({cell.fit for cell in found}) >= 3


def test_a_sweeps_verdicts_are_named_on_its_chart():
    plan, trials = made_up({"k": [1, 2, 3, 4]}, [1.0, 0.9, 0.901, 1.0], [UNDER, GOOD, GOOD, OVER])

    bands = sweep_curves(plan, trials[::-1]).layout.shapes

    names = ["Underfit", "A good fit", "Overfit"]
    assert [band.label.text for band in bands] == [f"<b>{name}</b>" for name in names]


def test_a_map_names_each_verdict_once_and_keeps_its_cells_in_place():
    plan, trials = made_up(
        {"k": [1, 64], "regularization": [0.01, 0.1, 0.5]},
        [1.01, 1.0, 1.0, 0.9, 1.1, 1.1],
        [UNDER, OVER, UNDER, GOOD, UNDER, UNDER],
    )

    tiles = heat_map(plan, trials[::-1])["series"][0]["data"]
    texts = {tuple(tile["value"][:2]): tile["label"]["formatter"] for tile in tiles}
    assert texts[1, 0] == "1.000\n{s|Overfit}"
    assert "★0.900" in texts[1, 1]
    assert sum("Underfit" in text for text in texts.values()) == 1
    half_done = heat_map(plan, trials[3:])["series"][0]["data"]
    assert [tile["value"] for tile in half_done] == [tile["value"] for tile in tiles]


def test_the_best_so_far_counts_only_finished_trials():
    endings = [Ending.DROPPED, Ending.FINISHED, Ending.DROPPED, Ending.FINISHED]
    trials = [Trial({}, e, [loss]) for e, loss in zip(endings, [1, 3, 0.5, 2], strict=True)]
    assert best_so_far(trials) == [None, 3, 3, 2]
