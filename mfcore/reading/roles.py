"""What each column holds, in a table with a row for each rating or purchase.

A role is given on evidence: a column's name or, without a header, its place. Anything else is a
best guess, and comes with a doubt.
"""

from typing import NamedTuple

from mfcore.errors import UserError
from mfcore.reading.choices import Choices, Doubt
from mfcore.reading.names import column_meaning, meaning
from mfcore.reading.outline import Outline, Sample

_MEANINGS = {
    "user": ("user",),
    "item": ("item", "title", "description"),
    "rating": ("rating", "count"),
    "time": ("time", "order"),
    "title": ("title", "description"),
    "event": ("event",),
}
# In a shop's export, these are as likely to be about tax, parcels or loyalty cards.
_VAGUE = ("rate", "value", "weight", "points", "grade", "note", "score", "r", "like")


class Roles(NamedTuple):
    user: int
    item: int
    rating: int | None = None
    time: int | None = None
    title: int | None = None
    event: int | None = None

    @property
    def swapped(self) -> Roles:
        return self._replace(user=self.item, item=self.user, title=None)


def find_roles(outline: Outline, choices: Choices, doubts: list[Doubt]) -> Roles:
    found, names = _chosen(outline, choices), outline.names
    is_shop = any(meaning(name) in ("money", "count", "order") for name in names)

    def is_free(at: int) -> bool:
        return at not in found.values() and bool(outline.samples[at].cells)

    def doubt(role: str, at: int, guess: str) -> None:
        doubts.append(
            Doubt(f"Its name doesn't say whether {outline.label(at)} {guess}.", f"{role}_column")
        )

    for role, meanings in _MEANINGS.items():
        usable = [name if is_free(at) else "" for at, name in enumerate(names)]
        if role == "rating" and is_shop:
            usable = ["" if name.lower() in _VAGUE else name for name in usable]
        if role == "item" and sum(meaning(name) in meanings for name in usable) > 1:
            usable = [name * _is_filled(outline, at) for at, name in enumerate(usable)]
        if role not in found and (at := column_meaning(usable, *meanings)) is not None:
            found[role] = at

    unnamed = [at for at, name in enumerate(names) if is_free(at) and meaning(name) in _UNTOLD]
    needed = [role for role in ("user", "item") if role not in found]
    if len(unnamed) > len(needed) and _is_index(outline, unnamed[0], len(unnamed) - len(needed)):
        unnamed.pop(0)
    if "time" not in found and (at := _time_column(outline, unnamed, len(needed))) is not None:
        found["time"] = unnamed.pop(unnamed.index(at))
    is_nameless = not outline.header or (choices.header and not any(map(meaning, names)))
    goes_by_place = is_nameless and outline.width <= 5
    for role in needed:
        if role == "user" and meaning(names[found.get("time") or 0]) == "order" and "time" in found:
            unnamed.insert(0, found.pop("time") or 0)  # baskets stand in for unknown buyers
        if not unnamed:
            raise UserError(
                f"No column of {role}s was found among "
                f"{', '.join(map(outline.label, range(min(outline.width, 8))))}. A ratings file "
                "has "
                "a column of users and one of items. Add a list of titles or people once that is "
                "in."
            )
        found[role] = at = unnamed.pop(0)
        is_corner = at == 0 and not names[0] and len(needed) == 1
        if not (goes_by_place or is_corner):
            doubt(role, at, f"holds the {role}s")
    numeric = [at for at in unnamed if outline.samples[at].is_numeric]
    if "rating" not in found and numeric and not is_shop:
        if goes_by_place or _looks_rated(outline.samples[numeric[0]]):
            found["rating"] = numeric[0]
        if not goes_by_place or numeric[0] != unnamed[0]:
            doubt("rating", numeric[0], "holds ratings")
    elif "rating" not in found and goes_by_place and unnamed:
        doubts.append(
            Doubt("It has no column of ratings, so it may be the wrong file.", "rating_column")
        )
    roles = Roles(**found)  # type: ignore[arg-type]
    if roles.user is None or roles.item is None:
        raise UserError("One column must say who, and another what. Give each its role.")
    return roles.swapped if choices.swap else roles


_UNTOLD = (None, "id", "name")


def _chosen(outline: Outline, choices: Choices) -> dict[str, int | None]:
    given = {role: getattr(choices, f"{role}_column") for role in _MEANINGS}
    chosen = {
        role: None if column is False else outline.position(column)
        for role, column in given.items()
        if column is not None
    }
    columns = [column for column in chosen.values() if column is not None]
    if len(set(columns)) < len(columns):
        raise UserError("One column was given two roles. Pick a different column for each.")
    return chosen


def _is_filled(outline: Outline, column: int) -> bool:
    return len(outline.samples[column].cells) >= 0.9 * max(len(s.cells) for s in outline.samples)


def _is_index(outline: Outline, column: int, spare: int) -> bool:
    """Whether it only numbers the rows."""
    if outline.header:
        return meaning(outline.names[column] or "id") == "id"
    return spare > 1 and outline.samples[column].is_row_numbers and len(outline.body) > 9


def _time_column(outline: Outline, columns: list[int], ids_needed: int) -> int | None:
    def holds_stamps(numbers: list[float]) -> bool:
        fits = (any(3e8 < each / unit < 4e9 for unit in (1, 1e3, 1e6, 1e9)) for each in numbers)
        return sum(fits) > 0.9 * len(numbers)

    if len(columns) <= ids_needed:
        return None
    found = [at for at in columns if outline.samples[at].is_dates]
    if not outline.header:  # there, the fourth of four columns is the time, whatever its unit
        numeric = [at for at in columns if outline.samples[at].is_numeric]
        stamps = [at for at in numeric if holds_stamps(outline.samples[at].numbers)]
        found += [at for at in stamps[::-1] if at > 1 or len(columns) > 3]
        found += [at for at in numeric if at == 3 == outline.width - 1]
    return next(iter(found), None)


def _looks_rated(sample: Sample) -> bool:
    return max(map(abs, sample.numbers)) <= 10
