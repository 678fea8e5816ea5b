"""What shops and surveys export. The files in `inputs` are generated."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mfcore
from mfcore.data.feedback import Feedback
from mfcore.reading.choices import Choices
from mfcore.reading.reader import Reader
from tests.reading.samples import as_workbook, lines, read, said, triples, with_values

INPUTS = Path(__file__).with_name("inputs")
GOODS = {
    "Olive oil",
    "Green tea",
    "Honey",
    "Oat biscuits",
    "Rye bread",
    "Sea salt",
    "Cocoa",
    "Plum jam",
}


def given(name, **keywords):
    return mfcore.read_ratings(INPUTS / name, **keywords)


def sizes(ratings):
    return len(ratings.events), len(ratings), ratings.user_count, ratings.item_count


@pytest.mark.parametrize(
    "name",
    [
        "orders-with-quarter",
        "orders-with-flag",
        "orders-with-discount",
        "shop-export",
        "members",
        "sales-lines",
    ],
)
def test_an_order_export_gives_purchases_and_no_unrelated_number_is_a_rating(name):
    ratings = given(f"{name}.csv")
    assert (ratings.feedback, sizes(ratings)) == (Feedback.COUNTS, (98, 62, 11, 8))


def test_names_come_from_the_same_file():
    assert set(given("shop-export.csv").titles) == GOODS
    ratings = read("user,sku,description / a,1,Mug / b,1,damaged / c,1,Mug / c,2, / a,2,Pot")
    assert ratings.titles.tolist() == ["Mug", "Pot"]


@pytest.mark.parametrize("name", ["weight", "points", "rate"])
def test_a_vague_name_in_an_order_export_is_no_rating(name):
    ratings = read(f"order id,customer,product,{name} / 1,a,x,2 / 1,a,y,5 / 2,b,x,2")
    assert ratings.values.tolist() == [1, 1, 1]


def test_a_number_of_unknown_meaning_is_asked_about():
    text = "customer,product,shelf / a,x,2 / a,y,5 / b,x,2"
    with pytest.raises(
        mfcore.UserError, match=r"“shelf” holds ratings.*confirmed=True.*rating_column"
    ):
        read(text)
    assert read(text, rating_column=False).feedback is Feedback.COUNTS
    assert read(text, rating_column="shelf").values.tolist() == [2, 5, 2]


def test_a_return_cancels_its_purchase():
    ratings = given("returns.csv")
    assert len(ratings) == 62
    assert set(ratings.titles[ratings.item_rows]) == GOODS


def test_a_return_cancels_only_what_was_bought_before_it():
    rows = "a,x,-4,2024-01-01 / a,x,2,2024-01-02 / a,y,3,2024-01-01 / a,y,-1,2024-01-03"
    assert triples(read(f"user,item,qty,date / {rows}")) == [("a", "y", 2), ("a", "x", 2)][::-1]


@pytest.mark.parametrize("minus_two", ["(2)", "2-"])
def test_a_return_as_accountants_write_it(minus_two):
    assert triples(read(f"user,item,qty / a,x,3 / a,x,{minus_two}")) == [("a", "x", 1)]


def test_a_title_or_an_empty_row_changes_no_basket():
    text = (INPUTS / "baskets.csv").read_text().replace("\n", "\n\n", 2)
    assert read(f"Weekly baskets / {text}").frame.equals(given("baskets.csv").frame)


def test_kinds_of_event_are_weighed_and_can_be_left_out():
    ratings, events = given("events.csv"), pd.read_csv(INPUTS / "events.csv")
    weights = ratings.events.groupby(events["event"])["rating"].max()
    assert weights["view"] < weights["add_to_cart"] < weights["purchase"]
    bought = given("events.csv", event_weights={"view": 0, "add_to_cart": 0})
    assert len(bought.events) == (events["event"] == "purchase").sum()
    with pytest.raises(mfcore.UserError, match="event_weights"):
        read("user,item,event / a,x,poke / a,y,buy")


def test_a_basket_a_line_and_a_user_and_their_items_a_line():
    assert sizes(given("baskets.csv")) == (98, 98, 36, 8)
    baskets = (INPUTS / "baskets.csv").read_text().splitlines()
    lists = read(" / ".join(f"C{number},{basket}" for number, basket in enumerate(baskets)))
    assert (sizes(lists), lists.users.ids[0]) == ((98, 98, 36, 8), "C0")


def test_ordered_words_and_another_order():
    ratings = given("survey-words.csv")
    assert (ratings.user_count, set(ratings.items.ids), ratings.scale) == (14, GOODS, (1, 5))
    assert triples(ratings)[:2] == [("R01", "Green tea", 3), ("R01", "Oat biscuits", 2)]
    backwards = ["Love it", "Like it", "Neutral", "Dislike it", "Hate it"]
    assert (
        given("survey-words.csv", value_order=backwards).values.tolist()
        == (6 - ratings.values).tolist()
    )


def test_words_of_unknown_order_are_asked_about():
    text = "user,item,rating / a,x,gold / a,y,tin / b,x,tin"
    with pytest.raises(mfcore.UserError, match="value_order"):
        read(text)
    assert read(text, value_order=["tin", "gold"]).values.tolist() == [2, 1, 1]


def test_labelled_ends_of_a_scale():
    ratings = given("survey-labelled.csv")
    assert (len(ratings), ratings.scale) == (70, (1, 5))


def test_a_grid_with_facts_about_its_people_asks_and_guesses_right():
    with pytest.raises(mfcore.UserError, match=r"Household size.*item_columns"):
        given("survey-age.csv")
    drinks = ["Beer", "Wine", "Cider", "Juice", "Tea"]
    assert given("survey-age.csv", confirmed=True).items.ids.tolist() == drinks
    assert given("survey-age.csv", item_columns=drinks[:2]).items.ids.tolist() == drinks[:2]


def test_json_lines_a_list_and_orders_with_their_lines():
    ratings = given("reviews.jsonl")
    assert (sizes(ratings), ratings.is_dated) == ((56, 56, 14, 8), True)
    records = [json.loads(line) for line in (INPUTS / "reviews.jsonl").read_text().splitlines()]
    for whole in (records, {"reviews": records}):
        content = io.BytesIO(json.dumps(whole, indent=1).encode())
        assert mfcore.read_ratings(content).frame.equals(ratings.frame)
    bought = [{"sku": "007", "quantity": 2}, {"sku": "7", "quantity": 1}]
    order = {"customer": {"id": 76561198000000001}, "line_items": bought}
    found = mfcore.read_ratings(io.BytesIO(json.dumps([order]).encode()))
    assert triples(found) == [("76561198000000001", "007", 2), ("76561198000000001", "7", 1)]


def test_ids_that_a_spreadsheet_rounded_are_refused():
    sheet = as_workbook({"a": [["user", "item", "rating"], [7.65612e16, "x", 5]]})
    for source in (INPUTS / "rounded-ids.csv", io.BytesIO(sheet)):
        with pytest.raises(mfcore.UserError, match=r"rounded the user ids.*as Text"):
            mfcore.read_ratings(source)


def test_one_accent_among_many_digits():
    assert "José" in given("few-accents.csv").users.ids


@pytest.mark.parametrize("slips", [[11], [55, 6]])
def test_slips_just_beyond_the_scale_are_left_out_and_listed(slips):
    reader = Reader(lines(with_values([1, 2, 3, 4, 5] * 300 + slips)), Choices())
    assert (reader.read().scale, len(reader.report.skipped)) == ((1, 5), len(slips))


@pytest.mark.parametrize("nobody", ["NULL", "\\N", "nan"])
def test_many_rows_without_a_user_are_asked_about_and_left_out(nobody):
    text = " / ".join(f"{nobody if n % 5 == 0 else n % 7},i{n},3½" for n in range(50))
    with pytest.raises(mfcore.UserError, match=r"10 rows \(20%\) would be left out"):
        read(text)
    assert read(text, confirmed=True).values.tolist() == [3.5] * 40


def test_merged_rows_are_not_counted_as_left_out():
    reader = Reader(lines("a,x,5 / a,x,2 / b,x,3"), Choices())
    assert (len(reader.read()), reader.report.skipped_count) == (2, 0)


@pytest.mark.parametrize(
    "text",
    [",item,rating / a,x,5 / a,y,3 / b,x,1", ",user,item,rating / 4,a,x,5 / 9,a,y,3 / 2,b,x,1"],
)
def test_a_header_with_an_empty_first_cell(text):
    assert triples(read(text)) == [("a", "x", 5), ("a", "y", 3), ("b", "x", 1)]


def test_a_split_by_date_cuts_events_and_then_merges():
    rows = (
        "a,x,1,2024-01-01 / a,x,1,2024-01-02 / b,y,1,2024-01-03 / a,x,5,2024-03-01 / "
        "b,y,-1,2024-03-02"
    )
    parts = mfcore.Split("date", validation=0, test=0.4).apply(read(f"user,item,qty,date / {rows}"))
    assert triples(parts.train) == [("a", "x", 2), ("b", "y", 1)]
    assert triples(parts.test) == [("a", "x", 5)]


@pytest.mark.parametrize("by", ["random", "latest", "date"])
def test_no_split_parts_a_basket_or_loses_an_event(by):
    ratings = given("orders-with-quarter.csv")
    parts = mfcore.Split(by, 0.2, 0.2).apply(ratings)
    frames = [each.events for each in (parts.train, parts.validation, parts.test)]
    whole = ["user", "item" if by == "random" else "time"]
    assert sum(map(len, frames)) == 98
    assert (
        sum(each.groupby(whole).ngroups for each in frames) == ratings.events.groupby(whole).ngroups
    )


def test_numbered_baskets_and_rows_in_order_stand_in_for_dates():
    ratings = read("customer,basket,product / a,10,z / a,9,y / a,1,x")
    assert ratings.frame.sort_values("time")["item"].tolist() == ["x", "y", "z"]
    assert not ratings.is_dated
    assert "in the order of time" in said(read("1 5 / 1 2 / 2 2 / 2 7"))
    assert read("1 2 / 1 5 / 2 2 / 2 7").times is None


@pytest.mark.parametrize(
    ("name", "events", "users", "items"),
    [
        ("online-retail/orders.csv.gz", 541_909 - 135_080, 4_372, 3_684),
        ("tafeng/baskets.csv.gz", 571_933, 13_858, 11_997),
        ("beauty/sequences.txt.gz", 353_962, 40_226, 54_542),
        ("gowalla/train.txt.gz", 810_128, 29_858, 40_981),
    ],
)
def test_real_purchases(real_data, name, events, users, items):
    ratings = mfcore.read_ratings(real_data / name, confirmed=True)
    assert (len(ratings.events), len(ratings.users), len(ratings.items)) == (events, users, items)
    assert np.all(ratings.values > 0)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("reviews.jsonl", lambda text: f"# Exported on Monday\n{text}"),
        ("reviews.jsonl", lambda text: f"```json\n{text}```\n"),
        ("survey-words.csv", lambda text: text.replace("Love it", "love it!", 2)),
    ],
)
def test_a_remark_around_json_or_after_an_answer_changes_nothing(name, change, tmp_path):
    text = (INPUTS / name).read_text("utf-8")
    assert change(text) != text
    (tmp_path / name).write_text(change(text), "utf-8")

    clean, changed = (
        mfcore.read_ratings(each / name, confirmed=True) for each in (INPUTS, tmp_path)
    )

    assert changed.frame.equals(clean.frame)
