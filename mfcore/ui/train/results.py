"""The Train page's right side: live curves, then the verdict."""

from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mfcore.charts.curves import CURVES_HEIGHT, Ghost, learning_curves
from mfcore.data.ratings import Kind
from mfcore.data.splits import Split
from mfcore.evaluation.run_facts import split_words
from mfcore.evaluation.scores import Scores
from mfcore.evaluation.verdict import Fit, Verdict, verdict_of
from mfcore.evaluation.wording import counted, run_settings
from mfcore.fitting.judges import Epoch
from mfcore.jobs.training import continue_run, why_not_continued
from mfcore.model.config import Config
from mfcore.model.summary import network_summary
from mfcore.store.datasets import Dataset
from mfcore.store.jobs import Job, State
from mfcore.store.runs import Run
from mfcore.ui import selection, settings, studio
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.text import plain
from mfcore.ui.train import controls, preview
from mfcore.ui.waiting import follow_job
from mfcore.ui.widgets import show_chart

_FIT_STYLES = {Fit.GOOD: "green", Fit.UNCHECKED: "gray", Fit.DIVERGED: "red"}


def show(dataset: Dataset, config: Config, split: Split) -> None:
    run = selection.current_run()
    if preview.is_offered(dataset, config) and preview.is_wanted(run):
        if preview.is_quick(dataset, config):
            _show_preview(dataset, config, split)
        else:
            _show_too_slow(dataset, config, split)
    elif run is None:
        _show_invitation(config)
    else:
        _show_whose(dataset, run, config, split)
        if run.state.active and run.job_id is not None:
            follow_job(run.job_id, partial(_show_live, run, _previous(run)))
        else:
            _show_ended(dataset, run)
        config = run.config
    _show_summary(dataset, config)


def _show_too_slow(dataset: Dataset, config: Config, split: Split) -> None:
    st.caption(_caption("No preview", dataset, config, split))
    st.header("Press Train to try these settings", anchor=False)
    st.write(
        "With this many ratings, tastes and epochs, a fit takes too long to follow the sliders."
        + " Previews come back with a lower K or fewer epochs."
        * preview.is_quick(dataset, Config(method="sgd", k=1, epochs=1))
    )


def _show_invitation(config: Config) -> None:
    st.header("Press Train to see the model learn", anchor=False)
    st.write(
        "It studies most of the ratings, and after each pass is checked on ratings that it has "
        "never seen. Both errors are drawn here as they arrive."
    )
    st.page_link(
        "pages/how_it_works.py", label="New to this? See how it works", icon=":material/school:"
    )
    if "has waited" not in st.session_state:
        _wait_a_moment()
        return
    empty = learning_curves([], config.epochs, {}).update_yaxes(range=[0, 1], showticklabels=False)
    show_chart(empty, "An empty chart, where the learning curves will be drawn")


@st.fragment(run_every=1.0)
def _wait_a_moment() -> None:
    """Loading Plotly holds up the whole browser tab, so the controls are drawn before it."""
    st.space(CURVES_HEIGHT)
    if st.session_state.pop("is waiting", False):
        st.session_state["has waited"] = True
        st.rerun()
    st.session_state["is waiting"] = True


def _show_live(run: Run, ghost: Ghost | None, job: Job) -> None:
    reported = [Epoch(**epoch) for epoch in job.progress.get("history", [])]
    history = reported or studio.store().runs.history(run.id)
    _show_curves(history, run.config, job.progress.get("guides", {}), ghost)


def _show_preview(dataset: Dataset, config: Config, split: Split) -> None:
    result, ghost = preview.latest(dataset, config, split)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_caption("Preview", dataset, config, split), width="content")
        keep = result.scores and st.button(
            "Keep this run",
            type="tertiary",
            icon=":material/bookmark_add:",
            help="A preview follows the sliders, and isn't stored. This trains and stores it, "
            "just as Train does.",
        )
    if keep:
        controls.train(dataset)
    _show_outcome(dataset, config, result.history, result.scores, ghost)


def _show_whose(dataset: Dataset, run: Run, config: Config, split: Split) -> None:
    """Which settings the curves belong to, and whether those are the sliders'."""
    timing = f" · {run.last_epoch.seconds:.1f} s" if run.last_epoch and not run.state.active else ""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(_caption(run.label, dataset, run.config, run.split) + timing, width="content")
        if (config, split) != (run.config, run.split):
            st.badge(
                "Not the sliders' settings",
                color="orange",
                help="These curves are of that run. Press Train to see those of the sliders.",
            )
            st.button("Set the sliders to this", type="tertiary", on_click=action(_adopt, run))


