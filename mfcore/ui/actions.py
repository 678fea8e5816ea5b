"""What a click does: callbacks, the sentences that come of them, and widgets that we move too."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from mfcore.errors import explanation
from mfcore.ui.session import Drawn, session, widget_value
from mfcore.ui.text import plain

_toast = partial(st.toast, duration="long")


def notify(sentence: str) -> None:
    """Shown when the page is next drawn."""
    session().notices.append(sentence)


def show_notices(show: Callable[[str], object] = _toast) -> None:
    notices, session().notices = session().notices, []
    for sentence in dict.fromkeys(notices):
        show(plain(sentence))


def action(act: Callable[..., object], *arguments: Any) -> Callable[[], None]:
    """A callback whose refusal is a notice. Left to Streamlit, it would cut the page short."""

    def callback() -> None:
        try:
            act(*arguments)
        except Exception as error:
            if not (sentence := explanation(error)):
                raise
            notify(sentence)
        session().write_address()

    return callback


def controlled(
    name: str,
    value: Any,
    choose: Callable[[Any], object],
    labels: Any = None,
    read: Callable[[Any], Any] = lambda state: state,
) -> dict[str, Any]:
    """`key` and `on_change` for a widget whose default is `value`, which the program can change.

    The browser sends every widget's value with each click. If it hasn't yet drawn a value that we
    set, the old one comes back, and passes for the visitor's choice. And if it misses the one
    message that sets the value, it shows the widget's default. So a value is never set: it is the
    default of a new widget, and whatever is heard from the old widget is ignored.

    Give `labels` if they can change, since the browser names its choice by its label or place.
    """
    widgets = session().drawn
    if ((drawn := widgets[name]).value, drawn.labels) != (value, labels):
        drawn = widgets[name] = Drawn(value, labels, drawn.turn + 1)
    key = f"{name}-{drawn.turn}"

    def changed() -> None:
        if widgets[name] is drawn:
            drawn.value = read(widget_value(key))
            choose(drawn.value)

    return {"key": key, "on_change": action(changed)}


def pick[Option](
    label: str,
    labels: dict[Option, str],
    value: Option,
    choose: Callable[[Option], object],
    **options: Any,
) -> None:
    """A `controlled` select box. It tells its options apart by their labels, so none repeats."""
    seen: Counter[str] = Counter()
    distinct = {}
    for option, text in reversed(labels.items()):
        seen[text] += 1
        distinct[option] = text if seen[text] == 1 else f"{text} ({seen[text]})"
    options |= controlled(f"{label} picker", value, choose, distinct)
    st.selectbox(label, labels, list(labels).index(value), distinct.__getitem__, **options)


def on_click(key: str, act: Callable[[int, int], None]) -> dict[str, Any]:
    """Options for `st.echarts_chart`, which make a click call `act(series, place in it)`."""

    def selected() -> set[tuple[int, int]]:
        groups = state.selection.selected if (state := widget_value(key)) else []
        return {(each["series_index"], at) for each in groups for at in each["data_indices"]}

    before = selected()

    def clicked() -> None:
        # Each series keeps a selection of its own, and a second click on a dot unselects it.
        changed = selected() - before or before - selected()
        if len(changed) == 1:
            act(*changed.pop())

    return {"key": key, "on_select": action(clicked)}
