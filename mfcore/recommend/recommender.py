"""Lists of item rows for known users and for newcomers. Nothing here changes once it is built."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import NamedTuple

import numpy as np

from mfcore.arrays import Floats, Rows
from mfcore.data.ratings import Kind, Ratings, Scale
from mfcore.errors import UserError
from mfcore.methods.counts import MATCH_SCALE
from mfcore.methods.grouped import Grouped
from mfcore.model.factors import Factors
from mfcore.recommend.catalogue import FAMOUS, Catalogue
from mfcore.recommend.newcomers import TastePrior
from mfcore.recommend.ranking import Ranking
from mfcore.recommend.top import Shelf, best_items, in_blocks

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
class Wishes:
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

    histories: Grouped  # the ratings that their lists are drawn from
    interests: Grouped  # what each of those ratings is worth as a pick
    hidden: Grouped
    factors: Factors
    even_chance_at: float = EVEN_CHANCE_AT


def order_names(kind: Kind) -> dict[str, str]:
    by_factors = "Best match" if kind is Kind.COUNTS else "Highest predicted rating"
    return dict(zip(ORDERS, ("Top picks", by_factors), strict=True))


def predicted_scale(ratings: Ratings) -> Scale:
    """Counts get a match score, since there is no rating to predict."""
    return MATCH_SCALE if ratings.kind is Kind.COUNTS else ratings.scale


class Recommender:
    def __init__(
        self, ratings: Ratings, factors: Factors, ranking: Ranking, known: Ratings | None
    ) -> None:
        self.ratings, self.factors, self.ranking, self.known = ratings, factors, ranking, known
        self.catalogue = Catalogue(ratings)
        self.taste_prior = TastePrior.unpacked(ranking.taste_prior)

    @cached_property
    def histories(self) -> Grouped:
        """Each user's training ratings."""
        return Grouped.of(*self.ratings.pairs, len(self.ratings.users))

    @cached_property
    def rated(self) -> Grouped:
        """Each user's ratings in any part of the split."""
        if self.known is None:
            return self.histories
        return Grouped.of(*self.known.pairs, len(self.known.users))

    def hiding_training_only(self) -> Recommender:
        """For scoring lists against held-out ratings, which they must then be free to hold."""
        scored = Recommender(self.ratings, self.factors, self.ranking, None)
        scored.histories = self.histories
        return scored

    def people(self, user_rows: Rows) -> People:
        """An UNKNOWN row is someone of whom nothing is known."""
        known = (user_rows >= 0).astype(np.float32)
        factors = self.factors._replace(
            user_bias=self.factors.user_bias[user_rows] * known,
            user_factors=self.factors.user_factors[user_rows] * known[:, None],
        )
        histories = self.histories.take(user_rows)
        interests = self.ranking.interest(histories, self.ratings.kind)
        return People(histories, interests, self.rated.take(user_rows), factors)

    def newcomer(self, item_rows: Rows, values: Floats) -> People:
        """Someone who gave just these ratings."""
        history = Grouped(np.array([0, len(item_rows)]), item_rows, values)
        if self.ratings.kind is Kind.RATINGS:
            centre, deviation = self.ranking.spread
            worth = INTEREST_SLOPE * np.maximum((values - centre) / deviation - INTEREST_FROM, 0)
            interests = history._replace(values=worth.astype(np.float32))
            factors = self.taste_prior.fold_in(self.factors, item_rows, values)
        else:
            interests = self.ranking.interest(history, Kind.COUNTS)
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

    def top(self, people: People, n: int, wishes: Wishes) -> Rows:
        """Item rows, people × n, best first. UNKNOWN pads a list that runs out."""
        return self._top(people, n, wishes.order, self._item_weights(wishes))

    def top_for_users(self, user_rows: Rows, n: int, wishes: Wishes | None = None) -> Rows:
        """`top` for any number of known users."""
        order, weights = (wishes := wishes or Wishes()).order, self._item_weights(wishes)
        _ = self.histories, self.rated  # built once, not by each thread
        return in_blocks(lambda rows: self._top(self.people(rows), n, order, weights), user_rows, n)

    def _top(self, people: People, n: int, order: str, weights: Floats) -> Rows:
        if order == "rating":
            vectors = people.factors.user_factors
            return best_items(vectors, self._shelf, people.hidden, np.sign(weights), n)
        return self.ranking.top(people.interests, people.hidden, weights, n, self._log_odds(people))

    def _log_odds(self, people: People) -> Factors | None:
        if self.ratings.kind is Kind.COUNTS:
            return None
        centre, deviation = map(float, self.ranking.spread)
        factors, slope = people.factors, STEEPNESS / deviation
        return Factors(
            slope * (factors.mean - centre) - STEEPNESS * people.even_chance_at,
            slope * factors.user_bias,
            slope * factors.item_bias,
            slope * factors.user_factors,
            factors.item_factors,
        )

    def _item_weights(self, wishes: Wishes) -> Floats:
        weights = self.catalogue.matching(wishes.genres, wishes.years).astype(np.float32)
        if wishes.adventure:
            # Being rarer than the typical established item earns nothing more.
            counts, established = self.ratings.per_item, self.catalogue.established
            typical = counts[established[len(established) // 2]]
            weights *= (1 + counts / typical) ** (-FAME_DISCOUNT * wishes.adventure)
        return weights

    @cached_property
    def _shelf(self) -> Shelf:
        return Shelf.of(self.factors.item_factors, self.factors.item_bias)
