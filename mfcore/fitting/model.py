"""A fitted model, addressed by the file's ids."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mfcore.arrays import Floats, NamedArrays, Rows
from mfcore.compiled import one_blas_thread
from mfcore.data.ratings import Kind, Ratings
from mfcore.errors import UserError
from mfcore.fitting.judges import Epoch, best_epoch
from mfcore.fitting.ranges import likely_range
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.recommend.ranking import Ranking, Step
from mfcore.recommend.reasons import checked_length, explained_list, item_rows, person
from mfcore.recommend.recommender import Recommender, Wishes, predicted_scale
from mfcore.recommend.similar import similar_items

if TYPE_CHECKING:
    import keras

# Not a field, so that a model can be copied. It is taken only while a ranking is missing.
_PREPARING = threading.Lock()


@dataclass(eq=False, repr=False)
class Model:
    """May be shared between threads: no call changes what another one returns."""

    config: Config
    ratings: Ratings  # what it learned from
    factors: Factors  # in rating units
    history: list[Epoch]
    spread: NamedArrays = field(default_factory=dict)
    ranking: NamedArrays = field(default_factory=dict)  # filled by prepare_ranking
    known: Ratings | None = None  # all parts of the split, which lists must hide
    _recommender: Recommender | None = field(default=None, init=False)

    @property
    def best_epoch(self) -> Epoch:
        """The epoch whose weights these are."""
        return best_epoch(self.history)

    def predict(self, users: Any, items: Any) -> Floats:
        """Predicted ratings, within the scale. One user goes with many items, and vice versa.

        An unknown user or item gets the mean plus whichever bias is known. For plays,
        clicks or purchases this is a match score from 0 to 1.
        """
        return self.factors.predict(*self._rows(users, items), predicted_scale(self.ratings))

    def predict_range(self, users: Any, items: Any, level: float = 0.8) -> tuple[Floats, Floats]:
        """Low and high ends between which this share of true ratings is expected."""
        if self.ratings.kind is Kind.COUNTS:
            raise UserError("Plays, clicks and purchases have no rating, so no range either.")
        if not 0 < level < 1:
            raise UserError(f"level must lie between 0 and 1, such as 0.8, not {level!r}.")
        rows = self._rows(users, items)
        return likely_range(self.spread, self.factors, self.ratings, *rows, level)

    def recommend(
        self,
        user: Any,
        n: int = 10,
        *,
        order: str = "picks",
        genres: Iterable[str] | str = (),
        years: tuple[float, float] | None = None,
        adventure: float = 0.0,
    ) -> pd.DataFrame:
        """The items that a user is most likely to pick and like, best first, without their own.

        `user` is an id, or a new user's ratings as `{item: rating}`. `order="rating"` sorts by
        predicted rating alone. `adventure` runs from 0, familiar, to 1, little known.

        The columns are item, title, predicted, reason, because (the ids that the reason names)
        and, for ratings, the parts that sum to predicted. `attrs["note"]` has a sentence if
        the list is empty or, for an unknown user, merely popular.
        """
        wishes = Wishes(order, genres, years, adventure)
        return explained_list(self.recommender, person(self.recommender, user), n, wishes)

    def similar(self, item: Any, n: int = 10) -> pd.DataFrame:
        """Columns item, title and similarity (at most 1), leaving out rarely rated items."""
        row = int(item_rows(self.ratings, [item])[0])
        return similar_items(self.recommender, row, checked_length(n))

    def items_to_rate(self, n: int = 10) -> pd.DataFrame:
        """Columns item and title: the well-known items that reveal most about a new user."""
        rows = self.recommender.most_telling(checked_length(n))
        ids, titles = self.ratings.items.ids, self.ratings.titles
        return pd.DataFrame({"item": ids.take(rows), "title": titles.take(rows)})

    @property
    def recommender(self) -> Recommender:
        """The same lists by row number, for many users at once."""
        recommender = self._recommender
        if recommender is None or recommender.known is not self.known:
            arrays = {name: np.asarray(array) for name, array in self.prepare_ranking().items()}
            recommender = Recommender(self.ratings, self.factors, Ranking(**arrays), self.known)
            self._recommender = recommender
        return recommender

    def prepare_ranking(self, step: Step = lambda share, text: None) -> NamedArrays:
        """Learn what `recommend` needs beyond the factors, unless that has been done."""
        if not self.ranking:
            with _PREPARING, one_blas_thread():
                if not self.ranking:
                    learned = Ranking.learn(self.ratings, self.factors, self.config, step)
                    self.ranking = learned.arrays()
        return self.ranking

    def to_keras(self) -> keras.Model:
        """A network of standard layers that takes ids as text and predicts as this model does."""
        from mfcore.model.network import export_network  # noqa: PLC0415 - TensorFlow is slow to load

        return export_network(self.factors, self.ratings, predicted_scale(self.ratings))

    def _rows(self, users: Any, items: Any) -> tuple[Rows, Rows]:
        user_rows, item_rows = self.ratings.users.rows(users), self.ratings.items.rows(items)
        if len(user_rows) != len(item_rows) and 1 not in (len(user_rows), len(item_rows)):
            raise UserError(
                f"There are {len(user_rows):,} users but {len(item_rows):,} items. "
                "Give one item for each user, or a single user or item."
            )
        user_rows, item_rows = np.broadcast_arrays(user_rows, item_rows)
        return user_rows.copy(), item_rows.copy()
