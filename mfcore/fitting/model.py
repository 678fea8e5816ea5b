"""A fitted model, addressed by the file's ids."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mfcore.data.ratings import Pairs, Ratings
from mfcore.errors import UserError
from mfcore.fitting import model_file
from mfcore.fitting.intervals import Intervals, likely_range
from mfcore.fitting.scoring import Epoch, best_epoch
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Floats, Rows
from mfcore.recommend.background import Background
from mfcore.recommend.everyone import picks_for_everyone
from mfcore.recommend.reasons import checked_length, explained_list, item_rows
from mfcore.recommend.recommender import Query, Recommender
from mfcore.recommend.similar import similar_items

if TYPE_CHECKING:
    import keras


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Immutable, so it may be shared between threads. It needs no store or data file."""

    config: Config
    background: Background
    factors: Factors  # in rating units
    history: tuple[Epoch, ...] = ()
    intervals: Intervals | None = None

    @property
    def ratings(self) -> Ratings:
        """What it learned from."""
        return self.background.ratings

    @property
    def best_epoch(self) -> Epoch:
        """The epoch whose weights these are."""
        return best_epoch(self.history)

    def predict(self, users: Any, items: Any) -> Floats:
        """Predicted ratings, within the scale. One user goes with many items, and vice versa.

        An unknown user or item gets the mean plus whichever bias is known. For plays,
        clicks or purchases this is a match score from 0 to 1.
        """
        return self.factors.predict(*self._rows(users, items), self.ratings.predicted_scale)

    def predict_range(self, users: Any, items: Any, level: float = 0.8) -> tuple[Floats, Floats]:
        """Low and high ends between which this share of true ratings is expected."""
        if not self.ratings.feedback.is_explicit:
            raise UserError("Plays, clicks and purchases have no rating, so no range either.")
        if not 0 < level < 1:
            raise UserError(f"level must lie between 0 and 1, such as 0.8, not {level!r}.")
        rows = self._rows(users, items)
        return likely_range(self.intervals, self.factors, self.ratings, *rows, level)

    def recommend(
        self,
        user: Any,
        n: int = 10,
        *,
        order: str = "picks",
        genres: Iterable[str] | str = (),
        years: tuple[float, float] | None = None,
        adventure: float = 0.0,
        repeats: bool | None = None,
        exclude: Iterable[Any] = (),
        only: Iterable[Any] | None = None,
    ) -> pd.DataFrame:
        """The items that a user is most likely to pick next and like, best first.

        `user` is an id, or a new user's ratings as `{item: rating}`. `order="rating"` sorts by
        predicted rating alone. `adventure` runs from 0, familiar, to 1, little known.

        `repeats` says whether it may hold what they had before; None goes by the data. `exclude`
        and `only` take item ids.

        The columns are item, title, predicted, reason, because (the ids that the reason names)
        and, for ratings, the parts that sum to predicted. `attrs["note"]` has a sentence if
        the list is empty or, for an unknown user, merely popular.
        """
        query = Query(order, genres, years, adventure, repeats, exclude, only)
        return explained_list(self.recommender, user, n, query).table()

    def recommend_many(self, users: Any = None, n: int = 10, **query: Any) -> pd.DataFrame:
        """Columns user, rank, item, title and predicted; for all users if none are given.

        The keywords are those of `recommend`.
        """
        batches = picks_for_everyone(self.recommender, n, Query(**query), users)
        return pd.concat([batch for _, batch in batches], ignore_index=True)

    def audience(self, item: Any, n: int = 100, *, past: bool | None = None) -> pd.DataFrame:
        """The users likeliest to pick an item next: columns user, chance and had_it, best first.

        `past=True` gives only those who had it before, and False only new prospects.
        """
        row, known = int(item_rows(self.ratings, [item])[0]), self.background.known
        chances, had_it = self.background.audience.chances(
            row, self.background.ranker()["audience"]
        )
        had_it[known.user_rows[known.item_rows == row]] = True
        past = False if past is None and not self.recommender.may_repeat(Query()) else past
        is_open = (self.ratings.per_user > 0) & (past is None or had_it == past)
        is_open &= self.ratings.allowed is None or self.ratings.allowed[row]
        rows = np.flatnonzero(is_open)
        rows = rows[np.argsort(-chances[rows], kind="stable")[: checked_length(n)]]
        return pd.DataFrame(
            {
                "user": self.ratings.users.ids.take(rows),
                "chance": chances[rows],
                "had_it": had_it[rows],
            }
        )

    def similar(self, item: Any, n: int = 10) -> pd.DataFrame:
        """Columns item, title and similarity (at most 1), leaving out rarely rated items."""
        row = int(item_rows(self.ratings, [item])[0])
        return similar_items(self.recommender, row, checked_length(n))

    def items_to_rate(self, n: int = 10) -> pd.DataFrame:
        """Columns item and title: the well-known items that reveal most about a new user."""
        rows = self.recommender.most_telling(checked_length(n))
        ids, titles = self.ratings.items.ids, self.ratings.titles
        return pd.DataFrame({"item": ids.take(rows), "title": titles.take(rows)})

    @cached_property
    def recommender(self) -> Recommender:
        """The same lists by row number, for many users at once."""
        return Recommender(self.background, self.factors, self.config)

    def prepare_ranking(self) -> None:
        """Learn what lists need now, and not on first use."""
        _ = self.recommender.weights

    def hiding(self, ratings: Ratings) -> Model:
        """The same model, whose lists leave out these ratings as well as those it learned from."""
        if not isinstance(ratings, Ratings):
            raise UserError("ratings must come from mfcore.read_ratings. Pass it through that.")
        pairs = self.ratings.align(ratings)
        are_known = (pairs.user_rows >= 0) & (pairs.item_rows >= 0)
        both = zip(self.background.known.pairs, pairs, strict=True)
        columns = Pairs._make(np.concatenate([own, more[are_known]]) for own, more in both)
        known = replace(
            self.ratings, **columns._asdict(), times=None, in_test_file=None, unmerged=None
        )
        return replace(self, background=self.background.hiding(known))

    def save(self, path: str | os.PathLike[str]) -> None:
        """As one file, for `mfcore.load`. It holds the ratings that its lists draw on."""
        contents = self.config, self.background, self.factors, self.history, self.intervals
        model_file.write(path, contents)

    def to_keras(self) -> keras.Model:
        """A network of standard layers that takes ids as text and predicts as this model does."""
        from mfcore.model.network import export_network  # noqa: PLC0415 - TensorFlow is slow to load

        return export_network(self.factors, self.ratings, self.ratings.predicted_scale)

    def _rows(self, users: Any, items: Any) -> tuple[Rows, Rows]:
        user_rows, item_rows = self.ratings.users.rows(users), self.ratings.items.rows(items)
        if len(user_rows) != len(item_rows) and 1 not in (len(user_rows), len(item_rows)):
            raise UserError(
                f"There are {len(user_rows):,} users but {len(item_rows):,} items. "
                "Give one item for each user, or a single user or item."
            )
        user_rows, item_rows = np.broadcast_arrays(user_rows, item_rows)
        return user_rows.copy(), item_rows.copy()


def load(path: str | os.PathLike[str]) -> Model:
    """A model that `Model.save` wrote."""
    return Model(*model_file.read(path))
