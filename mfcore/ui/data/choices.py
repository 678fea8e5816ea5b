"""How a file is read: a role over each column, and every other guess, to accept or overrule."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from mfcore.errors import UserError
from mfcore.reading.choices import SEPARATORS
from mfcore.reading.decoding import ENCODINGS
from mfcore.reading.diagnostics import Diagnostics
from mfcore.reading.numbers import to_number
from mfcore.text import shortened
from mfcore.ui.actions import action
from mfcore.ui.session import widget_value
from mfcore.ui.text import plain
from mfcore.workspace import Asked

_LAYOUTS = {
    "long": "A row for each rating or purchase",
    "wide": "A grid of people and items",
    "baskets": "A basket on each line",
    "lists": "A user and their items on each line",
}
_ROLES = {
    "Who": "user_column",
    "What": "item_column",
    "Name": "title_column",
    "Rating": "rating_column",
    "Quantity": "rating_column",
    "Kind of event": "event_column",
    "When": "time_column",
}
_IGNORE, _NO_VALUE = "Ignore", "none"
_OF_THE_COLUMNS = (*_ROLES.values(), "item_columns", "kind", "value_order", "event_weights", "swap")
_MORE = ("member", "sheet", "header", "separator", "encoding", "swap", "scale", "min_ratings")
_MOST_COLUMNS = 60
_WORD = re.compile(r"[^\W_]+")


@dataclass(frozen=True)
class Form:
    """Each change is handed on at once, as the new choices."""

    understood: Diagnostics
    chosen: dict[str, Any]
    key: str
    on_change: Callable[[dict[str, Any]], None]

    def show(self, questions: dict[str, Asked]) -> None:
        layout = self._now("layout")
        if self.understood.first_rows:
            self._show_columns(layout)
        for keyword, (prompt, answers) in questions.items():
            self._pick(
                keyword, plain(prompt), {value: text for text, value in answers.items()}, 560
            )
        if order := self._now("value_order"):
            st.multiselect(
                "The answers, from the worst to the best",
                order,
                order,
                help="To change the order, take answers away and add them again.",
                **self._bound("value_order", lambda given: {"value_order": self._reordered(given)}),
            )
        if weights := self.understood.settled.get("event_weights"):
            self._show_weights(weights)
        if layout in ("long", "lists") and self._now("time_column") in (None, False):
            self._tick("in_order", "Each user's rows are in the order of time")
        with (
            st.expander("More about this file", expanded=not self.chosen.keys().isdisjoint(_MORE)),
            st.grid(4, min_column_width=190, vertical_alignment="bottom"),
        ):
            self._show_table_choices(skipped=set(questions))
            self._show_value_choices()

    def _now(self, keyword: str) -> Any:
        return self.understood.settled.get(keyword, self.chosen.get(keyword))

    def _bound(self, name: str, changes: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
        key = f"{name} {self.key}"

        def changed() -> None:
            merged = self.chosen | changes(widget_value(key))
            kept = {name: each for name, each in merged.items() if each is not ...}
            self.on_change(kept)

        return {"key": key, "on_change": action(changed)}

    def _show_columns(self, layout: str | None) -> None:
        rows, names = [*self.understood.first_rows.values()], self.understood.columns
        if layout not in ("long", "wide") or len(names) > _MOST_COLUMNS:
            st.dataframe(
                pd.DataFrame(rows).iloc[:, :12].fillna(""),
                hide_index=True,
                row_height=28,
                alt="The first rows",
            )
            return
        roles = [self._role(at) for at in range(len(names))]
        options = ["Who", "Rating", _IGNORE] if layout == "wide" else [*_ROLES, _IGNORE]
        with st.container(horizontal=True, gap="xsmall"):
            for at, (name, role) in enumerate(zip(names, roles, strict=True)):
                with st.container(width=138, gap="xxsmall"):
                    st.selectbox(
                        f"Role of {' '.join(_WORD.findall(name)) or f'column {at + 1}'}",
                        options,
                        options.index(role),
                        lambda role: (
                            "What" if role == "Who" and self.understood.rows_are_items else role
                        ),
                        label_visibility="collapsed",
                        **self._bound(f"role {at}", partial(self._with_role, roles, at)),
                    )
                    title = name.partition("[")[2].rstrip("]") or name or f"Column {at + 1}"
                    cells = [
                        plain(shortened("".join(row[at : at + 1]), 19)) or "–" for row in rows[:3]
                    ]
                    lines = "  \n".join([f"**{plain(shortened(title, 18))}**", *cells])
                    if role == _IGNORE:
                        st.caption(lines)
                    else:
                        st.markdown("  \n".join(f":small[{line}]" for line in lines.split("  \n")))

    def _role(self, at: int) -> str:
        settled = self.understood.settled
        if at in (settled.get("item_columns") or ()):
            return "Rating"
        role = next(
            (role for role, keyword in _ROLES.items() if settled.get(keyword) == at), _IGNORE
        )
        return "Quantity" if role == "Rating" and settled.get("kind") == "counts" else role

    def _with_role(self, roles: list[str], at: int, role: str) -> dict[str, Any]:
        if self._now("layout") == "wide":
            roles = [_IGNORE if each == role == "Who" else each for each in roles]
            roles[at] = role
            rated = [place for place, each in enumerate(roles) if each == "Rating"]
            return {
                "layout": "wide",
                "user_column": "Who" in roles and roles.index("Who"),
                "item_columns": rated,
            }
        # Who and What can't be spared, so the column that had this role takes them over.
        stand_in = roles[at] if roles[at] in ("Who", "What") else _IGNORE
        roles = [
            stand_in if role != _IGNORE and _ROLES.get(each) == _ROLES[role] else each
            for each in roles
        ]
        roles[at] = role
        changes: dict[str, Any] = dict.fromkeys(_ROLES.values(), False)
        changes |= {_ROLES[each]: place for place, each in enumerate(roles) if each != _IGNORE}
        kind = "ratings" if "Rating" in roles else "counts"
        return dict.fromkeys(_OF_THE_COLUMNS, ...) | changes | {"layout": "long", "kind": kind}

    def _reordered(self, given: list[str]) -> list[str]:
        """What was taken away goes to the end."""
        return [*given, *(each for each in self._now("value_order") if each not in given)]

    def _show_weights(self, weights: dict[str, float]) -> None:
        st.caption("What each kind of event is worth. 0 leaves it out; below 0, it is a return.")
        with st.container(horizontal=True):
            for kind, weight in weights.items():
                changes = partial(lambda kind, new: {"event_weights": weights | {kind: new}}, kind)
                st.number_input(
                    plain(kind) or "(empty)",
                    -1000.0,
                    1000.0,
                    float(weight),
                    1.0,
                    "%g",
                    width=138,
                    **self._bound(f"weight {kind}", changes),
                )

    def _pick(
        self, keyword: str, label: str, options: dict[Any, str], width: Any = "stretch"
    ) -> None:
        # Columns that were chosen for another table or layout mean nothing in this one.
        resets = keyword in ("member", "sheet", "layout", "separator")
        dropped = dict.fromkeys((*_OF_THE_COLUMNS, "layout") if resets else (), ...)
        values, now = [*options], self.chosen.get(keyword, self._now(keyword))
        st.selectbox(
            label,
            range(len(values)),
            values.index(now) if now in values else None,
            [*options.values()].__getitem__,
            placeholder="As it seems",
            width=width,
            **self._bound(
                keyword, lambda at: dropped | {keyword: ... if at is None else values[at]}
            ),
        )

    def _tick(self, keyword: str, label: str) -> None:
        st.checkbox(
            label,
            bool(self._now(keyword)),
            **self._bound(keyword, lambda new: {keyword: new}),
        )

    def _show_table_choices(self, skipped: set[str]) -> None:
        understood = self.understood
        separators = {mark: name.capitalize() for mark, name in SEPARATORS.items()}
        fields: dict[str, tuple[str, dict[Any, str]]] = {
            "member": ("File in the zip", {name: name for name in understood.members}),
            "sheet": ("Sheet", {name: name for name in understood.sheets}),
            "layout": ("Layout", _LAYOUTS),
            "header": ("The first row holds", {True: "Column names", False: "Data"}),
            "separator": ("Separator", separators if understood.is_text else {}),
            "encoding": ("Alphabet", ENCODINGS),
            "decimal": ("Decimal mark", {".": "A point: 4.5", ",": "A comma: 4,5"}),
            "day_first": ("Dates", {True: "Day first", False: "Month first"}),
            "kind": ("The values are", {"ratings": "Ratings", "counts": "Counts or quantities"}),
        }
        for keyword, (label, options) in fields.items():
            if options and keyword not in skipped:
                self._pick(keyword, label, options)

    def _show_value_choices(self) -> None:
        if self._now("kind") == "ratings" and (scale := self._now("scale")):
            for at, end in enumerate(("Lowest", "Highest")):
                changes = partial(
                    lambda at, new: {"scale": [*scale[:at], new, *scale[at + 1 :]]}, at
                )
                help = "Predictions stay within the scale, and values outside it are skipped."
                st.number_input(
                    f"{end} rating",
                    value=float(scale[at]),
                    step=1.0,
                    format="%g",
                    help=help,
                    **self._bound(end, changes),
                )
        st.text_input(
            "Means “not rated”",
            " ".join(f"{number:g}" for number in self.understood.settled.get("not_rated") or ())
            or _NO_VALUE,
            help=f"A value such as 0 or 99, several with spaces between, or “{_NO_VALUE}”.",
            **self._bound("not rated", _not_rated),
        )
        st.number_input(
            "Minimum ratings",
            min_value=1,
            value=self.chosen.get("min_ratings", 1),
            help="Users and items with fewer are left out.",
            **self._bound("least", lambda new: {"min_ratings": new}),
        )
        self._tick("swap", "Swap users and items")


def _not_rated(typed: str) -> dict[str, Any]:
    text = typed.strip().lower()
    numbers = [to_number(word.strip(",;")) for word in text.split()]
    if None in numbers and text != _NO_VALUE:
        raise UserError(f"For “not rated”, type numbers such as 0 or 99, or “{_NO_VALUE}”.")
    return {"not_rated": {"": ..., _NO_VALUE: None}.get(text, numbers)}
