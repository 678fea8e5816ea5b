"""What all models of one training part share. None of it depends on a run."""

import threading
from collections.abc import Callable
from functools import cached_property

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.methods.calibration import learn_prior
from mfcore.model.biases import fit_biases
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import NamedArrays
from mfcore.numerics.compiled import Step, one_blas_thread, unwatched
from mfcore.numerics.csr import CSR
from mfcore.recommend.catalogue import Catalogue
from mfcore.recommend.ranking import Signals, liked_share

# Given a name and a way to compute some arrays, returns them, perhaps as they were kept earlier.
type Keep = Callable[[str, Callable[[], NamedArrays]], NamedArrays]
_LEARNING = threading.Lock()


def keep_nothing(name: str, compute: Callable[[], NamedArrays]) -> NamedArrays:
    return compute()


class Background:
    """Each piece is worked out on first use. `known` has all the ratings that lists must hide."""

    def __init__(
        self, ratings: Ratings, known: Ratings | None = None, keep: Keep = keep_nothing
    ) -> None:
        self.ratings, self.known, self._keep = ratings, known or ratings, keep
        self.catalogue = Catalogue(ratings)
        self._signals: Signals | None = None

    def signals(self, step: Step = unwatched) -> Signals:
        if self._signals is None:
            with _LEARNING, one_blas_thread():
                self._signals = self._signals or Signals(
                    **self._keep("signals", lambda: Signals.learn(self.ratings, step)._asdict())
                )
        return self._signals

    def hiding(self, known: Ratings) -> Background:
        other = Background(self.ratings, known, self._keep)
        other._signals = self._signals
        return other

    @cached_property
    def prior(self) -> NamedArrays:
        return self._keep("prior", lambda: learn_prior(self.ratings))

    @cached_property
    def histories(self) -> CSR:
        """Each user's training ratings."""
        return CSR.of(*self.ratings.pairs, len(self.ratings.users))

    @cached_property
    def rated(self) -> CSR:
        """Each user's known ratings."""
        if self.known is self.ratings:
            return self.histories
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
