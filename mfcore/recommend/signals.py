"""What a training part says of its items. The ranker weighs these against each other."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mfcore.data.ratings import Ratings, count_rows
from mfcore.methods import als
from mfcore.numerics.arrays import Array, Floats, NamedArrays
from mfcore.numerics.compiled import Step
from mfcore.numerics.csr import CSR
from mfcore.recommend.slim import learn_neighbours
from mfcore.recommend.timeline import Timeline
from mfcore.recommend.walks import learn_follows, learn_walks, no_links

_EPOCHS, _PENALTY = 6, 0.5
_MOST_WORK = 3e8  # ratings × tastes; a user or an item costs ten ratings
HALF_LIVES = (0.125, 0.5, 2.0, np.inf)  # of popularity, in stretches that lists look ahead
_LINKS = ("neighbours", "follows", "walks")


def liked_share(ratings: Ratings) -> Floats:
    """For each item, the share of all users who liked it."""
    liked = ratings.item_rows[ratings.is_liked(ratings.values)]
    return (count_rows(liked, len(ratings.items)) / ratings.user_count).astype(np.float32)


def moments(ratings: Ratings) -> tuple[float, float]:
    values = ratings.values
    return float(values.mean(dtype=np.float64)), float(values.std(dtype=np.float64)) or 1.0


def _suited_k(ratings: Ratings) -> int:
    work = len(ratings) + 10 * (len(ratings.items) + len(ratings.users))
    k = min(np.sqrt(len(ratings)) / 4.5, max(_MOST_WORK / work, 64))
    return int(np.clip(round(k / 32), 1, 6)) * 32


def learn_links(
    ratings: Ratings, timeline: Timeline, step: Step, start: Floats | None
) -> NamedArrays:
    """The slow part: factors of who picks what, and three tables from item to item.

    `start` are the tastes of an earlier part, which are nearly right.
    """
    count, picks = len(ratings.items), als.Picks.of(ratings, *moments(ratings))
    strengths = als.Strengths.suiting(ratings, _PENALTY)
    if start is None:
        items, epochs = als.starting_items(count, _suited_k(ratings), 0), _EPOCHS
    else:
        items, epochs = start, _EPOCHS // 2
    for epoch in range(epochs):
        step(0.6 * epoch / epochs, "Learning what people choose")
        items = als.half_step(
            picks.by_item, als.half_step(picks.by_user, items, strengths), strengths
        )

    def tell(share: float) -> None:
        step(0.6 + 0.3 * share, "Learning which items go together")

    tables = (
        learn_neighbours(picks, als.noise_level(ratings), tell),
        learn_follows(timeline, count) if timeline.steps.any() else no_links(count),
        learn_walks(timeline, count),
    )
    arrays = {"tastes": items @ als.whitening(items, strengths.penalty).T}
    for name, table in zip(_LINKS, tables, strict=True):
        arrays |= {f"{name}_{field}": each for field, each in table._asdict().items()}
    return arrays


@dataclass(frozen=True, eq=False)
class Signals:
    ratings: Ratings
    timeline: Timeline
    learned: Callable[[], NamedArrays]  # `learn_links`, and days. Called only if they are needed.

    @cached_property
    def arrays(self) -> NamedArrays:
        return self.learned()

    @cached_property
    def days(self) -> float:
        """How far ahead lists look."""
        return float(self.arrays["days"])

    @property
    def tastes(self) -> Floats:
        """Whitened, as `als` has them."""
        return self.arrays["tastes"]

    @cached_property
    def has_order(self) -> bool:
        return bool(self.timeline.steps.any())

    @cached_property
    def links(self) -> tuple[CSR, ...]:
        return tuple(
            CSR(*(self.arrays[f"{name}_{each}"] for each in CSR._fields)) for name in _LINKS
        )

    @cached_property
    def moments(self) -> tuple[float, float]:
        return moments(self.ratings)

    @cached_property
    def confidence(self) -> float:
        return als.Strengths.suiting(self.ratings).confidence

    @cached_property
    def histories(self) -> CSR:
        """Each user's training pairs."""
        return CSR.of(*self.ratings.pairs, len(self.ratings.users))

    def interests(self, histories: CSR) -> CSR:
        return als.interest(histories, self.ratings.feedback, *self.moments)

    def taste_vectors(self, interests: CSR) -> Floats:
        vectors = np.zeros((len(interests.sizes), self.tastes.shape[1]), np.float32)
        als.solve_rows(*interests, self.tastes, self.confidence, 6, vectors)
        return vectors

    @cached_property
    def popularity(self) -> Floats:
        """Items × logs of: its share of the events at each half-life; of the likes; its repeats."""
        ratings, (_, items, ages, _) = self.ratings, self.timeline
        counts = [
            np.bincount(items, np.exp2(ages / np.float32(-life * self.days)), len(ratings.items))
            for life in HALF_LIVES
        ]
        logs = [np.log((each + 0.3) / (each.sum() + 1)) for each in counts]
        liking = (liked_share(ratings) * ratings.user_count + 1) / (ratings.per_item + 2)
        repeating = (counts[-1] + 2) / (ratings.per_item + 2)
        liking = liking if ratings.feedback.is_explicit else np.ones_like(liking)
        return np.column_stack([*logs, np.log(liking), np.log(repeating)]).astype(np.float32)

    @cached_property
    def last_week(self) -> Array | None:
        """Whether each item was among the leaders of the last seven days. None without dates."""
        if not self.ratings.is_dated or self.ratings.has_gaps:
            return None
        counts = count_rows(self.timeline.items[self.timeline.ages < 7], len(self.ratings.items))
        return np.asarray(counts >= max(np.sort(counts)[-max(self.ratings.item_count // 10, 1)], 3))
