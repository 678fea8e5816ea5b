"""Which of several runs is best, and whether its lead is real."""

import streamlit as st

from mfcore.evaluation.comparison import FEWEST_USERS, standings
from mfcore.present.charts.comparison import gaps_to_leader
from mfcore.present.verdict import conclusion
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.waiting import follow_job, is_ready
from mfcore.ui.widgets import show_chart
from mfcore.workspace import Need, Run


def show(runs: list[Run], names: dict[int, str]) -> None:
    if busy := [run for run in runs if run.state.active]:
        st.markdown(
            plain(f"{names[busy[0].id]} is training. The answer comes when all have ended.")
        )
        follow_job(busy[0].job_id or 0)
        return
    scored = [run for run in runs if run.is_settled and not run.split.holds_nothing_out]
    left_out = [f"{names[run.id]} {_why_left_out(run)}." for run in runs if run not in scored]
    held_out = {
        part: {workspace().held_out(run, part) for run in scored} for part in ("validation", "test")
    }
    parts = [part for part, each in held_out.items() if len(each) == 1 and all(each)]
    if len(scored) < 2 or not parts:
        st.warning(plain(" ".join([_refusal(scored), *left_out])), icon=":material/block:")
        return
    metric = workspace().datasets.get(scored[0].dataset_id).metric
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
        if not all(is_ready(run, Need(str(part)), "the comparison") for run in scored):
            return
        ranked = standings({run.id: workspace().tally(run, str(part)) for run in scored}, metric)
        if ranked is None:
            st.warning(
                f"Fewer than {FEWEST_USERS} users have held-out ratings, which is too few to tell "
                "a real difference from noise. Load more ratings, or hold out a larger share."
            )
            return
        st.markdown(
            f"**{plain(conclusion(ranked, names))}** {plain(' '.join(left_out))}",
            help="The users are drawn at random 2,000 times, and each time all runs are scored "
            "on those same users' held-out ratings (a paired bootstrap). A lead is real if its "
            "95% interval, the whisker, stays clear of zero. Another seed may still train a "
            "slightly different model.",
        )
    with chart:
        show_chart(
            gaps_to_leader(ranked, names, metric.label), "How far each run is behind the best"
        )


def _why_left_out(run: Run) -> str:
    return "has no test score, as it trained on all ratings" if run.has_model else "has no model"


def _refusal(scored: list[Run]) -> str:
    if len(scored) < 2:
        return "These runs can't be ranked."
    what = "splits" if len({run.dataset_id for run in scored}) == 1 else "data"
    return (
        f"These runs can't be ranked, because they were made on different {what}: one may simply "
        "have been asked easier questions. Train them on the same data and split."
    )
