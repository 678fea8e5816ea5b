"""Matrix factorization of ratings: read them, fit a model, predict and recommend."""

from mfcore.data.reading.together import read_ratings
from mfcore.data.splits import Split
from mfcore.errors import UserError
from mfcore.fitting.loop import fit
from mfcore.fitting.model import Model
from mfcore.model.config import Config

__all__ = ["Config", "Model", "Split", "UserError", "fit", "read_ratings"]
