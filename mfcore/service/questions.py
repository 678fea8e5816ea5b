"""What the service can be asked. Each type checks its own fields, and gives its answer."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from mfcore.data.vocabulary import UNKNOWN, Vocabulary
from mfcore.errors import UserError
from mfcore.fitting.model import Model
from mfcore.recommend.reasons import explained_list
from mfcore.recommend.recommender import Query
from mfcore.text import quoted

type Answer = dict[str, Any]
Id = str | int
Length = Annotated[int, Meta(ge=1, le=100)]
Ids = Annotated[list[Id], Meta(max_length=50_000)]
_FEW = Meta(min_length=1, max_length=1_000)


class UnknownError(UserError):
    """An id that the model lacks."""


class Recommend(Struct, forbid_unknown_fields=True):
    user: Id | None = None
    basket: Annotated[list[Id], _FEW] | Annotated[dict[str, float], _FEW] | None = None
    n: Length = 10
    order: str = "picks"
    genres: Annotated[list[str], _FEW] | None = None
    repeats: bool | None = None
    reasons: bool = False  # they take as long as the list
    exclude: Ids = []
    only: Ids | None = None

    def answer(self, model: Model) -> Answer:
        if (self.user is None) == (self.basket is None):
            raise UserError("Give either user, a user's id, or basket, a newcomer's items.")
        who, ratings = self.user if self.basket is None else self.basket, model.ratings
        if isinstance(who, list):  # each counts as liked
            who = dict.fromkeys(map(str, who), ratings.feedback.from_stars(5, ratings.scale))
        query = Query(self.order, self.genres or (), None, 0, self.repeats, self.exclude, self.only)
        found = explained_list(model.recommender, who, self.n, query, self.reasons)
        if found.unknown and not found.is_personal:
            raise UnknownError(
                f"The model knows no item of the basket, such as {quoted(str(found.unknown[0]))}."
            )
        named = [*found.unknown, *self.exclude, *(self.only or ())]
        rows = ratings.items.rows(named) if named else ()
        return {
            "items": _records(
                found.columns, "item", "title", "predicted", *["reason"] * self.reasons
            ),
            "personal": found.is_personal,
            "note": found.note,
            "unknown": [item for item, row in zip(named, rows, strict=True) if row == UNKNOWN],
        }


class Similar(Struct, forbid_unknown_fields=True):
    item: Id
    n: Length = 10

    def answer(self, model: Model) -> Answer:
        _require(model.ratings.items, "item", self.item)
        return {"items": _records(model.similar(self.item, self.n), "item", "title", "similarity")}


class Predict(Struct, forbid_unknown_fields=True):
    user: Id
    item: Annotated[list[Id], _FEW] | Id

    def answer(self, model: Model) -> Answer:
        ratings, items = model.ratings, self.item if isinstance(self.item, list) else [self.item]
        _require(ratings.users, "user", self.user)
        rows = [_require(ratings.items, "item", item) for item in items]
        columns = {"item": ratings.items.ids[rows], "title": ratings.titles[rows]}
        columns["predicted"] = model.predict(self.user, items)
        if ratings.feedback.is_explicit:
            columns["low"], columns["high"] = model.predict_range(self.user, items)
        return {"items": _records(columns, *columns)}


def _require(known: Vocabulary, noun: str, given: Id) -> int:
    if (row := known.row(given)) == UNKNOWN:
        raise UnknownError(
            f"There is no {noun} {quoted(str(given))}. Use its id as the data has it."
        )
    return row


def _records(columns: Any, *names: str) -> list[Answer]:
    lists = (columns[name] if name == "reason" else columns[name].tolist() for name in names)
    return [dict(zip(names, row, strict=True)) for row in zip(*lists, strict=True)]
