"""What is worked out from the store, each piece keyed by exactly what it depends on.

The server and each worker have one of these. What is slow to make is also kept on disk, which is
how a worker hands it to the server. Those files can all be made again.
"""

import hashlib
from collections.abc import Callable, Hashable
from contextlib import suppress
from enum import StrEnum, auto
from pathlib import Path

import numpy as np
import pandas as pd

from mfcore.data.ratings import Ratings
from mfcore.data.splits import Part, Parts, Split
from mfcore.evaluation.backtest import backtest
from mfcore.evaluation.report_card import ReportCard, report_card
from mfcore.evaluation.scores import Scorer
from mfcore.fitting.model import Model
from mfcore.fitting.scoring import held_out
from mfcore.jobs.cache import Cache
from mfcore.metrics.metric import METRICS, Tally
from mfcore.numerics.arrays import NamedArrays
from mfcore.numerics.compiled import Step, unwatched
from mfcore.recommend.background import Background
from mfcore.recommend.catalogue import Catalogue
from mfcore.recommend.groups import UserGroup, user_groups
from mfcore.recommend.taste_map import TasteMap
from mfcore.store.files import StoreError, read_arrays, write_arrays
from mfcore.store.home import Store
from mfcore.store.runs import Run


class Need(StrEnum):
    """What a page may have to wait for."""

    LISTS = auto()
    CARD = auto()
    BACKTEST = auto()
    VALIDATION = auto()  # each user's share in the score on that part
    TEST = auto()


