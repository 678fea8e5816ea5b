"""The ranker: a weighted sum of signals and their products, learned from the training part's end.

The last stretch of the training part is set aside, signals are computed on the rest, and a softmax
over each user's candidates is fitted to what they went on to like. The signals are then computed
again on all of it. Where the part has gaps and no end, a random share of it is set aside instead.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcore.data.events import pair_keys
from mfcore.data.ratings import Ratings
from mfcore.methods.task import quick_fit
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array, Floats, NamedArrays, Rows
from mfcore.numerics.compiled import Step, in_parallel, in_slices
from mfcore.numerics.csr import CSR
from mfcore.recommend import candidates as column
from mfcore.recommend.candidates import Candidates, People, Shelf, candidates_for
from mfcore.recommend.signals import Signals, learn_links, moments
from mfcore.recommend.timeline import DAY, Timeline, cut_by_date, cut_last_baskets, suited_days

# Each group's features, with the weights that stand where there is too little to learn from.
GROUPS = {
    "tastes": (0.5, 0.2, 0.1, 0.0, 0.0, 0.0),
    "links": (0.5, 0.2, 0.1, 0.2, 0.0, 0.0, 0.0, 0.0),
    "follows": (0.2, 0.0),
    "popular": (0.0, 0.1, 0.1, 0.1, 0.5),
    "repeats": (0.0, 1.0, 0.5, 0.5, 0.0, 0.0, 0.0, 0.0),
    "run": (1.0, 0.0),
    "person": (0.0, 0.0),  # these count only through their products with the others
}
GROUP_OF = np.repeat(list(GROUPS), [*map(len, GROUPS.values())])
_USUAL = np.concatenate(list(GROUPS.values()))
_SUMS = [
    column.TASTE,
    column.TASTE_FAST,
    column.TASTE_SLOW,
    *range(column.FOLLOWS),
    column.WALKS,
    column.FOLLOWS,
]
BROAD, FINE = [0, 1, 2, 6, 7, 8, 9, 14], [3, 4, 5, 10, 11, 12, 13, 15]  # their features' places
# One feature of each kind, and its usual level. Each product of two has a weight of its own.
_CROSSED, _LEVELS = (
    [3, 10, 13, 15, 17, 19, 21, 32],
    np.array([0, 0, 0, 0, -8, -8, 0, 0], np.float32),
)
_PAIRS = np.triu_indices(len(_CROSSED))
_LIKED_LATELY = [17, 20]
RIDGE = 3.0
_PUPILS = 4_000  # users whose futures are learned from
_EXAMPLES = 400_000  # of more candidates, only a sample of those that were not liked is kept
_LARGE = 1_500_000  # with more events, signals that lack only a few are not learned again
_RETURNING = 200  # with fewer after a date, the last basket of half the others is set aside too
_REPEATING = 0.05  # the share of later likes that must be repeats for lists to have any


class Weights(NamedTuple):
    units: Floats  # the usual size of each of the _SUMS
    new: Floats  # of the `_expanded` features
    any: Floats  # the same for lists that may repeat
    repeats: Array  # whether they do by default

    def scores(self, table: Floats, repeats: bool) -> Floats:
        """As `_expanded(table) @ weights`, without building that."""
        plain, by_length, crossed = np.split(
            self.any if repeats else self.new, [len(_USUAL), 2 * len(_USUAL)]
        )
        square, halves = np.zeros((len(_CROSSED),) * 2, np.float32), _halves(table)
        square[_PAIRS] = crossed
        products = np.einsum("ij,ij->i", halves @ square, halves)
        scores = table @ plain + table[:, -2] * (table @ by_length) + products
        # The weights were learned from people with a history. The others get what is popular.
        return np.where(table[:, -2] > -1, scores, table[:, _LIKED_LATELY].sum(axis=1))


def _halves(table: Floats) -> Floats:
    return (table[:, _CROSSED] - _LEVELS) / 2


def _expanded(table: Floats) -> Floats:
    """The features, the same times the history's length, and the products."""
    halves = _halves(table)
    return np.hstack([table, table * table[:, -2:-1], halves[:, _PAIRS[0]] * halves[:, _PAIRS[1]]])


