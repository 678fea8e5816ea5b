"""Charts of searches: the best so far, what mattered, one setting's sweep, and the map of two."""

from itertools import accumulate, groupby
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from mfcore.metrics.metric import Metric
from mfcore.model.config import NUMBERS
from mfcore.present.charts.cells import Table, Tile, cell_axis, cell_chart, tint
from mfcore.present.charts.theme import ACCENT, MUTED, TRAIN, VALIDATION, figure
from mfcore.present.tuning import metric_of, score_text, settings_text
from mfcore.present.verdict import Fit, fit_of
from mfcore.tuning.plans import Ending, Plan, Trial
from mfcore.tuning.trials import best_trial

_COLOURS = {
    Fit.GOOD: ACCENT,
    Fit.UNDERFIT: "#8e6bd6",
    Fit.COLLAPSED: "#2f80d0",
    Fit.OVERFIT: "#d5452b",
    Fit.DIVERGED: MUTED,
    Fit.UNCHECKED: MUTED,
}
_STAR = {"symbol": "star", "size": 16, "color": VALIDATION}


def best_so_far(trials: list[Trial]) -> list[float | None]:
    """After each trial, the best score of a finished one."""
    losses = (trial.loss if trial.ending is Ending.FINISHED else np.inf for trial in trials)
    return [abs(loss) if np.isfinite(loss) else None for loss in accumulate(losses, min)]


def search_progress(plan: Plan, trials: list[Trial]) -> go.Figure:
    numbered = list(enumerate(trials, start=1))
    looks = {
        Ending.FINISHED: {"color": VALIDATION, "size": 7, "opacity": 0.55},
        Ending.DROPPED: {"color": MUTED, "size": 6, "symbol": "x-thin-open"},
    }
    traces = [
        _dots(ending, [(n, trial) for n, trial in numbered if trial.ending is ending], marker)
        for ending, marker in looks.items()
    ]
    traces.append(
        {
            "x": [number for number, _ in numbered],
            "y": best_so_far(trials),
            "name": "Best so far",
            "mode": "lines",
            "line": {"color": ACCENT, "width": 3, "shape": "hv"},
            "hoverinfo": "skip",
        }
    )
    if best := best_trial(trials):
        traces.append(_dots("Best", [(trials.index(best) + 1, best)], _STAR | {"color": ACCENT}))
    return figure(
        traces,
        "Trial",
        f"Validation {metric_of(plan).axis_title}",
        height=290,
        xaxis={"range": [0, max(len(trials), 9) + 1]},
        yaxis={
            "range": _zoom([trial.score for trial in trials if trial.fold_losses], metric_of(plan))
        },
    )


def _dots(name: str, numbered: list[tuple[int, Trial]], marker: dict[str, Any]) -> dict[str, Any]:
    return {
        "x": [number for number, _ in numbered],
        "y": [trial.score for _, trial in numbered],
        "hovertext": [_described(trial) for _, trial in numbered],
        "hoverinfo": "text",
        "name": name,
        "mode": "markers",
        "marker": marker,
    }


def _zoom(scores: list[float], metric: Metric) -> list[float] | None:
    """A few very bad trials must not flatten the others."""
    if metric.higher_is_better or len(set(scores)) < 5:
        return None
    low, high = min(scores), min(max(scores), 1.06 * scores[0])
    return [low - 0.08 * (high - low), high + 0.08 * (high - low)] if high > low else None


def importance_bars(importances: dict[str, float]) -> go.Figure:
    names = sorted(importances, key=importances.__getitem__)
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": [importances[name] for name in names],
        "y": [NUMBERS[name].label for name in names],
        "texttemplate": "%{x:.0%}",
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": ACCENT},
        "hoverinfo": "skip",
    }
    return figure(
        [bars],
        "Share in what sets the best trials apart",
        "",
        height=80 + 30 * len(names),
        margin={"t": 0, "r": 40, "l": 100},
        xaxis={"tickformat": ".0%"},
    )


class Cell(NamedTuple):
    """A trial's place on its grid. A sweep has one row."""

    column: int
    row: int
    trial: Trial
    fit: Fit


def placed(plan: Plan, trials: list[Trial]) -> list[Cell]:
    """In reading order, whichever order the trials ended in."""
    cells = []
    for trial in trials:
        column, row, *_ = *(plan.grid[n].index(trial.settings[n]) for n in plan.grid), 0
        cells.append(Cell(column, row, trial, fit_of(trial.diagnosis)))
    return sorted(cells, key=lambda cell: (cell.row, cell.column))


