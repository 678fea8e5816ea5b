"""A fitted model, addressed by the file's ids."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from mfcore.arrays import Floats, NamedArrays, Rows
from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.fitting.judges import Epoch, best_epoch
from mfcore.fitting.ranges import likely_range
from mfcore.model.config import Config
from mfcore.model.factors import Factors

if TYPE_CHECKING:
    import keras


@dataclass(eq=False, repr=False)
class Model:
    config: Config
    ratings: Ratings  # what it learned from
    factors: Factors  # in rating units
    history: list[Epoch]
    spread: NamedArrays = field(default_factory=dict)
    ranking: NamedArrays = field(default_factory=dict)  # filled by prepare_ranking
    known: Ratings | None = None  # all parts of the split, which lists must hide

    @property
    def best_epoch(self) -> Epoch:
        """The epoch whose weights these are."""
        return best_epoch(self.history)

    def predict(self, users: Any, items: Any) -> Floats:
        """Predicted ratings, within the scale. One user goes with many items, and vice versa.

        An unknown user or item gets the mean plus whichever bias is known.
        """
        return self.factors.predict(*self._rows(users, items), self.ratings.scale)

    def predict_range(self, users: Any, items: Any, level: float = 0.8) -> tuple[Floats, Floats]:
        """Low and high ends between which this share of true ratings is expected."""
        if not 0 < level < 1:
            raise UserError(f"level must lie between 0 and 1, such as 0.8, not {level!r}.")
        rows = self._rows(users, items)
        return likely_range(self.spread, self.factors, self.ratings, *rows, level)

    def prepare_ranking(self) -> NamedArrays:
        """Learn what `recommend` needs beyond the factors, unless that has been done."""
        return self.ranking

    def to_keras(self) -> "keras.Model":
        """A network of standard layers that takes ids as text and predicts as this model does."""
        from mfcore.model.network import export_network  # noqa: PLC0415 - TensorFlow is slow to load

        return export_network(self.factors, self.ratings)

    def _rows(self, users: Any, items: Any) -> tuple[Rows, Rows]:
        user_rows, item_rows = self.ratings.users.rows(users), self.ratings.items.rows(items)
        if len(user_rows) != len(item_rows) and 1 not in (len(user_rows), len(item_rows)):
            raise UserError(
                f"There are {len(user_rows):,} users but {len(item_rows):,} items. "
                "Give one item for each user, or a single user or item."
            )
        user_rows, item_rows = np.broadcast_arrays(user_rows, item_rows)
        return user_rows.copy(), item_rows.copy()
