"""The catalogue as the model sees it: a map of the items, and the main dimensions of taste."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcore.numerics.arrays import Floats, Rows
from mfcore.recommend.catalogue import FAMOUS
from mfcore.recommend.groups import clusters, group_names
from mfcore.recommend.recommender import Recommender
from mfcore.recommend.similar import directions, has_tastes, tastes
from mfcore.recommend.tsne import embed, principal_axes

MAPPED = 1_000
OTHER_GENRE = "Other"
_COLOURED_GENRES = 9
_ANCHORS, _REGIONS = 3, 7
_LEAST_SHARE = 0.005


@dataclass(frozen=True, eq=False)
class TasteMap:
    # By item row, the most rated first: x, y, title, genres, genre (its colour) and count.
    points: pd.DataFrame
    vectors: Floats
    regions: pd.DataFrame  # x, y and name

    @classmethod
    def of(cls, recommender: Recommender) -> TasteMap:
        """Of the most rated items, leaving out the rarely rated."""
        rows = recommender.catalogue.established[:MAPPED]
        vectors = directions(recommender, rows)
        points = _points(recommender, rows, embed(vectors))
        points["genre"] = _telling_genres(recommender.catalogue.genres_of(rows))
        places = points[["x", "y"]].to_numpy()
        groups = clusters(places, min(_REGIONS, len(rows) // 15))
        regions = pd.DataFrame(
            [np.median(places[each], axis=0) for each in groups], columns=["x", "y"]
        )
        # The best known of the quarter nearest to its middle is typical of a region.
        ordered = []
        for each, middle in zip(groups, regions.to_numpy(), strict=True):
            away = np.linalg.norm(places[each] - middle, axis=1)
            ordered.append(rows[each[np.argsort(away > np.quantile(away, 0.25), kind="stable")]])
        regions["name"] = group_names(recommender, ordered, 0.3)
        if not recommender.catalogue.genres:
            for name, own in zip(regions["name"], ordered, strict=True):
                points.loc[own, "genre"] = name
        return cls(points, vectors, regions if len(groups) > 1 else regions[:0])

    def locate(self, recommender: Recommender, item_rows: Rows) -> pd.DataFrame:
        """Points for any items with a rating. One that isn't mapped goes beside its likes."""
        item_rows = item_rows[recommender.ratings.per_item[item_rows] > 0]
        mapped = self.points[["x", "y"]].to_numpy()
        likeness = directions(recommender, item_rows) @ self.vectors.T
        anchors = mapped[np.argsort(-likeness, axis=1)[:, :_ANCHORS]]
        places = 0.9 * anchors[:, 0] + 0.1 * anchors.mean(axis=1)
        own = self.points.index.get_indexer(item_rows)
        places[own >= 0] = mapped[own[own >= 0]]
        return _points(recommender, item_rows, places)


class Dimension(NamedTuple):
    share: float  # of all the differences in taste among well-known items
    low: Rows  # the items at each end, the most extreme first
    high: Rows


def taste_dimensions(recommender: Recommender, count: int = 4, per_end: int = 5) -> list[Dimension]:
    """The directions in which users disagree most about well-known items. None if all agree."""
    rows = recommender.catalogue.established[:FAMOUS]
    per_end = min(per_end, len(rows) // 2)
    if not per_end or not has_tastes(recommender):
        return []
    # With counts, the length of an item's factors is mostly its fame.
    describe = tastes if recommender.ratings.feedback.is_explicit else directions
    variances, places = principal_axes(describe(recommender, rows))
    shares = variances / (variances.sum() or 1.0)
    return [
        Dimension(float(share), rows[order[:per_end]], rows[order[::-1][:per_end]])
        for share, order in zip(shares[:count], np.argsort(places, axis=0).T, strict=False)
        if share >= _LEAST_SHARE
    ]


def _points(recommender: Recommender, rows: Rows, places: Floats) -> pd.DataFrame:
    columns = {
        "x": places[:, 0],
        "y": places[:, 1],
        "title": recommender.ratings.names(rows),
        "genres": [", ".join(genres) for genres in recommender.catalogue.genres_of(rows)],
        "count": recommender.ratings.per_item[rows],
    }
    return pd.DataFrame(columns, index=rows)


def _telling_genres(mixes: list[list[str]]) -> list[str]:
    """Of each item's genres among the commonest few, the rarest: it says most about the item."""
    common = dict(Counter(genre for mix in mixes for genre in mix).most_common(_COLOURED_GENRES))
    return [
        min(
            (genre for genre in mix if genre in common), key=common.__getitem__, default=OTHER_GENRE
        )
        for mix in mixes
    ]
