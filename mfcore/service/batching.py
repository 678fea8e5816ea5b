"""Known users' lists, made together where they are asked for together.

Most of a single list's time is overhead, so this is how the service catches up after a pause.
"""

import asyncio
from collections import defaultdict

import numpy as np

from mfcore.data.vocabulary import UNKNOWN
from mfcore.fitting.model import Model
from mfcore.numerics.arrays import Rows
from mfcore.recommend.recommender import Query
from mfcore.service.questions import Answer, Recommend


class Batches:
    def __init__(self, model: Model) -> None:
        self._model, ratings = model, model.ratings
        self._ids, self._titles = ratings.items.ids.tolist(), ratings.titles.tolist()
        self._waiting: dict[tuple[int, bool | None], list[int]] = defaultdict(list)
        self._making: dict[tuple[int, bool | None], asyncio.Task[Rows]] = {}

    async def answer(self, question: Recommend) -> Answer:
        """The same as the question's own."""
        model, kind = self._model, (question.n, question.repeats)
        is_plain = question == Recommend(question.user, n=question.n, repeats=question.repeats)
        row = model.ratings.users.row(question.user) if is_plain and question.user else UNKNOWN
        if row == UNKNOWN or not model.ratings.per_user[row]:
            return question.answer(model)
        if not (place := len(self._waiting[kind])):
            self._making[kind] = asyncio.create_task(self._make(*kind))
        self._waiting[kind].append(row)
        items = (await asyncio.shield(self._making[kind]))[place]
        if not len(items := items[items != UNKNOWN]):
            return question.answer(model)  # which says why
        scores = model.factors.predict(
            np.full_like(items, row), items, model.ratings.predicted_scale
        )
        listed = [
            {"item": self._ids[item], "title": self._titles[item], "predicted": score}
            for item, score in zip(items.tolist(), scores.tolist(), strict=True)
        ]
        return {"items": listed, "personal": True, "note": "", "unknown": []}

    async def _make(self, n: int, repeats: bool | None) -> Rows:
        """Starts once every request that had arrived has had its turn."""
        recommender, query = self._model.recommender, Query(repeats=repeats)
        rows = np.array(self._waiting.pop((n, repeats)), np.int32)
        return recommender.top(recommender.people(rows, recommender.may_repeat(query)), n, query)
