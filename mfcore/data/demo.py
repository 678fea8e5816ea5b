"""The built-in demos, and that of them which is generated ratings of fictional films.

Each generated viewer has a taste. It decides both which films they pick, along with the films'
long-tailed fame, and how they rate them, along with the film's quality and their own leniency.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcore.data.demo_shop import generate_shop
from mfcore.data.demo_titles import GENRES, fictional_title
from mfcore.data.feedback import Scale
from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary
from mfcore.numerics.arrays import Array

_USERS, _ITEMS, _RATINGS = 1_000, 1_200, 100_000
_FEWEST_RATINGS = 15
_FIRST_TIME, _LAST_TIME = 1_577_836_800, 1_735_689_600  # 2020 to 2024


def generate_demo(seed: int = 7) -> Ratings:
    random = np.random.default_rng(seed)
    films, traits = _films(random)
    tastes = _tastes(random)
    appeal = tastes @ traits.T
    appeal /= appeal.std()
    quality = random.normal(size=_ITEMS)
    fame = 1.35 * (0.4 * quality + 0.9 * random.normal(size=_ITEMS))

    activity = random.lognormal(0, 0.85, _USERS)
    spare = _RATINGS - _FEWEST_RATINGS * _USERS
    counts = _FEWEST_RATINGS + np.minimum(spare * activity / activity.sum(), 600).astype(int)
    # Sorting by log-odds plus Gumbel noise draws without replacement.
    picking_order = np.argsort(-(fame + 0.9 * appeal + random.gumbel(size=appeal.shape)), axis=1)
    users, places = np.nonzero(np.arange(_ITEMS) < counts[:, None])
    items = picking_order[users, places]

    leniency = random.normal(0, 0.35, _USERS)
    noise = random.normal(0, 0.6, len(users))
    opinion = 3.0 + leniency[users] + 0.38 * quality[items] + 0.62 * appeal[users, items] + noise
    times = random.integers(_FIRST_TIME, _LAST_TIME, len(users))
    order = np.argsort(times, kind="stable")
    return Ratings(
        Vocabulary([str(number + 1) for number in range(_USERS)]),
        Vocabulary([str(number + 1) for number in range(_ITEMS)]),
        users[order].astype(np.int32),
        items[order].astype(np.int32),
        np.clip(np.rint(opinion[order]), 1, 5).astype(np.float32),
        Scale(1.0, 5.0),
        times=times[order],
        item_table=films,
        notes=["These ratings are generated: the films and the viewers are fictional."],
    )


def _films(random: np.random.Generator) -> tuple[pd.DataFrame, Array]:
    """The catalogue, and each film's genres, age and two unlabelled qualities as numbers."""
    names = list(GENRES)
    shares = np.array([genre.share for genre in GENRES.values()])
    years = 2019 - np.minimum(random.exponential(16, _ITEMS), 69).astype(int)
    traits = np.zeros((_ITEMS, len(names) + 3))
    titles: dict[str, str] = {}
    for film, main in enumerate(random.choice(len(names), _ITEMS, p=shares / shares.sum())):
        genres = [names[main]]
        if random.random() < 0.55:
            neighbours = GENRES[names[main]].neighbours
            genres.append(neighbours[random.integers(len(neighbours))])
        traits[film, [names.index(genre) for genre in genres]] = [0.85, 0.5][: len(genres)]
        while (title := fictional_title(genres[0], random)) in titles:
            continue
        titles[title] = "|".join(genres)
    traits[:, -3] = 0.3 * (years - years.mean()) / years.std()
    traits[:, -2:] = random.normal(0, 0.25, (_ITEMS, 2))
    films = {
        "title": [f"{title} ({year})" for title, year in zip(titles, years, strict=True)],
        "year": years.astype(float),
        "genres": list(titles.values()),
    }
    return pd.DataFrame(films), traits - traits.mean(axis=0)


def _tastes(random: np.random.Generator) -> Array:
    """Whoever likes a genre tends to like its neighbours."""
    names = list(GENRES)
    spill = np.eye(len(names) + 3)
    for row, genre in enumerate(GENRES.values()):
        spill[row, [names.index(neighbour) for neighbour in genre.neighbours]] = 0.35
    return np.asarray(random.normal(size=(_USERS, len(spill))) @ spill)


class Demo(NamedTuple):
    name: str
    generate: Callable[[], Ratings]


# By their data sets' ids.
DEMOS = {
    "demo": Demo("Generated films", generate_demo),
    "shop": Demo("Generated shop", generate_shop),
}
