"""Gibbs sampling of a Bayesian factorization, which learns its own regularization.

Model, on standardized ratings:

    r ~ N(b_u + b_i + P[u] · Q[i], 1 / (τ w_u w_i))
    [P[u], b_u] ~ N(features_u · B, Λ⁻¹), and likewise for items
    w ~ Gamma(ν / 2, ν / 2)        τ ~ Gamma(1, 1)

The weights w let steady raters count for more than erratic ones. There is no objective to
minimize: the result is the posterior mean of the predictions. An epoch is one sweep, which
draws in turn, each given all the rest, the users' rows (`gibbs`) and weights, the items' rows
and weights, τ, and both priors (`priors`, on `features`). Sweep t enters the running average
(`average`) with weight t, so the start fades without a burn-in to choose.

After Salakhutdinov and Mnih's Bayesian matrix factorization, with prior means as in Macau.
"""

import numpy as np

from mfcore.methods.attributes import attributes
from mfcore.methods.bayes.average import blend, centred
from mfcore.methods.bayes.gibbs import Given, draw_rows
from mfcore.methods.bayes.priors import Moments, Prior
from mfcore.methods.prior import SIDES
from mfcore.methods.task import Snapshot, Task, Uncertainty
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats, NamedArrays
from mfcore.numerics.compiled import in_parallel
from mfcore.numerics.csr import CSR
from mfcore.numerics.shares import in_shares
from mfcore.numerics.simd import padded_table

_OVERSHOOT = 0.85
_PLAIN_SWEEPS = 3  # far from the posterior, overshooting only slows the approach
_START_SPREAD = 0.1
# A large ν holds a weight near 1. It has to be large for a busy row, or someone who gives
# everything a 10 would outvote the rest; and for a row of few ratings, or on a lopsided scale
# predictions would drift from the mean to the most common rating.
_STEADINESS_PER_RATING = 0.3
_STEADINESS_OF_FEW = 2000.0
_LEAST_NOISE = 0.01  # a variance; it keeps float32 sound on ratings without any noise


def train(task: Task) -> None:
    chain = _Chain(task)
    for epoch in task.epochs:
        chain.sweep(epoch)
        if not task.report(chain.snapshot()):
            return


class _Chain:
    def __init__(self, task: Task) -> None:
        ratings, self._seed = task.ratings, task.config.seed
        rows = ratings.user_rows, ratings.item_rows
        sizes = len(ratings.users), len(ratings.items)
        tables = ratings.user_table, ratings.item_table
        grouped = in_parallel(
            lambda side: CSR.of(rows[side], rows[1 - side], task.targets, sizes[side]), 2
        )

        def start(side: int) -> _Side:
            name = SIDES[side]
            known = task.prior[name] if task.prior else np.ones((sizes[side], 1), np.float32)
            is_described = bool(task.prior and attributes(tables[side]))
            return _Side(name, grouped[side], known, is_described, task.config.k)

        self._sides = in_parallel(start, 2)
        self._users, self._items = self._sides
        self._level = 1.0  # τ
        # A side file that came since a run began gives it other features.
        self._digest = np.array([side.digest for side in self._sides])
        if task.state:
            self._level = float(task.state["level"])
            for side in self._sides:
                side.restore(task.state)
                if not np.array_equal(task.state.get("features", ()), self._digest):
                    side.regress(self._random(0, 0))

    def sweep(self, epoch: int) -> None:
        users, items = self._users, self._items
        overshoot = _OVERSHOOT if epoch > _PLAIN_SWEEPS else 0.0
        share = 2 / (epoch + 1)
        randoms = [self._random(epoch, side) for side in range(2)]
        users.draw(items, self._level, overshoot, share, randoms[0])
        misses = items.draw(users, self._level, overshoot, share, randoms[1])
        self._level = randoms[1].gamma(1 + items.counts.sum() / 2, 1 / (1 + misses / 2))
        users.noise += np.float32(share) * (1 / (self._level * users.weights) - users.noise)
        items.noise += np.float32(share) * (1 / items.weights - items.noise)
        in_parallel(lambda side: self._sides[side].draw_prior(randoms[side]), 2)
        # The means that the rows were drawn around are less noisy than the draws.
        counts = users.counts, items.counts
        newest = centred((users.means, items.means), counts)
        blend((users.average, items.average), newest, share, counts)

    def snapshot(self) -> Snapshot:
        users, items = self._users, self._items
        (user_bias, user_factors), (item_bias, item_factors) = users.learned(), items.learned()
        return Snapshot(
            Factors(0.0, user_bias, item_bias, user_factors, item_factors),
            lambda: {
                "level": np.array(self._level),
                "features": self._digest,
                **users.state(),
                **items.state(),
            },
            Uncertainty(users.noise, items.noise, users.variance, items.variance),
        )

    def _random(self, epoch: int, side: int) -> np.random.Generator:
        """A stream that depends on no earlier sweep, so that a continued run repeats one go."""
        return np.random.default_rng([self._seed, epoch, side])


