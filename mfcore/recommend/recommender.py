"""Lists of item rows for known users and for newcomers. Nothing here changes once it is built."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Real
from typing import NamedTuple

import numpy as np

from mfcore.errors import UserError
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Floats, Rows
from mfcore.numerics.csr import CSR
from mfcore.recommend.background import Background
from mfcore.recommend.catalogue import FAMOUS
from mfcore.recommend.fold_in import TastePrior
from mfcore.recommend.ranking import Ranking
from mfcore.recommend.top import ItemIndex, best_items, in_blocks

ORDERS = ("picks", "rating")

# The chance of liking is even at this many standard deviations from the mean rating, and its
# log-odds grow by the steepness with each deviation.
EVEN_CHANCE_AT = -0.75
# A newcomer's few ratings say little of what they pick, so their lists ask more of liking.
EVEN_CHANCE_FOR_NEWCOMERS = 0.0
STEEPNESS = 3.5
# At full adventure, a score is divided by its item's fame to this power.
FAME_DISCOUNT = 1.5
# A newcomer rates what they are shown, so a rating is no pick in itself. Their interest starts
# at this many standard deviations from the mean rating, and grows by the slope with each.
INTEREST_FROM = -1.4
INTEREST_SLOPE = 0.5


@dataclass(frozen=True)
class Query:
    """What kind of list is wanted."""

    order: str = "picks"
    genres: Iterable[str] | str = ()  # any of these
    years: tuple[float, float] | None = None  # first and last
    adventure: float = 0.0  # from 0, familiar, to 1, where fame no longer helps an item

    def __post_init__(self) -> None:
        if self.order not in ORDERS:
            raise UserError(f"order must be 'picks' or 'rating', not {self.order!r}.")
        if not isinstance(self.adventure, Real) or not 0 <= self.adventure <= 1:
            raise UserError(f"adventure must be a number from 0 to 1, not {self.adventure!r}.")


class People(NamedTuple):
    """A few users, numbered from 0 in each field."""

    histories: CSR  # the ratings that their lists are drawn from
    interests: CSR  # what each of those ratings is worth as a pick
    hidden: CSR
    factors: Factors
    even_chance_at: float = EVEN_CHANCE_AT


class Recommender:
    def __init__(self, background: Background, factors: Factors, config: Config) -> None:
        self.ratings, self.catalogue = background.ratings, background.catalogue
        self.factors, self._background = factors, background
        self.ranking = Ranking(background.signals(), self.ratings, factors, config)
        self.taste_prior = TastePrior.learn(self.ratings, factors)

    def people(self, user_rows: Rows, hide_held_out: bool = True) -> People:
        """An UNKNOWN row is someone of whom nothing is known."""
        known = (user_rows >= 0).astype(np.float32)
        factors = self.factors._replace(
            user_bias=self.factors.user_bias[user_rows] * known,
            user_factors=self.factors.user_factors[user_rows] * known[:, None],
        )
        histories = self._background.histories.take(user_rows)
        hidden = self._background.rated.take(user_rows) if hide_held_out else histories
        return People(histories, self.ranking.interest(histories), hidden, factors)

    def newcomer(self, item_rows: Rows, values: Floats) -> People:
        """Someone who gave just these ratings."""
        history = CSR(np.array([0, len(item_rows)]), item_rows, values)
        if self.ratings.feedback.is_explicit:
            centre, deviation = self.ranking.centre, self.ranking.deviation
            worth = INTEREST_SLOPE * np.maximum((values - centre) / deviation - INTEREST_FROM, 0)
            interests = history._replace(values=worth.astype(np.float32))
            factors = self.taste_prior.fold_in(self.factors, item_rows, values)
        else:
            interests = self.ranking.interest(history)
            factors = self.factors._replace(
                user_bias=np.zeros(1, dtype=np.float32),
                user_factors=self.ranking.picking_vectors(interests) @ self.ranking.whitener,
            )
        return People(history, interests, history, factors, EVEN_CHANCE_FOR_NEWCOMERS)

    def most_telling(self, n: int) -> Rows:
        """The well-known items whose ratings would reveal most about a newcomer."""
        famous = self.catalogue.by_fame[: max(FAMOUS, n)]
        fame, picked = self.ratings.per_item[famous], self.ranking.directions(famous)
        return famous[
            self.taste_prior.most_telling(self.factors.item_factors[famous], picked, fame, n)
        ]

    def top(self, people: People, n: int, query: Query) -> Rows:
        """Item rows, people × n, best first. UNKNOWN pads a list that runs out."""
        return self._top(people, n, query.order, self._item_weights(query))

    def top_for_users(
        self, user_rows: Rows, n: int, query: Query | None = None, hide_held_out: bool = True
    ) -> Rows:
        """`top` for any number of known users. Lists that are to be scored hide less."""
        order, weights = (query := query or Query()).order, self._item_weights(query)
        people = partial(self.people, hide_held_out=hide_held_out)
        people(user_rows[:0])  # so that what it needs is built once, not by each thread
        return in_blocks(lambda rows: self._top(people(rows), n, order, weights), user_rows, n)

    def _top(self, people: People, n: int, order: str, weights: Floats) -> Rows:
        if order == "rating":
            vectors = people.factors.user_factors
            return best_items(vectors, self._index, people.hidden, np.sign(weights), n)
        return self.ranking.top(people.interests, people.hidden, weights, n, self._log_odds(people))

    def _log_odds(self, people: People) -> Factors | None:
        if not self.ratings.feedback.is_explicit:
            return None
        factors, slope = people.factors, STEEPNESS / self.ranking.deviation
        return Factors(
            slope * (factors.mean - self.ranking.centre) - STEEPNESS * people.even_chance_at,
            slope * factors.user_bias,
            slope * factors.item_bias,
            slope * factors.user_factors,
            factors.item_factors,
        )

    def _item_weights(self, query: Query) -> Floats:
        weights = self.catalogue.matching(query.genres, query.years).astype(np.float32)
        if query.adventure:
            # Being rarer than the typical established item earns nothing more.
            counts, established = self.ratings.per_item, self.catalogue.established
            typical = counts[established[len(established) // 2]]
            weights *= (1 + counts / typical) ** (-FAME_DISCOUNT * query.adventure)
        return weights

    @cached_property
    def _index(self) -> ItemIndex:
        return ItemIndex.of(self.factors.item_factors, self.factors.item_bias)
