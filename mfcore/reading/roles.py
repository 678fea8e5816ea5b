"""Which column holds the user, the item, the rating and the time, in a row-per-rating table."""

from typing import NamedTuple

from mfcore.errors import UserError
from mfcore.reading.choices import Choices
from mfcore.reading.names import column_meaning, meaning
from mfcore.reading.outline import Outline, Sample

_MEANINGS = {
    "user": ("user",),
    "item": ("item", "title"),
    "rating": ("rating", "count"),
    "time": ("time",),
}


class Roles(NamedTuple):
    user: int
    item: int
    rating: int | None
    time: int | None

    @property
    def swapped(self) -> Roles:
        return self._replace(user=self.item, item=self.user)


def find_roles(outline: Outline, choices: Choices) -> Roles:
    """Go by the user's choice, then by the header, then by what the columns hold."""
    found = _chosen(outline, choices)
    for role, meanings in _MEANINGS.items():
        names = ["" if at in found.values() else name for at, name in enumerate(outline.names)]
        if role not in found and (column := column_meaning(names, *meanings)) is not None:
            found[role] = column
    has_named_ids = "user" in found and "item" in found
    free = {
        at: sample
        for at, sample in enumerate(outline.samples)
        if sample.cells and at not in found.values() and _could_have_role(outline.names[at])
    }
    ids_needed = ("user" not in found) + ("item" not in found)
    if "time" not in found and len(free) > ids_needed:
        found["time"] = _time_column(free, ids_needed)
        free = {at: sample for at, sample in free.items() if at != found["time"]}
    needed = ids_needed + ("rating" not in found)
    for at, sample in list(free.items())[:1]:
        is_unnamed = outline.header and meaning(outline.names[at] or "id") == "id"
        if (len(free) > needed and (sample.is_row_numbers or is_unnamed)) or (
            is_unnamed and has_named_ids and (at == 0 or outline.names[at])
        ):
            del free[at]
    if "rating" not in found:
        found["rating"] = _rating_column(free, ids_needed)
    spare = [at for at in free if at != found["rating"]]
    user, item = (found.get(role, -1) for role in ("user", "item"))
    user = spare.pop(0) if user == -1 and spare else user
    item = spare.pop(0) if item == -1 and spare else item
    if user is None or item is None or -1 in (user, item):
        raise UserError(
            f"No column of {'users' if user in (None, -1) else 'items'} was found among "
            f"{', '.join(map(outline.label, range(min(outline.width, 8))))}. A ratings file has a "
            "column of users and one of items. Add a list of titles or people once that is in."
        )
    # Without a header, the fourth of four columns is the time, whatever its unit.
    is_fourth_left = not outline.header and outline.width == 4 and spare == [3]
    if is_fourth_left and choices.time_column is None and free[3].is_numeric:
        found["time"] = found.get("time") or 3
    roles = Roles(user, item, found["rating"], found.get("time"))
    return roles.swapped if choices.swap else roles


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


def _could_have_role(name: str) -> bool:
    return meaning(name) in (None, "id", "name")


def _time_column(free: dict[int, Sample], ids_needed: int) -> int | None:
    dates = [at for at, sample in free.items() if sample.is_dates]
    stamps = [at for at, sample in free.items() if _holds_timestamps(sample)]
    after_ids = [at for at in stamps if at in list(free)[ids_needed:]]
    leading = stamps if len(free) > ids_needed + 1 else []
    return next(iter(dates + after_ids + leading), None)


def _holds_timestamps(sample: Sample) -> bool:
    def is_timestamp(number: float) -> bool:
        return any(3e8 < number / unit < 4e9 for unit in (1, 1e3, 1e6, 1e9))

    return sample.is_numeric and sum(map(is_timestamp, sample.numbers)) > 0.9 * len(sample.numbers)


def _rating_column(free: dict[int, Sample], ids_needed: int) -> int | None:
    if len(free) <= ids_needed:
        return None
    numeric = [at for at, sample in free.items() if sample.is_numeric]
    after_ids = [at for at in numeric if at in list(free)[ids_needed:]]
    small = [at for at in after_ids if max(map(abs, free[at].numbers)) <= 100]
    evident = [at for at in numeric if _holds_ratings(free[at])]
    if not after_ids and len(numeric) == 1 and max(map(abs, free[numeric[0]].numbers)) <= 10:
        return numeric[0]
    return next(
        iter([at for at in small if at in evident] + evident * (not small) + small + after_ids),
        None,
    )


def _holds_ratings(sample: Sample) -> bool:
    """Fractions, or many small numbers in no order: ids of a few users would come sorted."""
    numbers = sample.numbers
    return max(map(abs, numbers)) <= 10 and (
        not all(number.is_integer() for number in numbers)
        or (len(numbers) >= 30 and numbers != sorted(numbers))
    )
