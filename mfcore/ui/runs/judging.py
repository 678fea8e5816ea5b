"""Which of several runs is best, and whether its lead is real."""

import streamlit as st

from mfcore.charts.comparison import gaps_to_leader
from mfcore.data.ratings import Kind
from mfcore.errors import UserError
from mfcore.evaluation.comparison import Standing, Tally, conclusion, standings
from mfcore.evaluation.run_facts import holds_nothing_out
from mfcore.jobs.comparing import compare_runs
from mfcore.jobs.context import Lane
from mfcore.store.jobs import State
from mfcore.store.runs import Run
from mfcore.ui import studio
from mfcore.ui.runs.listing import are_comparable
from mfcore.ui.text import plain
from mfcore.ui.waiting import follow_job
from mfcore.ui.widgets import show_chart

# Up to this many ratings, scoring on the spot is quicker than waiting for a worker.
_ON_THE_SPOT = {Kind.RATINGS: 5_000_000, Kind.COUNTS: 150_000}


def is_settled(run: Run) -> bool:
    return run.has_model and not run.state.active


def show(runs: list[Run], names: dict[int, str]) -> None:
    scored = [run for run in runs if is_settled(run) and not holds_nothing_out(run.split)]
    left_out = [f"{names[run.id]} {_why_left_out(run)}." for run in runs if run not in scored]
    if refusal := _refusal(scored):
        st.warning(plain(" ".join([refusal, *left_out])), icon=":material/block:")
        return
    dataset, split = studio.store().datasets.get(scored[0].dataset_id), scored[0].split
    held_out = {"validation": split.validation, "test": split.test or split.by == "file"}
    parts = [part for part, share in held_out.items() if share]
    words, chart = st.columns([2, 3], gap="large")
    answer = words.container()
    part = words.segmented_control(
        "Judged on",
        parts,
        default=parts[0],
        required=True,
        format_func=lambda part: f"{part.capitalize()} part",
        help="Choose between runs on the validation part. The test part then confirms the "
        "choice, on ratings that had no say in it.",
    )
    with answer:
        try:
            ranked = _standings(scored, str(part))
        except UserError as error:
            st.warning(plain(error))
            return
        if ranked is None:
            return
        st.markdown(
            f"**{plain(conclusion(ranked, names))}** {plain(' '.join(left_out))}",
            help="The users are drawn at random 2,000 times, and each time all runs are scored "
            "on those same users' held-out ratings (a paired bootstrap). A lead is real if its "
            "95% interval, the whisker, stays clear of zero. Another seed may still train a "
            "slightly different model.",
        )
    with chart:
        measure = "nDCG@10" if dataset.kind is Kind.COUNTS else "RMSE"
        show_chart(gaps_to_leader(ranked, names, measure), "How far each run is behind the best")


def _why_left_out(run: Run) -> str:
    if run.state.active:
        return "is still training"
    return "has no test score, as it trained on all ratings" if run.has_model else "has no model"


def _refusal(scored: list[Run]) -> str:
    if len(scored) < 2:
        return "These runs can't be ranked."
    if are_comparable(scored):
        return ""
    what = "splits" if len({run.dataset_id for run in scored}) == 1 else "data"
    return (
        f"These runs can't be ranked, because they were made on different {what}: one may simply "
        "have been asked easier questions. Train them on the same data and split."
    )


def _standings(runs: list[Run], part: str) -> list[Standing] | None:
    """None while a worker is at it."""
    store = studio.store()
    dataset = store.datasets.get(runs[0].dataset_id)
    if dataset.rating_count <= _ON_THE_SPOT[dataset.kind] or store.database.read_only:
        tallies = {run.id: _tally(studio.run_key(run), part, run) for run in runs}
        return standings(tallies, dataset.kind)
    checkpoints = [(run.id, run.checkpoint) for run in runs]
    key = f"comparison {checkpoints} {part}"
    if key not in st.session_state:
        st.session_state[key] = studio.supervisor().submit(
            compare_runs, Lane.SIDE, checkpoints=checkpoints, part=part
        )
    job = store.jobs.get(st.session_state[key])
    if job.state is State.FINISHED:
        return [Standing(**standing) for standing in job.result]
    if job.state.active:
        follow_job(job.id)
    else:
        st.warning(plain(job.message or "The comparison was stopped."))
        st.button("Compare again", on_click=st.session_state.pop, args=(key,))
    return None


@st.cache_resource(max_entries=32, show_spinner="Scoring the runs")
def _tally(key: str, part: str, _run: Run) -> Tally:
    held_out = getattr(studio.parts(_run.dataset_id, _run.split), part)
    return Tally.of(studio.model(_run), held_out)