class _Side:
    """The users or the items."""

    # Each array of the state as it is stored, and as it is named here.
    _KEPT = (("table", "table"), ("average", "average"), ("noise", "noise"), ("doubt", "variance"))

    def __init__(
        self,
        name: str,
        ratings: CSR,
        known: Floats,
        is_described: bool,
        k: int,
    ) -> None:
        self._name, self._ratings, self._features = name, ratings, known
        self.counts = ratings.sizes
        self._rated = (self.counts > 0).astype(np.float32)[:, None]
        self._is_described = is_described
        rows, self._size = len(self.counts), k + 1
        self.table = padded_table(rows, k + 2)
        start = known[:, 1 : k + 1]  # tastes tend to follow who rated what
        self.table[:, : start.shape[1]] = _START_SPREAD * start
        self.table[:, self._size] = 1
        self.means, self.average = np.zeros((2, rows, self._size), dtype=np.float32)
        self.noise, self.variance = np.zeros((2, rows), dtype=np.float32)
        self._prior = Prior.first(known.shape[1], self._size)

        def square(rows: slice, _: CSR) -> Array:
            rated = known[rows][self.counts[rows] > 0].astype(np.float64)
            return rated.T @ rated

        self._feature_square = np.sum(in_shares(square, ratings), axis=0)
        self.digest = float(self._feature_square.sum())

    @property
    def weights(self) -> Floats:
        return np.square(self.table[:, self._size])

    def draw(
        self,
        other: _Side,
        level: float,
        overshoot: float,
        share: float,
        random: np.random.Generator,
    ) -> float:
        """Draw the rows, then their weights. Returns the weighted sum of squared errors."""
        size, prior = self._size, self._prior
        given = Given(other.table, prior.precision.astype(np.float32), level, overshoot)
        pull_weights = (prior.weights @ prior.precision).astype(np.float32)
        typical = other.typical_square()
        seed = random.integers(2**63)

        def draw_share(rows: slice, ratings: CSR) -> tuple[float, Array, Array]:
            own_random = np.random.default_rng([seed, rows.start])
            table, known, counts = self.table[rows], self._features[rows], self.counts[rows]
            means, squares = draw_rows(table, ratings, given, known @ pull_weights, own_random)
            misses = squares + _LEAST_NOISE * counts
            steadiness = _STEADINESS_PER_RATING * counts + _STEADINESS_OF_FEW / (counts + 1)
            weights = own_random.gamma((steadiness + counts) / 2, 2 / (steadiness + level * misses))
            table[:, size], self.means[rows] = np.sqrt(weights), means
            # How far the row's own uncertainty moves a typical prediction, squared.
            offsets = table[:, :size] - means
            variance = np.einsum("ij,ij->i", offsets @ typical, offsets)
            self.variance[rows] += np.float32(share) * (variance - self.variance[rows])
            values = table[:, :size] * self._rated[rows]
            return weights @ misses, known.T @ values, values.T @ values

        misses, fx, xx = (
            np.asarray(np.sum(terms, axis=0, dtype=np.float64))
            for terms in zip(*in_shares(draw_share, self._ratings), strict=True)
        )
        self._moments = Moments(int(np.count_nonzero(self.counts)), self._feature_square, fx, xx)
        return float(misses)

    def draw_prior(self, random: np.random.Generator) -> None:
        self._prior = self._prior.redrawn(self._moments, random)

    def regress(self, random: np.random.Generator) -> None:
        """A prior for the rows as they stand."""
        values, rated = self.table[:, : self._size] * self._rated, int(self._rated.sum())
        self._moments = Moments(
            rated, self._feature_square, self._features.T @ values, values.T @ values
        )
        self._prior = Prior.first(self._features.shape[1], self._size)
        self.draw_prior(random)

    def typical_square(self) -> Floats:
        """The mean of z zᵀ over ratings, where z = [tastes, 1] is what the other side meets."""
        stride = -(-len(self._ratings.values) // 2_000)
        places = np.arange(0, len(self._ratings.values), stride)
        met = self.table[np.searchsorted(self._ratings.starts, places, "right") - 1, : self._size]
        met[:, -1] = 1
        return met.T @ met / np.float32(len(met))

    def learned(self) -> tuple[Floats, Floats]:
        """Biases and tastes. An unrated row has none, unless a side file describes it."""
        average = self.average if self._is_described else self.average * self._rated
        return average[:, -1].copy(), average[:, :-1].copy()

    def state(self) -> NamedArrays:
        arrays = {
            stored: getattr(self, name) for stored, name in self._KEPT
        } | self._prior._asdict()
        return {f"{self._name}_{name}": array for name, array in arrays.items()}

    def restore(self, state: NamedArrays) -> None:
        for stored, name in self._KEPT:
            getattr(self, name)[:] = state[f"{self._name}_{stored}"]
        self._prior = Prior(*(state[f"{self._name}_{name}"] for name in Prior._fields))