def sweep_curves(plan: Plan, trials: list[Trial]) -> go.Figure:
    (name,) = plan.grid
    cells = placed(plan, trials)
    scored = [cell for cell in cells if cell.trial.ending is Ending.FINISHED]

    def line(label: str, y: list[Any], colour: str, dash: str = "solid") -> dict[str, Any]:
        style = {"color": colour, "width": 2.5, "dash": dash}
        x = [cell.column for cell in scored]
        return {"x": x, "y": y, "name": label, "mode": "lines+markers", "line": style}

    spreads = {"array": [cell.trial.spread for cell in scored], "visible": plan.folds > 1}
    kept = line("Validation, best epoch", [cell.trial.score for cell in scored], VALIDATION)
    last = [abs(cell.trial.last_loss or 0.0) for cell in scored]
    traces = [kept | {"error_y": spreads}, line("Validation, last epoch", last, VALIDATION, "dot")]
    if any(cell.trial.train_score for cell in scored):
        traces.append(line("Train, last epoch", [c.trial.train_score for c in scored], TRAIN))
    if best := best_trial(trials):
        place = plan.grid[name].index(best.settings[name])
        star = _dots("Best", [(place, best)], _STAR)
        traces.append(star | {"showlegend": False, "hoverinfo": "skip"})
    return figure(
        traces,
        NUMBERS[name].label,
        metric_of(plan).axis_title,
        height=370,
        hovermode="x unified",
        xaxis=_grid_axis(plan.grid[name]),
        yaxis={"hoverformat": ".4f", "fixedrange": True},
        shapes=[_band(list(band)) for _, band in groupby(cells, lambda cell: cell.fit)],
    )


def _band(cells: list[Cell]) -> dict[str, Any]:
    fit = cells[0].fit
    return {
        "type": "rect",
        "yref": "paper",
        **{"x0": cells[0].column - 0.5, "x1": cells[-1].column + 0.5, "y0": 0, "y1": 1},
        "fillcolor": f"rgba{(*hex_to_rgb(_COLOURS[fit]), 0.14)}",
        "label": {
            "text": f"<b>{fit}</b>",
            "textposition": "bottom center",
            "font": {"size": 12},
        },
        "layer": "below",
        "line": {"width": 0},
    }


def heat_map(plan: Plan, trials: list[Trial], chosen: Trial | None = None) -> dict[str, Any]:
    """The hue names a cell's fit; its depth, how far the cell is from the best.

    Every cell has a tile, in reading order, so a click means the same while trials come in.
    """
    cells, best = placed(plan, trials), best_trial(trials)
    losses, named = sorted(cell.trial.loss for cell in cells), _middles(cells)
    width, height = map(len, plan.grid.values())
    tiles = {
        (column, row): Tile(column, row, tint(MUTED, 0.15), " ", "Not yet tried")
        for row, column in np.ndindex(height, width)
    }
    for cell in cells:
        badness = losses.index(cell.trial.loss) / len(losses)
        depth = 0.6 - badness / 2 if cell.fit is Fit.GOOD else 0.12 + badness / 2
        tiles[cell[:2]] = Tile(
            cell.column,
            cell.row,
            tint(_COLOURS[cell.fit], max(depth, 0.2)),
            _cell_text(cell, cell.trial is best, cell in named),
            f"{_described(cell.trial, ': ')} · {cell.fit}",
            cell.trial == chosen,
        )
    across, down = (
        cell_axis([f"{value:g}" for value in values], name=NUMBERS[name].label)
        | {"nameLocation": "middle", "nameGap": gap}
        for (name, values), gap in zip(plan.grid.items(), (28, 46), strict=True)
    )
    place = {"top": 2, "left": 64, "bottom": 48, "right": 2}
    return cell_chart([Table(list(tiles.values()), place, across, down)], font_size=12)


def _middles(cells: list[Cell]) -> list[Cell]:
    """For each fit, the cell that is most surrounded by it, where its name is written."""

    def company(cell: Cell) -> float:
        alike = (other for other in cells if other.fit is cell.fit)
        return sum(0.5 ** np.hypot(o.column - cell.column, o.row - cell.row) for o in alike)

    return list({cell.fit: cell for cell in sorted(cells, key=company)}.values())


def _cell_text(cell: Cell, is_best: bool, is_named: bool) -> str:
    # Three decimals tell RMSEs of stars apart; larger scales need fewer.
    score = cell.trial.score
    text = "–" if cell.fit is Fit.DIVERGED else f"{score:.3f}"[:5].rstrip(".")
    text = f"{{b|★{text}}}" if is_best else text
    return f"{text}\n{{s|{cell.fit}}}" if is_named else text


def _grid_axis(values: list[Any]) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(values))),
        "ticktext": [f"{value:g}" for value in values],
        "range": [-0.5, len(values) - 0.5],
        "fixedrange": True,
        "showgrid": False,
        "zeroline": False,
    }


def _described(trial: Trial, between: str = "<br>") -> str:
    outcome = score_text(trial) if trial.fold_losses else trial.ending
    return f"{settings_text(trial.settings)}{between}{outcome}"
