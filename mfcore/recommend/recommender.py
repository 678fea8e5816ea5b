"""Lists of item rows for known users and for newcomers. Nothing here changes once it is built."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mfcore.data.vocabulary import UNKNOWN, id_text
from mfcore.errors import UserError
from mfcore.methods.als import Strengths
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import kernel, one_blas_thread
from mfcore.numerics.csr import CSR
from mfcore.recommend.background import Background
from mfcore.recommend.candidates import EACH, Candidates, People, Shelf, candidates_for
from mfcore.recommend.catalogue import FAMOUS
from mfcore.recommend.fold_in import TastePrior, fold_in_counts
from mfcore.recommend.ranker import Weights, features, known_people
from mfcore.recommend.timeline import Timeline
from mfcore.recommend.top import ItemIndex, best_items, in_blocks

ORDERS = ("picks", "rating")

# At full adventure, the odds are divided by its item's fame to this power.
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
    repeats: bool | None = None  # whether it may hold what they had; None goes by the data
    exclude: Iterable[Any] = ()  # ids
    only: Iterable[Any] | None = None

    def __post_init__(self) -> None:
        if self.order not in ORDERS:
            raise UserError(f"order must be 'picks' or 'rating', not {self.order!r}.")
        if self.repeats not in (None, True, False):
            raise UserError(f"repeats must be True, False or None, not {self.repeats!r}.")
        if not isinstance(self.adventure, Real) or not 0 <= self.adventure <= 1:
            raise UserError(f"adventure must be a number from 0 to 1, not {self.adventure!r}.")


class Ranked(NamedTuple):
    """Lists, and what they were chosen from."""

    rows: Rows  # people × n, best first. UNKNOWN pads a list that runs out.
    places: Array  # of each among the candidates
    found: Candidates
    table: Floats  # their features


class Recommender:
    def __init__(
        self, background: Background, factors: Factors, config: Config | None = None
    ) -> None:
        self._config = config or Config(method="als")
        self.ratings, self.catalogue = background.ratings, background.catalogue
        self.factors, self._background, self.signals = factors, background, background.signals
        self.taste_prior = TastePrior.learn(self.ratings, factors)

    @cached_property
    def weights(self) -> Weights:
        """Learned on first use, so that lists of predicted ratings need not wait for the ranker."""
        return Weights(*(self.signals.arrays[name] for name in Weights._fields))

    def may_repeat(self, query: Query) -> bool:
        if query.repeats is None and not self.ratings.feedback.is_explicit:
            return bool(self.weights.repeats)
        return bool(query.repeats)

    def people(self, user_rows: Rows, repeats: bool = False, hide_held_out: bool = True) -> People:
        hidden = self._background.rated.take(user_rows) if hide_held_out and not repeats else None
        return self._hiding(known_people(self.signals, self.factors, user_rows, hidden), repeats)

    def newcomer(self, item_rows: Rows, values: Floats, repeats: bool = False) -> People:
        """Someone who gave just these ratings."""
        history = CSR(np.array([0, len(item_rows)]), item_rows, values)
        if self.ratings.feedback.is_explicit:
            centre, deviation = self.signals.moments
            worth = INTEREST_SLOPE * np.maximum((values - centre) / deviation - INTEREST_FROM, 0)
            interests = history._replace(values=worth.astype(np.float32))
            factors = self.taste_prior.fold_in(self.factors, item_rows, values)
        else:
            interests = self.signals.interests(history)
            strengths = Strengths.of(self.ratings, self._config)
            factors = fold_in_counts(self.factors, self._gram, interests, strengths)
        return self._hiding(
            People(history, interests, Timeline.of_basket(item_rows), history, factors), repeats
        )

    def _hiding(self, people: People, repeats: bool) -> People:
        hidden, twins = people.hidden, self.catalogue.twins
        if repeats:
            hidden = hidden.emptied()
        elif len(twins.columns):
            more = twins.take(hidden.columns)
            rows, columns = (
                np.r_[hidden.rows, hidden.rows[more.rows]],
                np.r_[hidden.columns, more.columns],
            )
            hidden = CSR.of(rows, columns, np.zeros(len(rows), np.float32), len(hidden.sizes))
        return people._replace(hidden=hidden)

    def directions(self, item_rows: Rows) -> Floats:
        """Vectors whose dot product says how far the same people pick two items."""
        return unit_vectors(self.signals.tastes[item_rows])

    def most_telling(self, n: int) -> Rows:
        """The well-known items whose ratings would reveal most about a newcomer."""
        famous = self.catalogue.by_fame
        famous = famous[self.ratings.listable[famous]][: max(FAMOUS, n)]
        tastes, fame = self.factors.item_factors[famous], self.ratings.per_item[famous]
        return famous[self.taste_prior.most_telling(tastes, self.directions(famous), fame, n)]

    def allowed(self, query: Query) -> Array:
        if not (query.genres or query.years or id_texts(query.exclude)) and query.only is None:
            return self.ratings.listable
        allowed, ids = self.catalogue.matching(query.genres, query.years), self.ratings.items.ids
        allowed &= ~ids.isin(id_texts(query.exclude))
        return allowed & (query.only is None or ids.isin(id_texts(query.only)))

    def shelf(self, query: Query) -> Shelf:
        allowed = self.allowed(query)
        return (
            self._whole_shelf
            if allowed is self.ratings.listable
            else Shelf.of(self.signals, allowed)
        )

    def top(self, people: People, n: int, query: Query, shelf: Shelf | None = None) -> Rows:
        if query.order == "picks":
            return self.ranked(people, n, query, shelf or self.shelf(query)).rows
        spare = min(len(self.catalogue.twins.columns), 2 * n)
        rows = best_items(
            people.factors.user_factors, self._index, people.hidden, self.allowed(query), n + spare
        )
        return np.take_along_axis(
            np.c_[rows, np.full(len(rows), UNKNOWN)],
            _first_distinct(rows, self.catalogue.twins, n),
            1,
        ).astype(np.int32)

    def ranked(self, people: People, n: int, query: Query, shelf: Shelf) -> Ranked:
        found = candidates_for(
            self.signals, people, shelf, max(EACH, 2 * n) * (1 + 3 * (query.adventure > 0))
        )
        return self.reranked(n, query, found, features(self.signals, found, self.weights.units))

    def reranked(self, n: int, query: Query, found: Candidates, table: Floats) -> Ranked:
        scores = self.weights.scores(table, self.may_repeat(query))
        if query.adventure:
            # Being rarer than the typical established item earns nothing more.
            counts, established = self.ratings.per_item, self.catalogue.established
            typical = counts[established[len(established) // 2]]
            scores -= 2 * FAME_DISCOUNT * query.adventure * np.log1p(counts[found.items] / typical)
        places = _best_places(
            found.starts, scores, n + min(len(self.catalogue.twins.columns), 2 * n)
        )
        items = np.append(found.items, np.int32(UNKNOWN))
        places = np.take_along_axis(
            np.c_[places, np.full(len(places), -1)],
            _first_distinct(items[places], self.catalogue.twins, n),
            1,
        )
        return Ranked(items[places], places, found, table)

    def top_for_users(
        self, user_rows: Rows, n: int, query: Query | None = None, hide_held_out: bool = True
    ) -> Rows:
        """`top` for any number of known users. Lists that are to be scored hide less."""
        query = query or Query()
        shelf = self.shelf(query) if query.order == "picks" else None
        people = partial(self.people, repeats=self.may_repeat(query), hide_held_out=hide_held_out)
        people(user_rows[:0])  # so that what it needs is built once, not by each thread
        with one_blas_thread():
            return in_blocks(lambda rows: self.top(people(rows), n, query, shelf), user_rows, n)

    @cached_property
    def _whole_shelf(self) -> Shelf:
        return Shelf.of(self.signals, self.ratings.listable)

    @cached_property
    def _gram(self) -> Floats:
        return self.factors.item_factors.T @ self.factors.item_factors

    @cached_property
    def _index(self) -> ItemIndex:
        return ItemIndex.of(self.factors.item_factors, self.factors.item_bias)


def unit_vectors(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20))


def id_texts(given: Any) -> list[str]:
    return [*map(id_text, given if pd.api.types.is_list_like(given) else [given])]


@kernel
def _best_places(starts: Array, scores: Floats, n: int) -> Array:
    places = np.full((len(starts) - 1, n), -1)
    for person, best in enumerate(places):
        for place in range(starts[person], starts[person + 1]):
            rank = min(place - starts[person], n)
            while rank > 0 and scores[place] > scores[best[rank - 1]]:
                if rank < n:
                    best[rank] = best[rank - 1]
                rank -= 1
            if rank < n:
                best[rank] = place
    return places


@kernel
def _first_distinct(rows: Rows, twins: CSR, n: int) -> Array:
    """For each list, the first n places that hold no twin of an earlier item; -1 pads."""
    places = np.full((len(rows), n), -1)
    for person, items in enumerate(rows):
        count = 0
        for place, item in enumerate(items):
            if item < 0 or count == n:
                break
            is_new = True
            for twin in twins.columns[twins.starts[item] : twins.starts[item + 1]]:
                is_new &= not (items[:place] == twin).any()
            places[person, count] = place if is_new else -1
            count += is_new
    return places
