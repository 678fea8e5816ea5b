"""A backtest in plain words."""

import pandas as pd

from mfcore.data.feedback import Feedback
from mfcore.present.verdict import (
    CONTENDERS,
    SIMPLE_LISTS,
    in_ten_or_hundred,
    strongest_simple,
    too_little,
)
from mfcore.text import counted

SIGNALS = {
    "tastes": "Tastes: who chooses what",
    "links": "Items that go together",
    "follows": "What follows what",
    "popular": "Popularity, recent and lasting",
    "repeats": "Their own repeats",
    "run": "This run's prediction",
}
BACKTEST_METHOD = (
    "For each period, lists of ten were learned from all that came before it and from nothing "
    "after. A standard model stood in for the run, so all runs on this data share the result."
)
_SHOP_LISTS = {"popular": "bestsellers", "recent": "recent bestsellers", "again": "buy-it-again"}


def backtest_headline(table: pd.DataFrame, feedback: Feedback) -> str:
    """Of the latest period."""
    if table.empty:
        return (
            "There is too little to judge: nobody came back and liked something in the last "
            "periods."
        )
    latest = table[table["period"] == table["period"].min()].rename(columns={"list": "name"})
    picks, rival = latest.iloc[0], strongest_simple(latest)
    if why := too_little(picks):
        return f"There is too little to judge: {period_words(picks)}, {why}."
    who, did, names = (
        ("customers", "bought", _SHOP_LISTS)
        if picks["repeats"]
        else ("users", "liked" if feedback.is_explicit else "chose", SIMPLE_LISTS)
    )
    rivals = latest[latest["name"].isin(["popular", rival["name"]])]
    own, *others = in_ten_or_hundred(picks["hit_rate"], *rivals["hit_rate"])
    beside = (
        f"with {names[name]}, {share}" for name, share in zip(rivals["name"], others, strict=True)
    )
    when = period_words(picks)
    text = (
        f"{when[0].upper()}{when[1:]}, {own} returning {who} {did} something from their list; "
        f"{'; '.join(beside)}."
    )
    if rival["lead_high"] < 0:
        return f"{text} Counting every place on the list, the best simple one wins."
    return text + " The gap to the best simple list could be chance." * bool(rival["lead_low"] <= 0)


def period_words(row: pd.Series) -> str:
    if pd.isna(row["start"]):
        return (
            "in their last basket"
            if row["period"] == 1
            else f"{counted(row['period'] - 1, 'basket')} earlier"
        )
    days = (row["end"] - row["start"]) / pd.Timedelta(days=1)
    if row["period"] > 1:
        return f"from {row['start']:%d %b %Y} to {row['end']:%d %b %Y}"
    length = (
        "four weeks"
        if days == 28
        else counted(round(days), "day")
        if days >= 2
        else counted(round(24 * days), "hour")
    )
    return f"in the last {length}"


def list_names(table: pd.DataFrame) -> dict[str, str]:
    shop = {name: words.capitalize() for name, words in _SHOP_LISTS.items()}
    return CONTENDERS | (shop if table["repeats"].any() else {})


def audience_words(table: pd.DataFrame) -> str:
    """Over all periods. Empty where they can't be judged."""
    if table.empty or table["users"].max() < 100 or table["prospects"].isna().all():
        return ""
    shares = table.groupby("list")[["audience", "prospects"]].mean()
    text = (
        "In the backtest, an item's 100 likeliest prospects included "
        f"{shares['prospects']['picks']:.0%} of those who then chose it for the first time; the "
        "100 "
        f"most active users included {shares['prospects']['popular']:.0%}."
    )
    if "again" in shares.index and shares["audience"].notna()["again"]:
        text += (
            f" Among everyone, the 100 likeliest included {shares['audience']['picks']:.0%} of "
            "those "
            f"who chose it; the 100 who had chosen it most, {shares['audience']['again']:.0%}."
        )
    return text
