"""Which items may be recommended."""

from typing import NamedTuple

from mfcore.data.vocabulary import Vocabulary
from mfcore.numerics.arrays import Array


class Rules(NamedTuple):
    """Item ids. Unknown ones are kept, since newer data may bring them."""

    never: tuple[str, ...] = ()
    only: tuple[str, ...] = ()  # if there are any

    def allowed(self, items: Vocabulary) -> Array | None:
        if not (self.never or self.only):
            return None
        return ~items.ids.isin(self.never) & (not self.only or items.ids.isin(self.only))
