"""The Train page's right side: live curves, then the verdict."""

from dataclasses import replace
from functools import partial

import streamlit as st

from mfcore.data.splits import Split
from mfcore.evaluation.scores import Scores
from mfcore.fitting.scoring import Epoch
from mfcore.model.config import Config
from mfcore.model.registry import METHODS
from mfcore.model.summary import network_summary
from mfcore.present.changes import changes_in_words
from mfcore.present.charts.curves import CURVES_HEIGHT, Ghost, learning_curves, loss_curve
from mfcore.present.settings import run_settings, split_words
from mfcore.present.verdict import Fit, verdict_of
from mfcore.text import counted, shortened
from mfcore.ui.access import can_edit
from mfcore.ui.actions import action
from mfcore.ui.selection import current_run, move_sliders, select_demo, select_run, sliders
from mfcore.ui.session import session, widget_value
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.train import controls
from mfcore.ui.waiting import follow_job, is_ready
from mfcore.ui.widgets import show_chart
from mfcore.workspace import Dataset, Job, Need, Run, State

_FIT_STYLES = {Fit.GOOD: "green", Fit.UNCHECKED: "gray", Fit.DIVERGED: "red"}


def introduce(dataset: Dataset) -> None:
    words = dataset.feedback.words
    st.markdown(
        f"Learn what each person will {words.want} next, from "
        f"**{plain(shortened(dataset.name))}**: "
        f"{counted(dataset.rating_count, words.noun)} of {counted(dataset.item_count, 'item')} by "
        f"{counted(dataset.user_count, 'user')}."
    )


def show(dataset: Dataset, config: Config, split: Split) -> None:
    run = current_run()
    is_wanted = run is None or (session().chosen.settings.previewed and not run.state.active)
    if METHODS[config.method].is_instant and is_wanted and can_edit():
        is_quick = workspace().is_quick(config, dataset.id)
        (_show_preview if is_quick else _show_too_slow)(dataset, config, split)
    elif run is None:
        _show_invitation(dataset, config)
    else:
        _show_whose(run, config, split)
        if run.state.active and run.job_id is not None:
            follow_job(run.job_id, partial(_show_live, dataset, run, _previous(run)))
        else:
            _show_ended(dataset, run)
        config = run.config
    _show_summary(dataset, config)


def _show_too_slow(dataset: Dataset, config: Config, split: Split) -> None:
    st.caption(_caption("No preview", config, split))
    st.header("Press Train to try these settings", anchor=False)
    st.write(
        "With this many ratings, tastes and epochs, a fit takes too long to follow the sliders."
        + " Previews come back with a lower K or fewer epochs."
        * workspace().is_quick(replace(config, k=1, epochs=1), dataset.id)
    )


