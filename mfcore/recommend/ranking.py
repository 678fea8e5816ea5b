"""The second stage: how likely someone is to pick an item, learned from the training part.

    score(u, i) = affinity(u, i) × chance that u likes i
    affinity(u, i) = popularity[i] + Σ over u's picks j of interest(u, j) × link(j → i)

A link is a neighbour weight plus the pull of j on the user's picking factors. Affinity is thus
a sum over the user's own ratings, so a new user needs no training and each pick has its reasons.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from mfcore.arrays import Array, Floats, NamedArrays, Rows
from mfcore.compiled import kernel
from mfcore.data.ratings import Kind, Ratings
from mfcore.methods import picking
from mfcore.methods.counts import strengths_for
from mfcore.methods.grouped import Grouped
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.recommend.hits import liked_share
from mfcore.recommend.neighbours import learn_neighbours
from mfcore.recommend.newcomers import TastePrior
from mfcore.recommend.top import Links, Shelf, best_items

PICKING_K = 64
PICKING_EPOCHS = 6
# Weights beside the neighbours' 1.
FACTORS_WEIGHT = 1.0
POPULARITY_WEIGHT = 0.03
_SOLVING_STEPS = 16

# Is told the share of the work that is done, and what is being done.
type Step = Callable[[float, str], object]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Its fields are the arrays that are stored with a run."""

    spread: Array  # the mean and standard deviation of the training values
    confidence: Array  # one number
    picking_factors: Floats  # one row per item, whitened
    whitener: Floats
    neighbour_starts: Array
    neighbour_items: Rows
    neighbour_weights: Floats
    liked_share: Floats  # of all users, per item
    taste_prior: Array

    @classmethod
    def learn(cls, ratings: Ratings, factors: Factors, config: Config, step: Step) -> Ranking:
        centre = float(ratings.values.mean(dtype=np.float64))
        deviation = float(ratings.values.std(dtype=np.float64)) or 1.0
        picks = picking.Picks.of(ratings, centre, deviation)
        if ratings.kind is Kind.COUNTS:
            strengths, items = strengths_for(ratings, config), factors.item_factors
        else:
            strengths = picking.Strengths.suiting(ratings)
            items = picking.starting_items(len(ratings.items), PICKING_K, config.seed)
            for epoch in range(PICKING_EPOCHS):
                step(0.7 * epoch / PICKING_EPOCHS, "Learning what people pick")
                users = picking.half_step(picks.by_user, items, strengths)
                items = picking.half_step(picks.by_item, users, strengths)
        neighbours = learn_neighbours(
            picks,
            picking.noise_level(ratings),
            lambda share: step(0.7 + 0.3 * share, "Learning which picks go together"),
        )
        whitener = picking.whitening(items, strengths.penalty)
        return cls(
            np.array([centre, deviation]),
            np.array([strengths.confidence]),
            items @ whitener.T,
            whitener,
            *neighbours,
            liked_share(ratings),
            TastePrior.learn(ratings, factors).packed(),
        )

    def arrays(self) -> NamedArrays:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def interest(self, histories: Grouped, kind: Kind) -> Grouped:
        return picking.interest(histories, kind, *self.spread)

    def picking_vectors(self, interests: Grouped) -> Floats:
        """The users' side of `picking_factors`."""
        vectors = np.zeros((len(interests.sizes), len(self.whitener)), dtype=np.float32)
        confidence = float(self.confidence[0])
        picking.solve_rows(*interests, self.picking_factors, confidence, _SOLVING_STEPS, vectors)
        return vectors

    def directions(self, item_rows: Rows) -> Floats:
        """Vectors whose dot product says how far the same people pick two items."""
        return unit_vectors(self.picking_factors[item_rows])

    def top(
        self, interests: Grouped, hidden: Grouped, weights: Floats, n: int, liking: Factors | None
    ) -> Rows:
        """Each user's best items by affinity. See `best_items`."""
        vectors = FACTORS_WEIGHT * self.picking_vectors(interests)
        links = Links(interests, self._neighbours)
        return best_items(vectors, self._shelf, hidden, weights, n, links, liking)

    def contributions(self, interests: Grouped, item_rows: Rows) -> Array:
        """Items × one user's picks: each pick's share of each item's affinity."""
        picked = self.picking_factors[interests.columns].astype(np.float64)
        confidence = self.confidence[0]
        system = np.eye(picked.shape[1]) + confidence * picked.T @ picked
        pulls = np.linalg.solve(system, self.picking_factors[item_rows].T).T @ picked.T
        links = FACTORS_WEIGHT * (1 + confidence) * pulls
        places = np.full(len(self.liked_share), -1, dtype=np.int32)
        places[item_rows] = np.arange(len(item_rows))
        _add_links(links, interests.columns, places, self._neighbours)
        return np.asarray(links * interests.values)

    @cached_property
    def popularity(self) -> Floats:
        """Each item's affinity to someone who has picked nothing."""
        return POPULARITY_WEIGHT * self.liked_share

    @cached_property
    def _shelf(self) -> Shelf:
        return Shelf.of(self.picking_factors, self.popularity)

    @property
    def _neighbours(self) -> Grouped:
        return Grouped(self.neighbour_starts, self.neighbour_items, self.neighbour_weights)


def unit_vectors(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20))


@kernel
def _add_links(links: Array, sources: Rows, places: Rows, neighbours: Grouped) -> None:
    for pick, source in enumerate(sources):
        for link in range(neighbours.starts[source], neighbours.starts[source + 1]):
            place = places[neighbours.columns[link]]
            if place >= 0:
                links[place, pick] += neighbours.values[link]