class Derived:
    def __init__(self, store: Store, must_keep: bool = False) -> None:
        """Unless it `must_keep` them, files that can't be written are done without."""
        self.store, self.cache, self._must_keep = store, Cache(), must_keep

    def ratings(self, dataset_id: str) -> Ratings:
        read = self.store.datasets.ratings
        return self._cached("Opening the ratings", self._key(dataset_id), lambda: read(dataset_id))

    def catalogue(self, dataset_id: str) -> Catalogue:
        ratings = self.ratings(dataset_id)
        return self._cached("Opening the titles", self._key(dataset_id), lambda: Catalogue(ratings))

    def parts(self, dataset_id: str, split: Split) -> Parts:
        return self._cached(
            "Splitting the ratings",
            self._key(dataset_id, split),
            lambda: self.store.datasets.parts(dataset_id, self.ratings(dataset_id), split),
        )

    def background(self, dataset_id: str, split: Split) -> Background:
        def keep(name: str, compute: Callable[[], NamedArrays]) -> NamedArrays:
            # Only a split that a run has fixed is sure to stay the same.
            if not self.store.datasets.split_file(dataset_id, split).exists():
                return compute()
            if name == "prior":  # it draws on side files, which can be added
                name += "".join(
                    f"+{each[0]}" for each in self.store.datasets.get(dataset_id).side_tables
                )
            return self._kept(self.store.datasets.split_file(dataset_id, split, name), compute)

        def make() -> Background:
            parts = self.parts(dataset_id, split)
            return Background(parts.train, parts.ratings, keep)

        return self._cached("Opening the split", self._key(dataset_id, split), make)

    def scorer(self, dataset_id: str, split: Split, use_test: bool = True) -> Scorer:
        parts, background = self.parts(dataset_id, split), self.background(dataset_id, split)
        return self._cached(
            "Scoring the baselines",
            self._key(dataset_id, split, use_test),
            lambda: Scorer(background, parts.validation, parts.test if use_test else None),
        )

    def held_out(self, run: Run, part: str) -> str:
        """Equal for runs that hold out the very same ratings as this part. Empty if it has none."""

        def make() -> str:
            chosen = read_arrays(path)["parts"] == Part[part.upper()]
            digest = hashlib.sha256(np.packbits(chosen).tobytes()).hexdigest()
            return f"{run.dataset_id} {digest}" if chosen.any() else ""

        path = self.store.datasets.split_file(run.dataset_id, run.split)
        return self._cached("Comparing the splits", (path, part), make) if path.exists() else ""

    def model(self, run: Run) -> Model:
        def make() -> Model:
            return self.store.runs.model(run, self.background(run.dataset_id, run.split))

        return self._cached("Opening the model", self._key(run.dataset_id, run.key), make)

    def taste_map(self, run: Run) -> TasteMap:
        model = self.model(run)
        return self._cached(
            "Drawing the map",
            self._key(run.dataset_id, run.key),
            lambda: TasteMap.of(model.recommender),
        )

    def user_groups(self, run: Run) -> list[UserGroup]:
        model, key = self.model(run), self._key(run.dataset_id, run.split)
        return self._cached("Grouping the users", key, lambda: user_groups(model.recommender))

    def list_change(self, earlier: Run, run: Run) -> float:
        """The share of a sample of users' picks that the earlier run didn't give them."""

        def make() -> float:
            users = self.model(earlier).ratings.users.ids
            old, new = (
                self.model(each).recommend_many(users[:: len(users) // 500 + 1])[["user", "item"]]
                for each in (earlier, run)
            )
            return 1 - len(new.merge(old)) / len(new) if len(new) else 0.0

        key = self._key(run.dataset_id, run.key, self._key(earlier.dataset_id, earlier.key))
        return self._cached("Comparing the lists", key, make)

    def card(self, run: Run, step: Step = unwatched) -> ReportCard:
        def compute() -> NamedArrays:
            parts = self.parts(run.dataset_id, run.split)
            return report_card(self.model(run), parts, step).arrays()

        path = self.file(run, Need.CARD)
        return self._cached(
            "Testing the model", path, lambda: ReportCard.from_arrays(self._kept(path, compute))
        )

    def backtest(self, run: Run, step: Step = unwatched) -> pd.DataFrame:
        """Of the run's data set, and the same for all its runs."""

        def compute() -> NamedArrays:
            table = backtest(self.ratings(run.dataset_id), step=step)
            return {
                name: np.array(column.tolist())
                if name == "list"
                else column.infer_objects().to_numpy(None if len(table) else float)
                for name, column in table.items()
            }

        path = self.file(run, Need.BACKTEST)
        return self._cached("Backtesting", path, lambda: pd.DataFrame(self._kept(path, compute)))

    def tally(self, run: Run, part: str) -> Tally:
        def compute() -> NamedArrays:
            model, parts = self.model(run), self.parts(run.dataset_id, run.split)
            outcome = held_out(model.ratings, getattr(parts, part).pairs).outcome(model.factors)
            tally = METRICS[model.ratings.feedback.metric].tally(outcome)
            assert tally is not None
            return tally._asdict()

        path = self.file(run, Need(part))
        return self._cached("Scoring the runs", path, lambda: Tally(**self._kept(path, compute)))

    def file(self, run: Run, need: Need) -> Path:
        """What depends on the run lies with its checkpoint, and goes when it is continued."""
        if need is Need.LISTS:
            return self.store.datasets.split_file(run.dataset_id, run.split, "ranker")
        metrics = hashlib.sha256(" ".join(METRICS).encode()).hexdigest()[:8]
        name = f"{need}-{metrics}-{self.store.datasets.edition(run.dataset_id)}"
        if need is Need.BACKTEST:
            return self.store.datasets.folder(run.dataset_id) / f"{name}.npz"
        return self.store.runs.file(run, name)

    def make(self, run: Run, need: Need, step: Step) -> None:
        """See to it that its file is there."""
        step(0.0, "Opening the ratings")
        if not self.file(run, need).exists():
            self.cache.trim(0)  # or a copy in memory might stand in for the missing file
        if need is Need.LISTS:
            self.background(run.dataset_id, run.split).ranker(step)
        elif need is Need.CARD:
            self.card(run, step)
        elif need is Need.BACKTEST:
            self.backtest(run, step)
        else:
            self.tally(run, need)

    def _key(self, dataset_id: str, *more: Hashable) -> Hashable:
        return dataset_id, self.store.datasets.edition(dataset_id), *more

    def _cached[Value](self, doing: str, key: Hashable, make: Callable[[], Value]) -> Value:
        return self.cache.get((doing, key), make)

    def _kept(self, path: Path, compute: Callable[[], NamedArrays]) -> NamedArrays:
        with suppress(StoreError):  # missing or damaged
            return read_arrays(path)
        arrays = compute()
        with suppress(*() if self._must_keep else (StoreError,)):
            if path.parent.exists():  # or what it belongs to has been deleted
                write_arrays(path, arrays)
        return arrays
