"""Lists, audiences and the backtest on orders with dates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import mfcore
from mfcore.data.demo_shop import generate_shop
from mfcore.data.rules import Rules
from mfcore.evaluation import backtest as backtesting
from mfcore.evaluation.report_card import report_card
from mfcore.present.backtest import backtest_headline
from mfcore.present.verdict import lists_headline
from mfcore.recommend.background import Background
from mfcore.recommend.everyone import by_user
from mfcore.recommend.groups import user_groups
from mfcore.recommend.taste_map import TasteMap
from mfcore.recommend.timeline import DAY


@pytest.fixture(scope="module")
def shop():
    return generate_shop()


@pytest.fixture(scope="module")
def seller(shop):
    """One customer has bought the same coffee every week."""
    events = shop.events
    weeks = pd.date_range(end=events["time"].max(), periods=20, freq="7D")
    regular = pd.DataFrame({"user": "regular", "item": "P103", "rating": 1, "time": weeks})
    return mfcore.fit(mfcore.read_ratings(pd.concat([events, regular]), kind="counts"))


@pytest.fixture(scope="module")
def table(shop):
    return mfcore.backtest(shop, days=28, periods=2)


def test_a_weekly_coffee_heads_the_list_and_says_why(seller):
    first = seller.recommend("regular").iloc[0]

    assert (first["item"], first["reason"]) == ("P103", "You buy this about every week")
    assert "P103" not in seller.recommend("regular", repeats=False)["item"].tolist()


def test_lists_repeat_only_where_people_do(shop):
    once = shop.cut(~pd.Index(shop.log.keys).duplicated())
    model, had = mfcore.fit(once), once.frame[["user", "item"]]

    assert model.recommend_many().merge(had).empty
    assert not model.recommend_many(repeats=True).merge(had).empty


def test_popular_this_week_is_said_only_of_the_week_s_leaders(seller):
    events = seller.ratings.events
    week = events[events["time"] > events["time"].max() - pd.Timedelta(days=7)]
    picks = seller.recommend("nobody")
    said = picks["item"][picks["reason"] == "Popular this week"]

    assert len(said) >= 5
    assert said.isin(week["item"].value_counts().index[:25]).all()


def test_a_basket_with_an_unknown_item_gets_a_list_from_the_others(seller):
    picks = seller.recommend({"P103": 1, "no such": 1})

    assert picks["item"].equals(seller.recommend({"P103": 1})["item"])
    assert "no such" in picks.attrs["note"]


def test_one_title_under_two_ids_is_listed_once_and_not_to_whoever_had_it(model):
    user, ratings = "7", model.ratings
    first, second, third = ratings.items.rows(model.recommend(user, 3)["item"])
    titles = ratings.item_table.copy()
    titles.iloc[second] = titles.iloc[first]
    titles.iloc[third] = titles.iloc[
        ratings.item_rows[ratings.user_rows == ratings.users.row(user)][0]
    ]
    twinned = replace(model, background=Background(replace(ratings, item_table=titles)))

    for order in ("picks", "rating"):
        listed = set(ratings.items.rows(twinned.recommend(user, 1200, order=order)["item"]))
        assert (len(listed & {first, second}), third in listed) == (1, False)


def test_the_backtest_beats_every_simple_list_in_every_period(table, shop):
    scores = table.pivot(index="period", columns="list", values="ndcg")
    fresh = table.pivot(index="period", columns="list", values="new_ndcg")

    assert scores.shape == (2, 4)
    assert (scores.idxmax(axis=1) == "picks").all()
    assert (fresh["picks"] > 1.3 * fresh["popular"]).all()
    assert (table["end"] - table["start"] == pd.Timedelta(days=28)).all()
    assert backtest_headline(table, shop.feedback).startswith("In the last four weeks, ")


def test_the_backtest_s_bestsellers_score_as_a_spreadsheet_would(table, shop):
    events, row = shop.events, table.query("period == 1 and list == 'popular'").iloc[0]

    def net(part):
        sums = part.groupby(["user", "item"])["rating"].sum()
        return sums[sums > 0].reset_index()

    before, after = (
        events[events["time"] <= row["start"]],
        net(events[events["time"] > row["start"]]),
    )
    best = before.query("rating > 0")["item"].value_counts().index[:10]
    hits = (
        after[after["user"].isin(net(before)["user"])]
        .groupby("user")["item"]
        .agg(lambda own: own.isin(best).any())
    )

    assert row["hit_rate"] == pytest.approx(hits.mean(), abs=0.02)


def test_changing_the_future_changes_no_list(shop, monkeypatch):
    offered, events = [], shop.log
    later = events.times > events.times.max() - 28 * DAY
    items = np.where(later, (events.item_rows * 7 + 3) % 200, events.item_rows).astype(np.int32)
    other = shop.of_events(events._replace(item_rows=items, values=events.values * (1 + later)))

    class Watched(backtesting.Recommender):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            offered.append(self.top_for_users(np.arange(1500, dtype=np.int32), 10))

    monkeypatch.setattr(backtesting, "Recommender", Watched)
    scores = [mfcore.backtest(each, 28, 1)["ndcg"][0] for each in (shop, other)]

    np.testing.assert_array_equal(*offered)
    assert scores[1] < scores[0] / 2


def test_the_headline_says_when_a_simple_list_wins(table, shop):
    beaten = table.assign(lead_low=-0.2, lead_high=-0.1)

    assert backtest_headline(beaten, shop.feedback).endswith("the best simple one wins.")


def test_eight_items_or_a_few_users_are_too_little_to_judge(shop):
    for few in (shop.cut(shop.log.item_rows < 8), shop.cut(shop.log.user_rows < 12)):
        parts = mfcore.Split("date").apply(few)
        card = report_card(mfcore.fit(parts.train), parts)

        assert "too little to judge" in backtest_headline(mfcore.backtest(few), few.feedback)
        assert "too little to judge" in lists_headline(card.lists)


def test_a_backtest_needs_times(shop):
    with pytest.raises(mfcore.UserError, match="time_column"):
        mfcore.backtest(replace(shop, times=None, unmerged=None))


def test_an_audience_parts_past_buyers_from_prospects(seller, table):
    buyers = set(seller.ratings.frame.query("item == 'P103'")["user"])
    past, new = (seller.audience("P103", 5000, past=each) for each in (True, False))
    shares = table.groupby("list")["prospects"].mean()

    assert set(past["user"]) == buyers
    assert set(new["user"]) == set(seller.ratings.frame["user"]) - buyers
    assert "regular" in seller.audience("P103", 5)["user"].tolist()
    assert new["chance"].is_monotonic_decreasing
    assert shares["picks"] > 1.2 * shares["popular"]


@pytest.mark.parametrize("seed", range(4))
def test_rules_hold_in_every_list_which_stays_full(seller, seed, tmp_path):
    random, ids = np.random.default_rng(seed), seller.ratings.items.ids
    rules = Rules(("POST", *random.choice(ids, 20)), tuple(random.choice(ids, 40 * (seed % 2))))
    allowed = set(rules.only or ids) - set(rules.never)
    ratings = replace(seller.ratings, allowed=rules.allowed(seller.ratings.items))
    replace(seller, background=Background(ratings)).save(tmp_path / "ruled")
    model = mfcore.load(tmp_path / "ruled")

    everyone = model.recommend_many()
    lists = [
        model.recommend(who, order=order)
        for who in ("C1001", "nobody", {"P103": 1})
        for order in ("picks", "rating")
    ]

    assert set(everyone["user"].value_counts()) == {*map(len, lists)} == {10}
    for each in (everyone, *lists, model.similar("P103"), model.items_to_rate()):
        assert set(each["item"]) <= allowed
    assert model.audience("POST").empty
    asked = seller.recommend("C1001", exclude=rules.never, only=rules.only or None)
    assert asked["item"].equals(lists[0]["item"])


def test_a_backtest_gives_no_credit_for_what_the_rules_forbid(shop, table):
    ruled = mfcore.backtest(replace(shop, allowed=Rules(("POST",)).allowed(shop.items)), 28, 1)
    before, after = (
        each.query("period == 1 and list == 'popular'")["hit_rate"].item()
        for each in (table, ruled)
    )

    assert after < before - 0.1


def test_a_row_for_each_user_holds_their_list_in_order(seller):
    picks = seller.recommend_many(["C1002", "C1001"], 3)

    wide = by_user(picks.drop(2), 3)

    assert list(wide)[:3] == ["user", "item_1", "title_1"]
    assert wide.iloc[1, 1::2].tolist() == picks["item"][3:].tolist()
    assert wide["item_3"].isna().tolist() == [True, False]


@pytest.mark.parametrize("only", [("P101",), ("gone",)])
def test_rules_that_leave_one_item_or_none_break_nothing(shop, only):
    few = shop.cut(shop.log.user_rows < 150)
    parts = mfcore.Split("date").apply(replace(few, allowed=Rules((), only).allowed(few.items)))
    model = mfcore.fit(parts.train)

    picks = model.recommend("C1001")

    assert set(picks["item"]) == set(model.items_to_rate()["item"]) == set(only) - {"gone"}
    assert len(picks) or "rules" in picks.attrs["note"]
    assert set(by_user(model.recommend_many(), 10)["item_1"]) == set(picks["item"])
    assert lists_headline(report_card(model, parts).lists)
    assert "too little" in backtest_headline(mfcore.backtest(parts.ratings, 28, 1), few.feedback)
    assert len(TasteMap.of(model.recommender).points) > len(user_groups(model.recommender))
