"""What all models of one training part share. None of it depends on a run."""

import threading
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.methods.calibration import learn_prior
from mfcore.model.biases import fit_biases
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import NamedArrays
from mfcore.numerics.compiled import Step, one_blas_thread, unwatched
from mfcore.numerics.csr import CSR
from mfcore.recommend.catalogue import Catalogue
from mfcore.recommend.ranker import learn_ranker
from mfcore.recommend.signals import Signals, liked_share
from mfcore.recommend.timeline import Timeline

# Given a name and a way to compute some arrays, returns them, perhaps as they were kept earlier.
type Keep = Callable[[str, Callable[[], NamedArrays]], NamedArrays]
if TYPE_CHECKING:
    from mfcore.recommend.audience import Audience


def keep_nothing(name: str, compute: Callable[[], NamedArrays]) -> NamedArrays:
    return compute()


class Background:
    """Each piece is worked out on first use. `known` has all the ratings that lists must hide."""

    def __init__(
        self, ratings: Ratings, known: Ratings | None = None, keep: Keep = keep_nothing
    ) -> None:
        self.ratings, self.known, self._keep = ratings, known or ratings, keep
        self.catalogue, self._learning = Catalogue(ratings), threading.Lock()
        self._ranker: NamedArrays | None = None

    def ranker(self, step: Step = unwatched) -> NamedArrays:
        if self._ranker is None:
            with self._learning, one_blas_thread():
                self._ranker = self._ranker or self._keep(
                    "ranker", lambda: learn_ranker(self.ratings, step)
                )
        return self._ranker

    @cached_property
    def signals(self) -> Signals:
        return Signals(self.ratings, Timeline.of(self.ratings), self.ranker)

    @cached_property
    def audience(self) -> Audience:
        from mfcore.recommend.audience import Audience  # noqa: PLC0415 - SciPy is slow to load

        return Audience(self.signals)

    def hiding(self, known: Ratings) -> Background:
        other = Background(self.ratings, known, self._keep)
        other._ranker = self._ranker
        return other

    @cached_property
    def prior(self) -> NamedArrays:
        return self._keep("prior", lambda: learn_prior(self.ratings))

    @cached_property
    def rated(self) -> CSR:
        """Each user's known ratings."""
        if self.known is self.ratings:
            return self.signals.histories
        return CSR.of(*self.known.pairs, len(self.known.users))

    @cached_property
    def popularity(self) -> Factors:
        """Offers everyone the items that most users liked."""
        nobody = np.zeros(len(self.ratings.users), dtype=np.float32)
        return Factors.of_biases(0.0, nobody, liked_share(self.ratings))

    @cached_property
    def baselines(self) -> dict[str, Factors]:
        """What a model has to beat by its feedback's metric, the strongest first."""
        if not self.ratings.feedback.is_explicit:
            return {"popular": self.popularity}
        biases = Factors.of_arrays(self._keep("biases", lambda: fit_biases(self.ratings).arrays()))
        zeros = np.zeros_like(biases.user_bias), np.zeros_like(biases.item_bias)
        return {"biases": biases, "average": Factors.of_biases(biases.mean, *zeros)}
