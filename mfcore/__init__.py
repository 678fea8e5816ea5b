"""Matrix factorization of ratings: read them, fit a model, predict and recommend."""

from mfcore import methods as methods  # each enters itself in the registry
from mfcore.data.splits import Split
from mfcore.errors import UserError
from mfcore.evaluation.backtest import backtest
from mfcore.fitting.loop import fit
from mfcore.fitting.model import Model, load
from mfcore.model.config import Config
from mfcore.reading.api import read_ratings

__all__ = ["Config", "Model", "Split", "UserError", "backtest", "fit", "load", "read_ratings"]
