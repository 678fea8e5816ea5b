"""The How it works page: a tiny table to step through, and one of its cells worked out."""

from functools import partial

import streamlit as st

from mfcore.fitting.lesson import FILMS, GAP, PEOPLE, SCALE, Desk, Lesson, Worked
from mfcore.present.charts.lesson import RATINGS_SERIES, error_curve, number, tables, taste_map
from mfcore.present.charts.network import network_diagram
from mfcore.ui.actions import controlled, on_click, pick, show_notices
from mfcore.ui.session import session

_FRAME_SECONDS = 0.3
_MOST_EPOCHS_A_FRAME = 5
_RATINGS = {GAP: "Gap"} | {stars: f"{stars}★" for stars in range(1, int(SCALE.high) + 1)}


def show() -> None:
    with st.spinner("Setting up the lesson"):
        desk = session().desk = session().desk or Desk()
    st.markdown(
        "Two thin tables, of :violet-background[people] and of :yellow-background[films] by "
        "their hidden tastes, are nudged until their product matches the :blue-background[known "
        "ratings] here. That same product fills in :green-background[the gaps] with predictions."
    )
    _show_buttons(desk)
    st.fragment(_show_frame, run_every=_FRAME_SECONDS if desk.playing else None)(desk)


def _show_buttons(desk: Desk) -> None:
    with st.container(horizontal=True):
        label, icon, act = (
            ("Pause", "pause", desk.pause) if desk.playing else ("Play", "play_arrow", desk.play)
        )
        st.button(
            label, type="primary", icon=f":material/{icon}:", on_click=act, width=110, key="play"
        )
        st.button("Step", icon=":material/skip_next:", on_click=desk.advance, disabled=desk.playing)
        st.button("Start over", icon=":material/replay:", on_click=desk.start_over)
        st.button(
            "Restore the ratings",
            type="tertiary",
            on_click=partial(setattr, session(), "desk", None),
        )


def _show_frame(desk: Desk) -> None:
    if desk.playing:
        # Ever less happens in an epoch, so playing speeds up.
        for _ in range(min(1 + desk.lesson.epoch // 12, _MOST_EPOCHS_A_FRAME)):
            desk.advance()
        if not desk.playing:
            st.rerun()
    lesson, person, film = desk.lesson, desk.person, desk.film
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.echarts_chart(
            tables(lesson, person, film),
            height=440,
            renderer="svg",
            alt="A table of ratings with gaps. People's tastes lie to its left, films' above it.",
            **on_click("tables", partial(_click, desk)),
        )
    with right:
        st.markdown(f"**Epoch {lesson.epoch}.** {_commentary(lesson)}")
        with st.container(border=True):
            _show_cell(desk)
    _show_charts(lesson, person, film)
    _show_network(lesson, person, film)


def _click(desk: Desk, series: int, place: int) -> None:
    if series == RATINGS_SERIES:
        desk.person, desk.film = divmod(place, len(FILMS))


def _show_charts(lesson: Lesson, person: int, film: int) -> None:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.header("The same numbers as a map", anchor=False)
        st.caption(
            "Long lines that point the same way give a high rating. Nobody told it about action "
            "or romance, yet see which films end up together."
        )
        st.echarts_chart(
            taste_map(lesson, person, film),
            key="taste map",
            alt="People and films, placed by their two tastes",
        )
    with right:
        st.header("The error falls", anchor=False)
        st.caption(
            "In an epoch it visits each known rating once, and nudges that person and that film "
            "so that the miss shrinks. That is gradient descent."
        )
        st.echarts_chart(error_curve(lesson), key="errors", alt="The error after each epoch")


def _commentary(lesson: Lesson) -> str:
    if lesson.epoch == 0:
        return "The tastes are random numbers, so the predictions are far off. Press Play."
    off = f"Off by {lesson.errors[-1]:.2f} stars on the known ratings."
    if lesson.settled:
        return f"{off} It has settled. Change a rating, and play on to see it adapt."
    return f"{off} Click any cell to see its sum."


def _show_cell(desk: Desk) -> None:
    lesson, person, film = desk.lesson, desk.person, desk.film
    stars = int(lesson.stars[person, film])
    with st.container(horizontal=True):
        for side, names, chosen in (("person", PEOPLE, person), ("film", FILMS, film)):
            choose = partial(setattr, desk, side)
            pick(
                side.capitalize(),
                dict(enumerate(names)),
                chosen,
                choose,
                label_visibility="collapsed",
            )
    st.table(_sum_rows(lesson.worked(person, film)), border="horizontal", alt="The cell's sum")
    st.markdown(_reading(lesson, person, film))
    st.segmented_control(
        "Change this rating",
        _RATINGS,
        format_func=_RATINGS.__getitem__,
        required=True,
        default=stars,
        width="stretch",
        **controlled("lesson stars", stars, partial(lesson.rate, person, film), (person, film)),
    )
    show_notices(st.warning)


def _sum_rows(worked: Worked) -> dict[str, str]:
    rows = {
        f"Taste {taste + 1}": f":violet-background[{number(worked.person_tastes[taste])}] × "
        f":yellow-background[{number(worked.film_tastes[taste])}] = {number(term)}"
        for taste, term in enumerate(worked.terms)
    }
    return rows | {"Added up": f"**{number(worked.total)}**"}


def _reading(lesson: Lesson, person: int, film: int) -> str:
    stars, worked = lesson.stars[person, film], lesson.worked(person, film)
    predicted = worked.total
    if stars != GAP:
        direction = "low" if predicted < stars else "high"
        miss = number(abs(stars - predicted))
        verdict = "spot on" if predicted == stars else f"{miss} too {direction}"
        return f"{PEOPLE[person]} gave it {stars}★, so this is {verdict}."
    if lesson.epoch == 0:
        return f"{PEOPLE[person]} hasn't seen it. This sum will become the prediction."
    guess = worked.prediction
    limited = "" if guess == predicted else ", since the scale ends there"
    return f"{PEOPLE[person]} hasn't seen it. The prediction is **{guess:.1f}★**{limited}."


def _show_network(lesson: Lesson, person: int, film: int) -> None:
    st.header("The same sum as a Keras network", anchor=False)
    st.write(
        "A one-hot id is all zeros but for a 1 that picks a row. An embedding is one of the thin "
        "tables, and hands over that row. The dot product is the sum worked out above."
    )
    total = number(lesson.worked(person, film).total)
    st.image(
        network_diagram(lesson, person, film),
        alt=f"The one-hot ids of {PEOPLE[person]} and {FILMS[film]} lead to two embeddings. Their "
        f"dot product, plus two biases and the mean, is {total}.",
    )
    st.caption(
        "The dashed parts stay at 0 in this lesson. On the Train page they hold the mean rating, "
        "how generous each user is and how well liked each item is, so that the tastes need only "
        "explain the rest. There, K sets the number of tastes, which is 2 here."
    )
    st.page_link("pages/train.py", label="Train it on real data", icon=":material/arrow_forward:")
