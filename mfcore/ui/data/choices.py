"""The form in which every guess about a file can be overruled."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd
import streamlit as st

from mfcore.errors import UserError
from mfcore.reading.choices import SEPARATORS, Choices
from mfcore.reading.decoding import ENCODINGS
from mfcore.reading.diagnostics import Diagnostics
from mfcore.reading.numbers import to_number
from mfcore.ui.text import plain

_LAYOUTS = [("long", "A row per rating"), ("wide", "A grid")]
_HEADERS = [(True, "Column names"), (False, "Data")]
_KINDS = [("ratings", "Ratings"), ("counts", "Counts or picks")]
_DECIMALS = [(".", "A point: 4.5"), (",", "A comma: 4,5")]
_DATE_ORDERS = [(True, "Day first"), (False, "Month first")]
_NO_VALUE = "none"


@dataclass(frozen=True)
class _Form:
    settled: dict[str, Any]
    chosen: dict[str, Any]
    key: str

    def pick(self, keyword: str, label: str, options: list[tuple[Any, str]], hint: str) -> Any:
        """One of the options, or None for the reader's own guess."""

        def place(values: Mapping[str, Any]) -> int:
            # Not by equality alone: column 0 is not False.
            wanted = repr(values.get(keyword))
            return next((at for at, each in enumerate(options, 1) if repr(each[0]) == wanted), 0)

        guess = 0 if keyword in self.chosen else place(self.settled)
        labels = [f"{options[guess - 1][1]} (guessed)" if guess else "Guess"]
        labels += [text for _, text in options]
        picked = st.selectbox(
            label,
            range(len(labels)),
            place(self.chosen),
            labels.__getitem__,
            key=f"{keyword} {self.key}",
            help=hint,
        )
        return options[picked - 1][0] if picked else None


def show(understood: Diagnostics, chosen: dict[str, Any], key: str) -> dict[str, Any] | None:
    """The new choices, once they are submitted."""
    _show_first_rows(understood)
    form = _Form(understood.settled, chosen, f"{key} {chosen}")
    with st.form(f"choices {key}", border=False):
        with st.grid(4, min_column_width=170, vertical_alignment="bottom"):
            picked = _columns(form, understood) | _table(form, understood)
            values = _values(form)
        swap = st.checkbox(
            "Swap users and items",
            chosen.get("swap", False),
            key=f"swap {form.key}",
            help="For when the people were taken for the things that they rated.",
        )
        if not st.form_submit_button("Read it again", icon=":material/refresh:"):
            return None
    try:
        choices = Choices(**picked | _checked(values, understood.settled), swap=swap)
    except UserError as error:
        st.error(plain(error))
        return None
    defaults = asdict(Choices())
    return {name: value for name, value in asdict(choices).items() if value != defaults[name]}


def _show_first_rows(understood: Diagnostics) -> None:
    if understood.first_rows:
        rows = pd.DataFrame.from_dict(understood.first_rows, orient="index").fillna("")
        rows = rows.rename(columns=lambda at: f"Column {at + 1}").rename_axis("Line")
        st.dataframe(rows, row_height=28, alt="The first lines of the file, as written")


def _columns(form: _Form, understood: Diagnostics) -> dict[str, Any]:
    columns: list[tuple[Any, str]] = [
        (at, f"{at + 1}: {name}" if name else f"Column {at + 1}")
        for at, name in enumerate(understood.columns)
    ]
    optional = [*columns, (False, "None")]
    if form.chosen.get("layout", form.settled.get("layout")) == "wide":
        fields = [("user_column", "Row names", optional, "The column that names the grid's rows.")]
    else:
        fields = [
            ("user_column", "Users", columns, "The column that says who."),
            ("item_column", "Items", columns, "The column that says what they rated or picked."),
            ("rating_column", "Ratings", optional, "Without one, each row counts as one pick."),
            ("time_column", "Times", optional, "With times, the latest ratings can be held out."),
        ]
    return {field[0]: form.pick(*field) for field in fields if columns}