def _show_invitation(dataset: Dataset, config: Config) -> None:
    st.header("Press Train to see the model learn", anchor=False)
    st.write(
        f"It studies most of the {dataset.feedback.words.noun}s, and after each pass is checked on "
        "those that it has never seen. Its scores are drawn here as they arrive."
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.page_link("pages/how_it_works.py", label="See how it works", icon=":material/school:")
        st.page_link("pages/data.py", label="Use your own data", icon=":material/upload:")
        if dataset.id == "demo" and can_edit():
            st.button(
                "Try the generated shop",
                icon=":material/storefront:",
                type="tertiary",
                on_click=action(select_demo, "shop"),
            )
    if session().ticks_waited < 2:
        _wait_a_moment()
        return
    empty = learning_curves([], dataset.metric, config.epochs, {})
    empty.update_yaxes(range=[0, 1], showticklabels=False)
    show_chart(empty, "An empty chart, where the learning curves will be drawn")


@st.fragment(run_every=1.0)
def _wait_a_moment() -> None:
    """Loading Plotly holds up the whole browser tab, so the controls are drawn before it."""
    st.space(CURVES_HEIGHT)
    session().ticks_waited += 1
    if session().ticks_waited == 2:
        st.rerun()


def _show_live(dataset: Dataset, run: Run, ghost: Ghost | None, job: Job) -> None:
    history = job.progress.history or workspace().runs.history(run.id)
    _show_curves(dataset, history, run.config, job.progress.guides, ghost)


def _show_preview(dataset: Dataset, config: Config, split: Split) -> None:
    result, chosen = workspace().preview(dataset.id, config, split), session().chosen
    chosen.previews = [*(each for each in chosen.previews if each is not result), result][-2:]
    ghost = Ghost("Previous settings", chosen.previews[0].history) if chosen.previews[1:] else None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(_caption("Preview", config, split), width="content")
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


def _show_whose(run: Run, config: Config, split: Split) -> None:
    """Which settings the curves belong to, and whether those are the sliders'."""
    timing = f" · {run.last_epoch.seconds:.1f} s" if run.last_epoch and not run.state.active else ""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption(_caption(run.label, run.config, run.split) + timing, width="content")
        if (config, split) != _settings_of(run):
            st.badge(
                "Not the sliders' settings",
                color="orange",
                help="These curves are of that run. Press Train to see those of the sliders.",
            )
            st.button("Set the sliders to this", type="tertiary", on_click=action(_adopt, run))


def _show_ended(dataset: Dataset, run: Run) -> None:
    history = workspace().runs.history(run.id)
    if run.state is not State.FINISHED and not run.diverged:
        _show_early_end(run)
    if run.diverged or run.scores:
        _show_outcome(dataset, run.config, history, run.scores, _previous(run))
    if not run.diverged:
        _offer_more_epochs(run)
    if run.is_settled and (earlier := workspace().predecessor(dataset, run)):
        _show_changes(dataset, run, earlier)


def _caption(name: str, config: Config, split: Split) -> str:
    unusual = "" if replace(split, by="random") == Split() else f" · Held out: {split_words(split)}"
    return plain(f"{name} · {run_settings(config)}{unusual}")


def _settings_of(run: Run) -> tuple[Config, Split]:
    """A final model stands for its source's split, or later runs would hold nothing out."""
    if not run.split.holds_nothing_out or run.split == sliders()[1]:
        return run.config, run.split
    source = workspace().runs.find(run.source_id) if run.source_id else None
    return run.config, source.split if source else sliders()[1]


def _adopt(run: Run) -> None:
    move_sliders(*_settings_of(run))
    select_run(run.id)  # nothing new to preview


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
    verdict = verdict_of(config, history, scores, dataset.scale)
    st.header(plain(verdict.headline), anchor=False)
    st.markdown(f":{_FIT_STYLES.get(verdict.fit, 'orange')}-badge[{verdict.fit}] {verdict.advice}")
    _show_curves(dataset, history, config, scores.guides if scores else {}, ghost)
    if scores and "rmse" in scores.model:
        average, biases = (scores.baselines[name]["rmse"] for name in ("average", "biases"))
        st.caption(
            f"The chart's RMSE counts big misses extra. On {scores.count:,} {scores.part} ratings "
            f"it is **{scores.model['rmse']:.3f}**, against {average:.3f} for the average and "
            f"{biases:.3f} for biases: who is generous and what pleases everyone."
        )


def _show_curves(
    dataset: Dataset,
    history: list[Epoch],
    config: Config,
    guides: dict[str, float],
    ghost: Ghost | None,
) -> None:
    with_loss = widget_value("loss") and any(epoch.training_loss for epoch in history)
    left, *right = st.columns([3, 2]) if with_loss else [st.container()]
    with left:
        show_chart(
            learning_curves(history, dataset.metric, config.epochs, guides, ghost),
            f"Learning curves, up to {history[-1]}" if history else "Learning curves, still empty",
            key="curves",
        )
    for side in right:
        with side:
            show_chart(
                loss_curve(history, config.epochs), "The training loss by epoch", key="loss curve"
            )


def _offer_more_epochs(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if can_edit() and run.why_not_continued:
            st.caption(run.why_not_continued)
        elif can_edit():
            left = run.config.epochs - run.epochs_done
            more = left or min(run.config.epochs, Config(method=run.config.method).epochs)
            st.button(
                f"Continue for {counted(more, 'more epoch')}",
                icon=":material/resume:",
                on_click=action(_continue, run, more),
            )


def _show_changes(dataset: Dataset, run: Run, earlier: Run) -> None:
    before = workspace().datasets.get(earlier.dataset_id)
    text = changes_in_words(earlier.label, before, dataset, earlier.scores, run.scores)
    if all(is_ready(each, Need.LISTS) for each in (earlier, run)):
        text += (
            f" On average, {workspace().list_change(earlier, run):.0%} of a user's top picks "
            "are new."
        )
    st.info(plain(text), title="What changed")


def _continue(run: Run, more: int) -> None:
    workspace().continue_run(run.id, more)
    # Or the longer run would seem to have other settings than the sliders that made it.
    if sliders() == (run.config, run.split):
        _adopt(workspace().runs.get(run.id))


def _show_summary(dataset: Dataset, config: Config) -> None:
    ratings = workspace().ratings(dataset.id)
    layers = network_summary(config, len(ratings.users), len(ratings.items))
    total = layers["Parameters"].sum()
    with st.container(horizontal=True, gap="medium"):
        summary = st.expander(
            f"Model summary: {total:,} parameters", key="summary", on_change="rerun"
        )
        if config.learning_rate is not None:  # the other methods don't descend a loss
            st.toggle(
                "Training loss",
                key="loss",
                bind="query-params",
                help=(
                    "What the optimizer lowers: its error in its own units, plus the penalty. "
                    "Shown beside RMSE."
                ),
            )
    if summary.open:
        layers["Parameters"] = layers["Parameters"].map("{:,}".format)
        summary.table(layers, hide_index=True, alt="The network's layers and parameter counts")
        summary.caption("Every method fills this same Keras network.")


def _previous(run: Run) -> Ghost | None:
    runs = workspace().runs
    earlier = (other for other in runs.all(run.dataset_id) if other.id < run.id and other.has_model)
    previous = next(earlier, None)
    return Ghost(previous.label, runs.history(previous.id)) if previous else None
