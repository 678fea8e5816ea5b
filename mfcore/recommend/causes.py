"""Why an item is on a list: the signal that lifted it most above the other candidates."""

from typing import NamedTuple

import numpy as np

from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import UNKNOWN
from mfcore.numerics.arrays import Array, Floats, Rows
from mfcore.numerics.csr import CSR
from mfcore.recommend import candidates as column
from mfcore.recommend.candidates import People
from mfcore.recommend.ranker import BROAD, FINE, GROUP_OF
from mfcore.recommend.recommender import Ranked, Recommender
from mfcore.recommend.signals import Signals
from mfcore.text import counted

NAMED_ITEMS = 3
POPULAR = "Popular with most users"
# An item of the history that adds less than this share of the largest part is no reason.
_LEAST_SHARE = 0.3
_CAUSES = {
    "own": ("repeats",),
    "history": ("tastes", "links", "follows"),
    "popular": ("popular",),
    "run": ("run",),
}
_ARE_OF_CAUSE = np.array([np.isin(GROUP_OF, each) for each in _CAUSES.values()])
_NUDGES = np.eye(len(GROUP_OF) + 1, len(GROUP_OF), dtype=np.float32)
_PERIODS = {"day": 1.0, "week": 7.0, "month": 30.4, "year": 365.0}


class Cause(NamedTuple):
    sentence: str
    items: list[str]  # the ids that it names


def causes_of(recommender: Recommender, who: People, ranked: Ranked, repeats: bool) -> list[Cause]:
    """For the list of one person."""
    ratings, places = recommender.ratings, ranked.places[ranked.rows != UNKNOWN]
    if not len(places):
        return []
    listed, usual = ranked.table[places], ranked.table.mean(axis=0)
    # Each is scored as it is, without each cause, and so is their middle with each feature nudged.
    without = np.where(_ARE_OF_CAUSE[:, None], usual, listed).reshape(-1, len(usual))
    nudged = (listed.mean(axis=0) + usual) / 2 + _NUDGES
    scores = recommender.weights.scores(np.vstack([listed, without, nudged]), repeats)
    own, lesser, near = np.split(scores, [len(listed), len(listed) + len(without)])
    by_cause, weights = (own - lesser.reshape(-1, len(own))).T, near[:-1] - near[-1]
    rows, values = ranked.found.items[places], ranked.found.values[places]
    shares = history_shares(recommender.signals, who, rows, weights, recommender.weights.units)
    is_liked, history = ratings.is_liked(who.histories.values), who.histories
    is_telling = is_liked & (shares > _LEAST_SHARE * shares.max(axis=1, initial=1e-9)[:, None])
    is_telling &= history.columns != rows[:, None]
    ids, names = ratings.items.ids, _Names(ratings, history)

    def cause(at: int) -> Cause:
        for name in np.array(list(_CAUSES))[np.argsort(-by_cause[at])]:
            if name == "popular" or not len(history.columns):
                return Cause(_popularity(recommender, rows[at]), [])
            if name == "own" and values[at, column.OWN]:
                return Cause(_habit(recommender.signals, who, rows[at]), [])
            if (
                name == "run"
                and ratings.feedback.is_explicit
                and ratings.is_liked(values[at, column.RUN])
            ):
                return Cause("High predicted rating", [])
            named = [each for each in np.argsort(-shares[at])[:8] if is_telling[at, each]][
                :NAMED_ITEMS
            ]
            if name == "history" and named:
                return Cause(
                    "Because of " + "; ".join(map(names.of, named)),
                    [ids[history.columns[each]] for each in named],
                )
            if name == "history" and by_cause[at, 1] > 0:
                return Cause("Often chosen by people with a similar history", [])
        raise AssertionError("Popularity always ends the search")

    return [cause(at) for at in range(len(rows))]


class _Names(NamedTuple):
    ratings: Ratings
    history: CSR

    def of(self, place: int) -> str:
        name = self.ratings.name(self.history.columns[place])
        return (
            f"{name}, rated {self.history.values[place]:g}"
            if self.ratings.feedback.is_explicit
            else name
        )


def history_shares(
    signals: Signals, who: People, rows: Rows, weights: Floats, units: Floats
) -> Array:
    """Items × the person's picks: about what each pick adds to each item's score."""
    picked, recency = (
        who.interests.columns,
        column.recency(who.interests, who.timeline, len(signals.tastes)).T,
    )
    links = [np.zeros((len(rows), len(picked)), np.float32) for _ in signals.links]
    places = np.full(len(signals.tastes), -1, np.int32)
    places[rows] = np.arange(len(rows))
    for table, own in zip(signals.links, links, strict=True):
        from_picks = table.take(picked)
        is_wanted = places[from_picks.columns] >= 0
        own[places[from_picks.columns[is_wanted]], from_picks.rows[is_wanted]] = from_picks.values[
            is_wanted
        ]
    likeness = signals.tastes[rows] @ signals.tastes[picked].T
    overall = (signals.tastes[rows] @ signals.taste_vectors(who.interests)[0]) / np.maximum(
        likeness @ recency[0], 1e-12
    )
    terms = [likeness * overall[:, None] * recency[0], *(likeness * each for each in recency[1:])]
    terms += [*(links[0] * each for each in recency), links[2] * recency[0], links[1] * recency[1]]
    total = np.zeros_like(likeness)
    for term, unit, broad, fine in zip(terms, units, weights[BROAD], weights[FINE], strict=True):
        # A signal's gain is shared out among the picks that make it up.
        size = np.maximum(term.sum(axis=1, keepdims=True), 1e-12)
        gain = broad * np.log1p(size / unit) + fine * np.log1p(10 * size / unit)
        total += (
            np.maximum(gain, 0) * term / np.maximum(np.abs(term).sum(axis=1, keepdims=True), 1e-12)
        )
    return total


def _popularity(recommender: Recommender, row: int) -> str:
    """Says "this week" only of an item that is among the leaders of the data's last week."""
    signals = recommender.signals
    if signals.last_week is not None and signals.last_week[row]:
        return "Popular this week"
    if row in recommender.catalogue.by_fame[: max(len(recommender.catalogue.by_fame) // 5, 10)]:
        return POPULAR
    is_rising = signals.has_order and signals.popularity[row, 1] > signals.popularity[row, 3]
    return "Gaining in popularity" if is_rising else "The best of what is left"


def _habit(signals: Signals, who: People, row: int) -> str:
    ages = who.timeline.ages[who.timeline.items == row]
    gaps = np.diff(np.unique(ages.round()))
    if not signals.ratings.is_dated or signals.ratings.has_gaps or len(gaps) < 2:
        return f"Chosen {({1: 'once', 2: 'twice'}).get(len(ages), f'{len(ages):,} times')} before"
    gap = float(np.median(gaps))
    period = next(
        (
            name
            for name, days in reversed(_PERIODS.items())
            if gap >= (1.8 if name == "month" else 0.85) * days
        ),
        "day",
    )
    count = round(gap / _PERIODS[period])
    return f"You buy this about every {counted(count, period) if count > 1 else period}"
