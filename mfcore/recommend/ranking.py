"""The second stage: how likely someone is to pick an item, learned from the training part.

    score(u, i) = affinity(u, i) × chance that u likes i
    affinity(u, i) = popularity[i] + Σ over u's picks j of interest(u, j) × link(j → i)

A link is a neighbour weight plus the pull of j on the user's picking factors. Affinity is thus
a sum over the user's own ratings, so a new user needs no training and each pick has its reasons.
"""

from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.methods import als
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.compiled import Step, kernel
from mfcore.numerics.csr import CSR
from mfcore.recommend.slim import learn_neighbours
from mfcore.recommend.top import ItemIndex, Links, best_items

PICKING_K = 64
PICKING_EPOCHS = 6
# Weights beside the neighbours' 1.
FACTORS_WEIGHT = 1.0
POPULARITY_WEIGHT = 0.03
_SOLVING_STEPS = 16


def liked_share(ratings: Ratings) -> Floats:
    """For each item, the share of all users who liked it."""
    liked = np.bincount(
        ratings.item_rows[ratings.is_liked(ratings.values)], minlength=len(ratings.items)
    )
    return (liked / ratings.user_count).astype(np.float32)


class Signals(NamedTuple):
    """What is learned from the training part alone, and so is the same for every run on it."""

    moments: Array  # the mean and standard deviation of the values
    item_factors: Floats  # of who rated what; empty for counts, whose own model is just that
    neighbour_starts: Array
    neighbour_items: Rows
    neighbour_weights: Floats
    liked_share: Floats

    @classmethod
    def learn(cls, ratings: Ratings, step: Step) -> Signals:
        centre = float(ratings.values.mean(dtype=np.float64))
        deviation = float(ratings.values.std(dtype=np.float64)) or 1.0
        picks, strengths = als.Picks.of(ratings, centre, deviation), als.Strengths.suiting(ratings)
        items = als.starting_items(len(ratings.items), PICKING_K * ratings.feedback.is_explicit, 0)
        for epoch in range(PICKING_EPOCHS if items.size else 0):
            step(0.7 * epoch / PICKING_EPOCHS, "Learning what people pick")
            users = als.half_step(picks.by_user, items, strengths)
            items = als.half_step(picks.by_item, users, strengths)
        neighbours = learn_neighbours(
            picks,
            als.noise_level(ratings),
            lambda share: step(0.7 + 0.3 * share, "Learning which picks go together"),
        )
        return cls(np.array([centre, deviation]), items, *neighbours, liked_share(ratings))


class Ranking:
    """The signals, ready to score one run's lists."""

    def __init__(
        self, signals: Signals, ratings: Ratings, factors: Factors, config: Config
    ) -> None:
        items, strengths = signals.item_factors, als.Strengths.suiting(ratings)
        if not items.size:
            items, strengths = factors.item_factors, als.Strengths.of(ratings, config)
        self.centre, self.deviation = map(float, signals.moments)
        self.whitener = als.whitening(items, strengths.penalty)
        self.picking_factors = items @ self.whitener.T
        # Each item's affinity to someone who has picked nothing.
        self.popularity = POPULARITY_WEIGHT * signals.liked_share
        self._confidence, self._feedback = strengths.confidence, ratings.feedback
        self._neighbours = CSR(*signals[2:5])
        self._index = ItemIndex.of(self.picking_factors, self.popularity)

    def interest(self, histories: CSR) -> CSR:
        return als.interest(histories, self._feedback, self.centre, self.deviation)

    def picking_vectors(self, interests: CSR) -> Floats:
        """The users' side of `picking_factors`."""
        vectors = np.zeros((len(interests.sizes), len(self.whitener)), dtype=np.float32)
        als.solve_rows(*interests, self.picking_factors, self._confidence, _SOLVING_STEPS, vectors)
        return vectors

    def directions(self, item_rows: Rows) -> Floats:
        """Vectors whose dot product says how far the same people pick two items."""
        return unit_vectors(self.picking_factors[item_rows])

    def top(
        self, interests: CSR, hidden: CSR, weights: Floats, n: int, liking: Factors | None
    ) -> Rows:
        """Each user's best items by affinity. See `best_items`."""
        vectors = FACTORS_WEIGHT * self.picking_vectors(interests)
        links = Links(interests, self._neighbours)
        return best_items(vectors, self._index, hidden, weights, n, links, liking)

    def contributions(self, interests: CSR, item_rows: Rows) -> Array:
        """Items × one user's picks: each pick's share of each item's affinity."""
        picked = self.picking_factors[interests.columns].astype(np.float64)
        confidence = self._confidence
        system = np.eye(picked.shape[1]) + confidence * picked.T @ picked
        pulls = np.linalg.solve(system, self.picking_factors[item_rows].T).T @ picked.T
        links = FACTORS_WEIGHT * (1 + confidence) * pulls
        places = np.full(len(self.popularity), -1, dtype=np.int32)
        places[item_rows] = np.arange(len(item_rows))
        _add_links(links, interests.columns, places, self._neighbours)
        return np.asarray(links * interests.values)


def unit_vectors(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20))


@kernel
def _add_links(links: Array, sources: Rows, places: Rows, neighbours: CSR) -> None:
    for pick, source in enumerate(sources):
        for link in range(neighbours.starts[source], neighbours.starts[source + 1]):
            place = places[neighbours.columns[link]]
            if place >= 0:
                links[place, pick] += neighbours.values[link]