def _table(form: _Form, understood: Diagnostics) -> dict[str, Any]:
    members, sheets = ([(n, n) for n in each] for each in (understood.members, understood.sheets))
    separators = [(mark, name.capitalize()) for mark, name in SEPARATORS.items()]
    fields: list[tuple[str, str, list[Any], str]] = [
        ("member", "File in the zip", members, "The one that holds the ratings."),
        ("sheet", "Sheet", sheets, "The one that holds the ratings."),
        ("layout", "Layout", _LAYOUTS, "A grid has people down one side, items along the other."),
        ("header", "The first row holds", _HEADERS, "Titles and comments above it are skipped."),
    ]
    if understood.is_text:
        fields.append(("separator", "Separator", separators, "What stands between the columns."))
    fields += [
        ("encoding", "Alphabet", [*ENCODINGS.items()], "Change it if names or titles are garbled."),
        ("decimal", "Decimal mark", _DECIMALS, "The other mark then groups thousands."),
        ("day_first", "Dates", _DATE_ORDERS, "Whether 01/02/2024 is in February or January."),
        ("kind", "The values are", _KINDS, "Counts are plays, clicks or purchases."),
    ]
    picked = {field[0]: form.pick(*field) for field in fields if field[2]}
    # Columns that were chosen for another table or layout mean nothing in this one.
    if any(picked.get(name) != form.chosen.get(name) for name in ("member", "sheet")):
        picked |= dict.fromkeys(("user_column", "item_column", "rating_column", "time_column"))
    if picked["layout"] != form.chosen.get("layout") and "user_column" in form.chosen:
        picked["user_column"] = None
    return picked


def _values(form: _Form) -> dict[str, Any]:
    scale = [
        st.number_input(
            f"{end} rating",
            value=form.chosen["scale"][at] if "scale" in form.chosen else None,
            step=1.0,
            format="%g",
            placeholder=_guessed(form.settled.get("scale", [])[at : at + 1]),
            key=f"{end} {form.key}",
            help="Predictions stay within the scale, and values outside it are skipped.",
        )
        for at, end in enumerate(("Lowest", "Highest"))
    ]
    declared = Choices(not_rated=form.chosen.get("not_rated")).placeholders
    not_rated = st.text_input(
        "Means “not rated”",
        _listed(declared) if "not_rated" in form.chosen else "",
        placeholder=_guessed(form.settled.get("not_rated")),
        key=f"not_rated {form.key}",
        help=f"A value such as 0 or 99, several with spaces between, or “{_NO_VALUE}”.",
    )
    least = st.number_input(
        "Minimum ratings",
        min_value=1,
        value=form.chosen.get("min_ratings", 1),
        key=f"min_ratings {form.key}",
        help="Users and items with fewer are left out.",
    )
    return {"scale": scale, "not_rated": not_rated.strip().lower(), "min_ratings": least}


def _listed(numbers: Any) -> str:
    return " ".join(f"{number:g}" for number in numbers) or _NO_VALUE


def _guessed(numbers: list[float] | None) -> str:
    return "Guess" if numbers is None else f"{_listed(numbers)} (guessed)"


def _checked(typed: dict[str, Any], settled: dict[str, Any]) -> dict[str, Any]:
    """The typed values as keywords. An end of the scale that is left empty stays as it was."""
    scale = None
    if typed["scale"] != [None, None]:
        ends = zip(typed["scale"], settled.get("scale", [None, None]), strict=True)
        scale = [was if end is None else end for end, was in ends]
        if None in scale or scale[0] >= scale[1]:
            raise UserError("Give both ends of the scale, with the lowest below the highest.")
    text = typed["not_rated"]
    numbers = [to_number(word.strip(",;")) for word in text.split()]
    if None in numbers and text != _NO_VALUE:
        raise UserError(f"For “not rated”, type numbers such as 0 or 99, or “{_NO_VALUE}”.")
    return typed | {"scale": scale, "not_rated": {"": "auto", _NO_VALUE: None}.get(text, numbers)}
