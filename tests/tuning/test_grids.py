"""Sweeps and maps: their values, their regions, and the data of their charts."""

from dataclasses import replace

import pytest

from mfcore import Config, fit, read_ratings
from mfcore.charts.tuning import best_so_far, heat_map, placed, sweep_curves
from mfcore.data.ratings import Kind
from mfcore.data.splits import Split
from mfcore.jobs.tuning import tuning_folds
from mfcore.model.config import NUMBERS
from mfcore.store.searches import Ending, Plan, Trial
from mfcore.tuning.grids import Region, cells, fill_grid, regions
from mfcore.tuning.space import map_grid, sweep_grid
from tests.samples import small_ratings

SGD = Config(method="sgd")
PARTS = Split().apply(small_ratings())


def filled(plan, earlier=(), parts=PARTS):
    trials = []
    fill_grid(tuning_folds(parts, plan), plan, list(earlier), lambda: False, trials.append)
    return trials


def made_up(grid, losses):
    plan = Plan(SGD, Split(), grid=grid)
    return plan, [
        Trial(cell, Ending.FINISHED, [loss], loss, 0.5) if loss else Trial(cell, Ending.DIVERGED)
        for cell, loss in zip(cells(plan), losses, strict=True)
    ]


@pytest.mark.parametrize(("method", "other"), [("sgd", "regularization"), ("bayes", "epochs")])
def test_a_map_is_eight_slider_steps_each_way(method, other):
    grid = map_grid(Config(method=method), Kind.RATINGS)
    assert list(grid) == ["k", other]
    for name, values in grid.items():
        assert len(values) == 8
        assert set(values) <= set(NUMBERS[name].steps)


def test_a_sweep_includes_the_present_value():
    assert 200 in sweep_grid(replace(SGD, k=200), Kind.RATINGS, "k")["k"]


def test_each_cell_scores_as_its_own_fit_does_and_is_tried_once():
    plan = Plan(SGD, Split(), grid={"k": [1, 4], "regularization": [0.02, 0.3]})
    trials = filled(plan)
    for trial in trials:
        model = fit(PARTS.train, trial.config(plan), PARTS.validation)
        assert trial.score == model.best_epoch.validation_rmse
        assert trial.train_rmse == model.history[-1].train_rmse
    assert len(trials) == 4
    assert filled(plan, earlier=trials[:3]) == trials[3:]


def test_a_real_sweep_overfits_at_one_end_and_underfits_at_the_other(real_data):
    parts = Split().apply(read_ratings(real_data / "ml-100k" / "u.data"))
    plan = Plan(SGD, Split(), grid={"regularization": [0.0, SGD.regularization, 0.9]})
    found = [cell.region for cell in placed(plan, filled(plan, parts=parts))]
    assert found == [Region.OVERFIT, Region.GOOD, Region.UNDERFIT]


@pytest.mark.parametrize(
    ("name", "losses", "expected"),
    [
        ("k", [1.0, 0.9, 0.901, 1.0], ["Underfit", "About right", "About right", "Overfit"]),
        ("k", [-0.1, -0.3, -0.299, -0.2], ["Underfit", "About right", "About right", "Overfit"]),
        (
            "learning_rate",
            [1.0, 0.9, 1.0, None],
            ["Too slow", "About right", "Too hasty", "Diverged"],
        ),
        ("learning_rate", [None] * 4, ["Diverged"] * 4),
    ],
)
def test_a_sweeps_regions_are_named_on_its_chart(name, losses, expected):
    plan, trials = made_up({name: [1, 2, 3, 4]}, losses)
    assert regions(plan, trials) == expected
    bands = sweep_curves(plan, trials[::-1], Kind.RATINGS).layout.shapes
    assert [band.label.text for band in bands] == [f"<b>{n}</b>" for n in dict.fromkeys(expected)]


def test_a_map_blames_whichever_setting_costs_more():
    plan, trials = made_up(
        {"k": [1, 64], "regularization": [0.01, 0.1, 0.5]}, [1.01, 1.0, 1.0, 0.9, 1.1, 1.1]
    )
    under, over = Region.UNDERFIT, Region.OVERFIT
    assert regions(plan, trials) == [under, over, under, Region.GOOD, under, under]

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