def _show_ended(dataset: Dataset, run: Run) -> None:
    history = studio.store().runs.history(run.id)
    if run.state is not State.FINISHED and not run.diverged:
        _show_early_end(run)
    if run.diverged or run.scores:
        _show_outcome(dataset, run.config, history, run.scores, _previous(run))
    if not run.diverged:
        _show_next_steps(run)


def _caption(name: str, dataset: Dataset, config: Config, split: Split) -> str:
    unusual = "" if replace(split, by="random") == Split() else f" · Held out: {split_words(split)}"
    return plain(f"{name} · {run_settings(config, dataset.kind)}{unusual}")


def _adopt(run: Run) -> None:
    settings.apply(studio.ratings(run.dataset_id), run.config, run.split)
    selection.select_run(run.id)  # nothing new to preview


def _show_early_end(run: Run) -> None:
    kept = "It had not finished an epoch."
    if run.last_epoch:
        kept = f"What it learned in {counted(run.last_epoch.number, 'epoch')} is kept."
    if run.state is State.STOPPED:
        st.info(f"Stopped. {kept}")
    else:
        st.warning(plain(f"{run.state.capitalize()}. {run.message} {kept}"))


def _show_outcome(
    dataset: Dataset,
    config: Config,
    history: list[Epoch],
    scores: Scores | None,
    ghost: Ghost | None,
) -> None:
    _show_verdict(verdict_of(config, history, scores, dataset.scale))
    _show_curves(history, config, vars(scores) if scores else {}, ghost)
    if scores and scores.rmse is not None:
        st.caption(
            f"The chart's RMSE counts big misses extra. On {scores.count:,} {scores.part} ratings "
            f"it is **{scores.rmse:.3f}**, against {scores.average_rmse:.3f} for the average and "
            f"{scores.biases_rmse:.3f} for biases: who is generous and what pleases everyone."
        )


def _show_verdict(verdict: Verdict) -> None:
    st.markdown(f"**{plain(verdict.headline)}**")
    st.markdown(f":{_FIT_STYLES.get(verdict.fit, 'orange')}-badge[{verdict.fit}] {verdict.advice}")


def _show_curves(
    history: list[Epoch], config: Config, guides: dict[str, Any], ghost: Ghost | None
) -> None:
    show_chart(
        learning_curves(history, config.epochs, guides, ghost),
        f"Learning curves, up to {history[-1]}" if history else "Learning curves, still empty",
        key="curves",
    )


def _show_next_steps(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if can_edit() and (refusal := why_not_continued(run)):
            st.caption(refusal)
        elif can_edit():
            left = run.config.epochs - (run.last_epoch.number if run.last_epoch else 0)
            more = left or min(run.config.epochs, Config(method=run.config.method).epochs)
            st.button(
                f"Continue for {counted(more, 'more epoch')}",
                icon=":material/resume:",
                on_click=action(_continue, run, more),
            )
        if run.has_model:
            label = "See each user's predictions"
            st.page_link("pages/predictions.py", label=label, icon=":material/arrow_forward:")


def _continue(run: Run, more: int) -> None:
    continue_run(studio.supervisor(), run.id, more)
    # Or the longer run would seem to have other settings than the sliders that made it.
    if settings.current(studio.ratings(run.dataset_id)) == (run.config, run.split):
        _adopt(studio.store().runs.get(run.id))


def _show_summary(dataset: Dataset, config: Config) -> None:
    ratings = studio.ratings(dataset.id)
    layers = network_summary(config, len(ratings.users), len(ratings.items))
    total = layers["Parameters"].sum()
    summary = st.expander(f"Model summary: {total:,} parameters", key="summary", on_change="rerun")
    if summary.open:
        layers["Parameters"] = layers["Parameters"].map("{:,}".format)
        summary.table(layers, hide_index=True, alt="The network's layers and parameter counts")
        if dataset.kind is Kind.RATINGS:
            summary.caption("Every method fills this same Keras network.")


def _previous(run: Run) -> Ghost | None:
    runs = studio.store().runs
    earlier = (other for other in runs.all(run.dataset_id) if other.id < run.id and other.has_model)
    previous = next(earlier, None)
    return Ghost(previous.label, runs.history(previous.id)) if previous else None
