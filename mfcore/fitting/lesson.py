"""The How it works page's model: a tiny table of made-up ratings, learned an epoch at a time."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.fitting.loop import Checkpoint, Training
from mfcore.fitting.model import Model
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Array
from mfcore.recommend.background import Background

GAP = 0
SCALE = Scale(1.0, 5.0)
PEOPLE = ("Ana", "Ben", "Chloe", "Dev", "Emi", "Finn")
FILMS = ("Die Hard", "Mad Max", "Top Gun", "Titanic", "Amélie", "Notting Hill")
_STARS = (
    (5, 4, 4, GAP, 1, GAP),
    (GAP, 4, 4, 3, 2, 1),
    (4, GAP, 5, 5, 4, GAP),
    (2, 2, GAP, 2, GAP, 2),
    (1, 2, GAP, 5, 5, GAP),
    (GAP, 1, 2, GAP, 4, 3),
)
# With no penalty at all, one odd rating can send the tastes drifting apart for ever.
_CONFIG = Config(
    method="sgd", recipe="plain", k=2, regularization=0.07, learning_rate=0.025, biases=False
)
# Settled, once no prediction has moved this many stars in an epoch.
_STILL = 0.003
_MOST_EPOCHS_A_PLAY = 300


class Worked(NamedTuple):
    """One cell's sum, rounded at each stage so that it adds up on paper."""

    person_tastes: Array
    film_tastes: Array
    terms: Array
    total: float

    @property
    def prediction(self) -> float:
        return float(np.clip(self.total, *SCALE))


class Lesson:
    """The real `sgd` method on the plain recipe. Ratings may be edited between epochs."""

    def __init__(self, stars: Array | None = None, seed: int = 0) -> None:
        self.stars = np.array(_STARS if stars is None else stars)  # people × films
        self.seed = seed
        self._checkpoint = self._random_start()
        self.errors = [self._rmse()]  # at the start, and after each epoch
        self.settled = False

    @property
    def epoch(self) -> int:
        return len(self.errors) - 1

    @property
    def factors(self) -> Factors:
        return self._checkpoint.model.factors

    @property
    def product(self) -> Array:
        """Every cell's prediction, not yet kept within the scale."""
        return self.factors.user_factors @ self.factors.item_factors.T

    def worked(self, person: int, film: int) -> Worked:
        liking, amounts = (
            tastes.astype(float).round(2)
            for tastes in (self.factors.user_factors[person], self.factors.item_factors[film])
        )
        terms = (liking * amounts).round(2)
        return Worked(liking, amounts, terms, round(float(terms.sum()), 2))

    def step(self) -> None:
        """One more epoch. Both Step and Play come through here."""
        before = self.product
        config = replace(_CONFIG, epochs=self.epoch + 1, seed=self.seed)
        training = Training(self._ratings(), config, resume=self._checkpoint)
        training.run(on_epoch=lambda epoch: None)
        self._checkpoint = training.checkpoint()
        self.errors.append(self._rmse())
        self.settled = bool(np.abs(self.product - before).max() < _STILL)

    def rate(self, person: int, film: int, stars: int) -> None:
        """Set one cell, or make it a GAP. What has been learned stays, and adapts from here."""
        changed = self.stars.copy()
        changed[person, film] = stars
        if not (changed[person].any() and changed[:, film].any()):
            raise UserError(
                "Each person and each film needs one rating to learn from, so this one stays."
            )
        self.stars, self.settled = changed, False
        self.errors[-1] = self._rmse()

    def _ratings(self) -> Ratings:
        people, films = np.indices(self.stars.shape).reshape(2, -1)
        table = Ratings.from_columns(people, films, self.stars.ravel(), scale=SCALE)
        return table.take(table.values != GAP)

    def _random_start(self) -> Checkpoint:
        """From the method's own start, near zero, nothing would seem to move for several epochs.

        Positive numbers also tend to stay positive, which makes the sums easier to follow.
        """
        random, tables = np.random.default_rng(self.seed), {}
        for side, count in zip(("user", "item"), self.stars.shape, strict=True):
            tables[f"{side}_bias"] = np.zeros(count, dtype=np.float32)
            tables[f"{side}_factors"] = random.uniform(0.1, 0.7, (count, _CONFIG.k)).astype(
                np.float32
            )
        return Checkpoint(
            Model(_CONFIG, Background(self._ratings()), Factors(0.0, **tables)), tables
        )

    def _rmse(self) -> float:
        misses = (self.product - self.stars)[self.stars != GAP]
        return float(np.sqrt(np.mean(np.square(misses))))


@dataclass
class Desk:
    """One visitor's lesson, and what they are doing with it."""

    lesson: Lesson = field(default_factory=Lesson)
    person: int = 0
    film: int = 3
    play_until: int = 0  # an epoch

    @property
    def playing(self) -> bool:
        return self.lesson.epoch < self.play_until

    def play(self) -> None:
        self.play_until = self.lesson.epoch + _MOST_EPOCHS_A_PLAY

    def pause(self) -> None:
        self.play_until = 0

    def advance(self) -> None:
        self.lesson.step()
        if self.lesson.settled:
            self.pause()

    def start_over(self) -> None:
        self.lesson = Lesson(self.lesson.stars, self.lesson.seed + 1)
        self.pause()
