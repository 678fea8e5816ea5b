"""What a user can decide about how a file is read, and what they are asked when it is unclear."""

import codecs
import math
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, NamedTuple

from mfcore.errors import UserError

# A header name or a position from 0. False says that the file has no such column.
Column = str | int | None


class Doubt(NamedTuple):
    """A guess that the file doesn't bear out, and the keywords that would settle it."""

    text: str
    keywords: str


class Question(UserError):
    """The file can be read in several ways. Each answer is a value for one keyword."""

    def __init__(self, prompt: str, keyword: str, answers: dict[str, Any]) -> None:
        ways = " or ".join(f"{keyword}={value!r} ({label})" for label, value in answers.items())
        super().__init__(f"{prompt} Settle it with {ways}.")
        self.prompt, self.keyword, self.answers = prompt, keyword, answers


@dataclass(frozen=True)
class Choices:
    """Overrides of the reader's guesses. A field left at its default is guessed."""

    member: str | None = None  # which file of a zip
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    layout: Literal["long", "wide", "baskets", "lists"] | None = None
    header: bool | None = None
    user_column: Column = None  # in a grid: the column that labels the rows
    item_column: Column = None
    rating_column: Column = None
    time_column: Column = None
    title_column: Column = None
    event_column: Column = None
    item_columns: list[str | int] | None = None  # of a grid
    event_weights: dict[str, float] | None = None  # 0 leaves a kind out; below 0, it is a return
    value_order: list[str] | None = None  # answers in words, from the worst to the best
    in_order: bool | None = None  # without times: whether a user's later rows came later
    overlaps: bool | None = None  # without dates: whether a newer file's equal rows are the same
    confirmed: bool = False  # accepts the best guess where the file leaves doubt
    swap: bool = False
    decimal: Literal[".", ","] | None = None
    day_first: bool | None = None
    kind: Literal["ratings", "counts"] | None = None
    scale: tuple[float, float] | None = None
    not_rated: float | tuple[float, ...] | Literal["auto"] | None = "auto"  # None: no such value
    min_ratings: int = 1

    def __post_init__(self) -> None:
        for name in ("scale", "not_rated"):
            if isinstance(getattr(self, name), list):  # as JSON returns it
                object.__setattr__(self, name, tuple(getattr(self, name)))
        for name, allowed in _ALLOWED.items():
            self._require(name, getattr(self, name) in allowed, f"one of {allowed}")
        scale, least = self.scale, self.min_ratings
        self._require(
            "scale",
            scale is None or (_are_numbers(scale) and len(scale) == 2 and scale[0] < scale[1]),
            "the lowest rating and then a higher one, such as (1, 5)",
        )
        self._require(
            "not_rated",
            self.not_rated == "auto" or _are_numbers(self.placeholders),
            'a number, several numbers, None or "auto"',
        )
        weights = self.event_weights or {}
        are_weights = isinstance(weights, dict) and _are_numbers(tuple(weights.values()))
        self._require("event_weights", are_weights, 'such as {"view": 1, "purchase": 10}')
        for name in ("item_columns", "value_order"):
            self._require(name, isinstance(getattr(self, name) or [], list | tuple), "a list")
        self._require("min_ratings", _are_numbers((least,)) and least >= 1, "1 or more")
        self._require("encoding", _is_encoding(self.encoding or "utf-8"), 'a name such as "cp949"')

    @property
    def placeholders(self) -> tuple[Any, ...]:
        """The values that were declared to mean "not rated"."""
        if self.not_rated is None or self.not_rated == "auto":
            return ()
        return self.not_rated if isinstance(self.not_rated, tuple) else (self.not_rated,)

    def _require(self, name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise UserError(f"`{name}` must be {expected}, not {getattr(self, name)!r}.")


SEPARATORS = {
    "::": "double colons",
    "\t": "tabs",
    ";": "semicolons",
    "|": "pipes",
    ",": "commas",
    " ": "spaces",
}
_ALLOWED: dict[str, tuple[Any, ...]] = {
    "separator": (None, *SEPARATORS),
    "layout": (None, "long", "wide", "baskets", "lists"),
    **dict.fromkeys(("header", "overlaps"), (None, True, False)),
    **dict.fromkeys(("swap", "confirmed"), (True, False)),
    "decimal": (None, ".", ","),
    "in_order": (None, True, False),
    "day_first": (None, True, False),
    "kind": (None, "ratings", "counts"),
}


def _are_numbers(values: Any) -> bool:
    return isinstance(values, tuple) and all(
        isinstance(value, Real) and math.isfinite(value) for value in values
    )


def _is_encoding(name: str) -> bool:
    try:
        "".encode(name)
        codecs.getincrementaldecoder(name)
    except LookupError, TypeError:
        return False
    return True
