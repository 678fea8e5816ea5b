"""The built-in shop: a year of generated orders, with habits, seasons, returns and postage."""

import numpy as np
import pandas as pd

from mfcore.data.events import Events
from mfcore.data.feedback import Feedback, Scale
from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary

# Each aisle's share of purchases that become habits, its kinds and its goods.
_AISLES = {
    "Coffee": (
        0.6,
        "Mild Dark Decaf Hazelnut House",
        "beans, ground coffee, pods, espresso, cold brew",
    ),
    "Tea": (
        0.5,
        "Green Mint Jasmine Smoky Ginger",
        "loose tea, tea bags, iced tea, chai, tea sampler",
    ),
    "Baking": (
        0.4,
        "Rye Spelt Almond Oat Wholemeal",
        "flour, bread mix, cake mix, pancake mix, crumbs",
    ),
    "Pets": (
        0.6,
        "Salmon Chicken Duck Lamb Turkey",
        "cat food, dog food, cat treats, chews, puppy food",
    ),
    "Bath": (
        0.35,
        "Lavender Cedar Citrus Rose Aloe",
        "soap, shampoo, bath salts, hand cream, body wash",
    ),
    "Kitchen": (
        0.02,
        "Blue Copper Enamel Stoneware Glass",
        "mug, teapot, mixing bowl, jug, storage jar",
    ),
    "Garden": (
        0.08,
        "Basil Tomato Tulip Chilli Poppy",
        "seeds, seedlings, grow kit, plant food, planter",
    ),
    "Stationery": (
        0.1,
        "Linen Kraft Marbled Pocket Indigo",
        "notebook, diary, sketchbook, cards, folder",
    ),
}
_CUSTOMERS, _DAYS, _FIRST_TIME, _DAY = 1_500, 364, 1_735_689_600, 86_400  # the year 2025


def generate_shop(seed: int = 7) -> Ratings:
    random = np.random.default_rng(seed)
    goods = pd.DataFrame(
        [
            (f"{kind} {thing}", aisle, habit)
            for aisle, (habit, kinds, things) in _AISLES.items()
            for kind in kinds.split()
            for thing in things.split(", ")
        ],
        columns=["title", "genres", "habit"],
    )
    count, aisles = len(goods), pd.factorize(goods["genres"])[0]
    kinds, forming = np.arange(count) // 5, goods["habit"].to_numpy()
    fame, peaks = random.normal(0, 0.8, count), random.uniform(0, 2 * np.pi, count)
    seasons = np.cos(np.linspace(0, 2 * np.pi, _DAYS)[:, None] - peaks) * random.random(count) * 1.3
    rows = []
    for user in range(_CUSTOMERS):
        taste = (
            fame + random.normal(0, 1.5, len(_AISLES))[aisles] + random.normal(size=count)[kinds]
        )
        gap, due = np.clip(random.lognormal(3.3, 0.6), 6, 120), dict[int, float]()
        day = random.uniform(0, gap) + max(random.uniform(-500, _DAYS - 40), 0)
        while day < _DAYS:
            new = np.argsort(-(taste + seasons[int(day)] + random.gumbel(size=count)))
            basket = {*new[: 1 + random.poisson(1.3)].tolist()}
            due |= {
                item: random.uniform(0.3, 0.9)
                for item in sorted(basket)
                if random.random() < forming[item] / (1 + len(due))
            }
            basket |= {item for item, chance in due.items() if random.random() < chance}
            for item in [*sorted(basket), *[count] * (random.random() < 0.3)]:
                rows.append((user, item, amount := 1 + random.poisson(0.4 * (item < count)), day))
                if item < count and random.random() < 0.02 and day + 5 < _DAYS:
                    rows.append((user, item, -amount, day + 5))
            day += gap * random.gamma(6, 1 / 6)
    users, items, amounts, days = np.array(sorted(rows, key=lambda row: row[3])).T
    events = Events(
        users.astype(np.int32),
        items.astype(np.int32),
        amounts.astype(np.float32),
        (_FIRST_TIME + days * _DAY).astype(np.int64),
    )
    table = goods[["title", "genres"]].reindex(range(count + 1)).fillna({"title": "Postage"})
    shop = Ratings(
        Vocabulary([f"C{1001 + number}" for number in range(_CUSTOMERS)]),
        Vocabulary([*(f"P{101 + number}" for number in range(count)), "POST"]),
        *events[:3],
        Scale(1.0, float(events.merged(True).values.max())),
        Feedback.COUNTS,
        item_table=table.assign(year=np.nan),
        notes=["These orders are generated: the shop, its goods and its customers are fictional."],
    )
    return shop.of_events(events)