def features(signals: Signals, found: Candidates, units: Floats) -> Floats:
    """Candidates × features, in the order of GROUPS."""
    values, popularity = found.values.T.copy(), signals.popularity[found.items].T
    sums = np.maximum(values[_SUMS], 0) / units[:, None]
    broad, fine = np.log1p(sums), np.log1p(10 * sums)
    is_own, last = values[column.OWN] > 0, values[column.OWN_LAST]
    usual_gap = (values[column.OWN_FIRST] - last) / np.maximum(values[column.OWN] - 1, 1)
    run = values[column.RUN]
    if signals.ratings.feedback.is_explicit:
        run = ((run - signals.moments[0]) / signals.moments[1]).clip(-3, 3)
    rows = [
        *(broad[:3], fine[:3], broad[3:7], fine[3:7], broad[7], fine[7], popularity[:5]),
        *(is_own, np.log1p(values[column.OWN : column.OWN_LAST]), np.log1p(last)),
        *(is_own * popularity[5], popularity[5], np.log1p(usual_gap)),
        *(run, np.sqrt(np.maximum(run, 0)), values[column.LENGTH :]),
    ]
    return np.vstack(rows, dtype=np.float32).T


def known_people(
    signals: Signals, factors: Factors, user_rows: Rows, hidden: CSR | None = None
) -> People:
    """An UNKNOWN row is someone of whom nothing is known. By default their own items are hidden."""
    known = (user_rows >= 0).astype(np.float32)
    factors = factors._replace(
        user_bias=factors.user_bias[user_rows] * known,
        user_factors=factors.user_factors[user_rows] * known[:, None],
    )
    histories, timeline = signals.histories.take(user_rows), signals.timeline.take(user_rows)
    return People(histories, signals.interests(histories), timeline, hidden or histories, factors)


def learn_ranker(ratings: Ratings, step: Step) -> NamedArrays:
    """The signals' arrays, and the weights of lists and of audiences."""
    from mfcore.recommend.audience import learn_audience  # noqa: PLC0415 - SciPy is slow to load

    days = suited_days(ratings)
    before, after = _rehearsal(ratings, days)

    def signals_of(part: Ratings, start: float, tastes: Floats | None = None) -> Signals:
        timeline = Timeline.of(part)
        arrays = learn_links(
            part, timeline, lambda share, text: step(start + 0.45 * share, text), tastes
        )
        return Signals(part, timeline, lambda: arrays | {"days": np.array(days)})

    earlier = signals_of(before, 0.0)
    step(0.45, "Learning how to weigh the signals")
    learned = _learn_weights(earlier, after)._asdict() | {
        "audience": learn_audience(earlier, after)
    }
    is_nearly_all = len(before.log.values) > max(0.98 * len(ratings.log.values), _LARGE)
    arrays = earlier.arrays if is_nearly_all else signals_of(ratings, 0.55, earlier.tastes).arrays
    return arrays | learned


def _rehearsal(ratings: Ratings, days: float) -> tuple[Ratings, Ratings]:
    events, random = ratings.log, np.random.default_rng(0)
    is_pupil = random.random(len(ratings.users)) < 1.5 * _PUPILS / ratings.user_count
    before = after = None
    if events.times is not None and not ratings.has_gaps:
        if ratings.is_dated:
            before, after = cut_by_date(ratings, events.times.max() - days * DAY)
        if not (before and after):
            before, after = cut_last_baskets(ratings, is_pupil)
        elif np.count_nonzero(came_back := before.per_user * after.per_user) < _RETURNING:
            is_pupil &= (came_back == 0) & (random.random(len(is_pupil)) < 0.5)
            before, last = cut_last_baskets(before, is_pupil)
            after = ratings.of_events(after.log.joined(last.log))
    if not (before and after):
        some = replace(ratings, unmerged=None) if ratings.has_gaps else ratings
        users = some.log.user_rows
        is_asked = (random.random(len(users), np.float32) < 0.15) & is_pupil[users]
        before, after = some.cut(~is_asked), some.cut(is_asked)
    return (before, after) if before else (ratings, ratings.take(slice(0)))


class _Block(NamedTuple):
    """Some users' candidates."""

    table: Floats
    targets: Floats
    starts: Array
    offsets: Floats  # one that was drawn stands for those that weren't


def _learn_weights(signals: Signals, after: Ratings) -> Weights:
    before = signals.ratings
    liked = after.take(after.is_liked(after.values) & (before.per_user[after.user_rows] > 0))
    pupils = np.random.default_rng(0).permutation(np.flatnonzero(liked.per_user))[:_PUPILS]
    pupils = np.sort(pupils if len(pupils) else before.user_rows[:1]).astype(np.int32)
    wanted = pd.Index(pair_keys(*liked.pairs[:2]))
    repeat_share = wanted.isin(pair_keys(*before.pairs[:2])).mean() if len(wanted) else 0.0
    repeats = not before.feedback.is_explicit and repeat_share >= _REPEATING
    factors, shelf = stand_in_factors(before), Shelf.of(signals, before.per_item > 0)

    def lessons(may_repeat: bool) -> list[tuple[Candidates, Array]]:
        def lesson(block: slice) -> tuple[Candidates, Array]:
            people = known_people(signals, factors, pupils[block])
            people = people._replace(hidden=people.hidden.emptied()) if may_repeat else people
            found = candidates_for(signals, people, shelf)
            return (
                found,
                wanted.get_indexer(pair_keys(pupils[block][found.people], found.items)) >= 0,
            )

        return in_slices(lesson, len(pupils), 128)

    wanted.get_indexer([0])  # so that threads find its table built
    new = lessons(False)
    sums = np.concatenate([found.values[::7, _SUMS] for found, _ in new])
    units = (np.maximum(sums, 0).sum(axis=0) + 1e-6) / ((sums > 0).sum(axis=0) + 1e-3)
    units = units.astype(np.float32)
    for_new = _fitted(signals, new, units)
    for_any = _fitted(signals, lessons(True), units) if repeats else for_new
    return Weights(units, for_new, for_any, np.array(repeats))


