import io

import numpy as np
import pandas as pd
import pytest

import mfcore
from mfcore.data.demo_shop import generate_shop
from mfcore.reading.item_list import read_item_list


@pytest.fixture(scope="module")
def orders():
    """Some lines are there twice, as when a thing is rung up twice."""
    events = generate_shop().events[:3000].set_axis(["Customer", "SKU", "Quantity", "Date"], axis=1)
    events = pd.concat([events, events[::50]]).sort_values("Date", kind="stable", ignore_index=True)
    return events.assign(Description="Good " + events["SKU"])


def saved(table, **options):
    return io.BytesIO(table.to_csv(index=False, **options).encode())


def rows(ratings):
    return sorted(ratings.events.astype(str).agg(" ".join, axis=1))


@pytest.mark.parametrize("seed", range(6))
def test_overlapping_exports_give_what_one_whole_export_does(orders, seed):
    random, days = np.random.default_rng(seed), orders["Date"].dt.dayofyear
    start, end = np.sort(random.integers(10, days.max(), 2))
    newer = orders[days >= start][random.permutation(orders.columns)].rename(columns=str.upper)

    joined = mfcore.read_ratings(saved(orders[days <= end]), newer=saved(newer, sep=";"))

    whole = mfcore.read_ratings(saved(orders))
    assert rows(joined) == rows(whole)
    assert (len(joined), joined.scale) == (len(whole), whole.scale)
    assert joined.titles.equals("Good " + joined.items.ids)
    assert f"{days.between(start, end).sum():,} row" in " ".join(joined.notes)


def test_a_newer_rating_replaces_the_earlier_one():
    old = pd.DataFrame({"user": [*"aabb"], "item": [*"xyxy"], "rating": [1, 2, 3, 4]})

    joined = mfcore.read_ratings(old, newer=old[:2].assign(rating=[5, 2]))

    assert sorted(joined.frame["rating"]) == [2, 3, 4, 5]


def test_equal_purchases_without_dates_are_asked_about(orders):
    old, new = (each[["Customer", "SKU", "Quantity"]] for each in (orders[:2000], orders[2000:]))

    with pytest.raises(mfcore.UserError, match="overlaps=False"):
        mfcore.read_ratings(old, newer=new)
    assert len(mfcore.read_ratings(old, newer=new, overlaps=False).events) == len(orders)


def test_a_missing_column_or_another_shop_s_file_is_named(orders):
    with pytest.raises(mfcore.UserError, match="no column “Date”"):
        mfcore.read_ratings(saved(orders), newer=saved(orders.drop(columns="Date")))
    with pytest.raises(mfcore.UserError, match="shares no items"):
        mfcore.read_ratings(saved(orders), newer=saved(orders.assign(SKU="X" + orders["SKU"])))


@pytest.mark.parametrize(
    "text",
    [
        "P101\nP999\nPOST\n",
        "sku\r\nP101\r\n\r\nP999\r\nPOST",
        "P101, P999, POST",
        "Mild beans\nP999\npostage\n",
        "Stock on Monday\n\nIn stock;SKU\n3;P101\n4;P999\n5;POST\n12;Total\n",
    ],
)
def test_a_list_of_items_is_read_however_it_was_saved(text):
    assert read_item_list(io.BytesIO(text.encode()), generate_shop()) == ["P101", "P999", "POST"]


def test_a_list_in_a_workbook_is_read_and_one_of_strangers_is_refused(tmp_path):
    known = mfcore.read_ratings(pd.DataFrame({"user": [1, 1, 2], "item": [1, 2, 3]}))
    pd.DataFrame({"stock": [1, 2, 3], "product": [3, 7, 2]}).to_excel(
        tmp_path / "s.xlsx", index=False
    )

    assert read_item_list(tmp_path / "s.xlsx", known) == ["3", "7", "2"]
    with pytest.raises(mfcore.UserError, match="Nothing in this file"):
        read_item_list(io.BytesIO(b"a\nb\n"), known)
