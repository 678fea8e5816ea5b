"""What the prior needs of a training part: its features, and how hard to pull towards them.

Where who rated what says much of people's tastes, rows are best held close to the regression. Where
it says little, that would only smother them. Two short fits tell which holds, by predicting an
eighth of the training part from the rest.
"""

from dataclasses import replace

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.methods.attributes import attributes
from mfcore.methods.features import features
from mfcore.methods.prior import SIDES, Pull
from mfcore.methods.task import quick_fit
from mfcore.model.biases import fit_biases
from mfcore.model.config import Config
from mfcore.model.factors import Factors
from mfcore.numerics.arrays import Floats, NamedArrays
from mfcore.numerics.compiled import in_parallel, one_blas_thread
from mfcore.numerics.csr import CSR

_MANY_ROWS = 100_000
# With fewer ratings a row than this, the regressions would mostly fit noise, and are held back.
_ENOUGH_EACH = 7.0
_SHRINKAGES = (3.0, 5.0, 9.0, 20.0)
_TRIAL_RATINGS = 3_000_000  # of more, only some users' are tried
_TRIAL_FEATURES = 96
_HEAD_START = 1.003  # a short fit flatters the looser pull


def learn_prior(ratings: Ratings) -> NamedArrays:
    """No setting has a say in it, so it serves every run on these ratings."""
    with one_blas_thread():
        known = dict(zip(SIDES, _features(ratings), strict=True))
        return known | {"pull": np.array(_suited_pull(ratings, known))}


def _features(ratings: Ratings) -> list[Floats]:
    rows, sizes = ratings.pairs[:2], (len(ratings.users), len(ratings.items))
    tables = ratings.user_table, ratings.item_table
    grouped = in_parallel(lambda s: CSR.of(rows[s], rows[1 - s], ratings.values, sizes[s]), 2)

    def learn(side: int) -> Floats:
        random = np.random.default_rng([0, 0, side])
        return features(grouped[side], grouped[1 - side], attributes(tables[side]), random)

    # Side by side is quicker, but this is also the peak of memory.
    return in_parallel(learn, 2) if sum(sizes) < _MANY_ROWS else [learn(0), learn(1)]


def _suited_pull(ratings: Ratings, known: NamedArrays) -> Pull:
    stride = -(-len(ratings) // _TRIAL_RATINGS)
    some = ratings.take((ratings.user_rows - ratings.user_rows[0]) % stride == 0)
    some = replace(some, values=(some.values - some.values.mean()) / (some.values.std() or 1))
    is_asked = np.random.default_rng(0).integers(8, size=len(some)) == 0
    rest, asked = some.take(~is_asked), some.take(is_asked)
    if not (rest and asked):
        return Pull()

    strongest = {side: table[:, :_TRIAL_FEATURES].copy() for side, table in known.items()}

    def error(factors: Factors) -> float:
        return float(np.square(factors.predict(*asked.pairs[:2]) - asked.values).mean())

    def tried(pull: Pull) -> float:
        config = Config(method="sgd", k=16, epochs=10, learning_rate=0.15)
        return error(quick_fit(rest, rest.values, config, strongest | {"pull": np.array(pull)}))

    thinness = _ENOUGH_EACH * (ratings.user_count + ratings.item_count) / len(ratings)
    shrinkages = _SHRINKAGES if thinness > 0.5 else _SHRINKAGES[:1]  # or else it hardly matters
    shrinkage = min(
        shrinkages, key=lambda each: len(shrinkages) > 1 and error(fit_biases(rest, each))
    )
    held_back = max(thinness, 1.0) ** 2
    loose = Pull(bias_shrinkage=shrinkage, bias_ridge=Pull().bias_ridge * held_back)
    pulls = loose._replace(each=0.5, besides=335.0, ridge=300 * held_back), loose
    close, far = in_parallel(lambda place: tried(pulls[place]), 2)
    return pulls[close > _HEAD_START * far]