def _fitted(signals: Signals, lessons: list[tuple[Candidates, Array]], units: Floats) -> Floats:
    """By Newton's method. Each user counts by the root of how many likes of theirs were found."""
    chance = min(1.0, _EXAMPLES / (1 + sum(len(found.items) for found, _ in lessons)))

    def block(at: int) -> _Block | None:
        found, is_liked = lessons[at]
        likes = np.bincount(found.people, is_liked, len(found.starts) - 1)[found.people]
        is_drawn = np.random.default_rng(at).random(len(likes)) < chance
        if not (kept := (likes > 0) & (is_liked | is_drawn)).any():
            return None
        some = Candidates(*CSR(*found).where(kept))
        table, starts = _expanded(features(signals, some, units)), np.unique(some.starts)[:-1]
        table -= np.repeat(table[starts], np.diff(starts, append=len(table)), axis=0)
        targets = (is_liked[kept] / np.sqrt(likes[kept])).astype(np.float32)
        return _Block(table, targets, starts, np.float32(-np.log(chance)) * ~is_liked[kept])

    blocks = [each for each in in_parallel(block, len(lessons)) if each]
    usual = np.r_[_USUAL, 0 * _USUAL, np.zeros(len(_PAIRS[0]))]
    ridge = RIDGE * np.where(np.arange(len(usual)) < len(_USUAL), 1.0, 3.0)

    def expansion(weights: Array) -> tuple[float, Array, Array]:
        parts = in_parallel(
            lambda at: _softmax(blocks[at], weights.astype(np.float32)), len(blocks)
        )
        own = ridge @ (weights - usual) ** 2 / 2, ridge * (weights - usual), np.diag(ridge)
        loss, slope, curvature = (np.sum(each, 0) for each in zip(own, *parts, strict=True))
        return float(loss), slope, curvature

    weights = 0.3 * usual if blocks else usual
    loss, slope, curvature = expansion(weights)
    size = 1.0
    for _ in range(12):
        move = size * np.linalg.solve(curvature, slope)
        if move @ slope < 3e-4 * loss + 1e-9:
            break
        if (tried := expansion(weights - move))[0] < loss:
            weights, (loss, slope, curvature), size = weights - move, tried, 1.0
        else:
            size /= 3
    return weights.astype(np.float32)


def _softmax(block: _Block, weights: Floats) -> tuple[float, Array, Array]:
    """Its loss, with the gradient and the Hessian."""
    from scipy.sparse import csr_array  # noqa: PLC0415 - SciPy is slow to load

    table, targets, starts, offsets = block
    sizes, scores = np.diff(starts, append=len(table)), table @ weights + offsets
    scores -= np.repeat(np.maximum.reduceat(scores, starts), sizes)
    scores -= np.repeat(np.log(np.add.reduceat(np.exp(scores), starts)), sizes)
    chances, says = np.exp(np.maximum(scores, -40)), np.add.reduceat(targets, starts)
    expected = chances * np.repeat(says, sizes)
    by_user = csr_array((chances, np.arange(len(table)), np.r_[starts, len(table)]))
    spread, middles = table * np.sqrt(expected)[:, None], by_user @ table * np.sqrt(says)[:, None]
    curvature = (spread.T @ spread).astype(float) - middles.T @ middles
    return -float(targets @ scores), ((expected - targets) @ table).astype(float), curvature


def stand_in_factors(ratings: Ratings) -> Factors:
    """A quick fit in the place of a run's, which has seen what was set aside."""
    if not ratings.feedback.is_explicit:
        return quick_fit(ratings, ratings.values, Config(method="als", epochs=4))
    centre, deviation = moments(ratings)
    config = Config(method="sgd", epochs=12, learning_rate=0.15, prior=False)
    return quick_fit(ratings, (ratings.values - centre) / deviation, config).rescaled(
        centre, deviation
    )
