"""From a shop's export to a served list."""

import re

import pandas as pd
import requests
from playwright.sync_api import expect

from mfcore.data.demo_shop import generate_shop
from tests.browser.driver import button, choose, go_to, open_tab, settle, visit
from tests.browser.uploading import drop
from tests.service.serving import serving


def order_export():
    shop = generate_shop()
    orders = shop.events.set_axis(["Customer", "SKU", "Quantity", "Date"], axis=1)
    names = shop.titles[shop.log.item_rows]
    return orders.assign(Description=names.where(names != "Mild beans", "=1+1"))


def confirm(page, path):
    drop(page, path)
    button(page, "Yes, load it").click()
    expect(page.get_by_role("heading", name=path.name, exact=True)).to_be_visible()
    settle(page)


def exported(page, what):
    button(page, f"Make the {what}").click()
    with page.expect_download() as started:
        page.get_by_role("link", name=f"Download the {what}").click()
    return started.value.path()


def test_from_an_order_export_through_a_rule_and_a_backtest_to_a_served_list(
    page, server, tmp_path
):
    order_export().to_csv(tmp_path / "orders.csv", index=False)
    stock = [f"P{number}" for number in range(101, 161)]
    (tmp_path / "stock.txt").write_text("\n".join(["SKU", *stock, "POST", "GONE"]))
    visit(page, f"{server.url}/data")
    confirm(page, tmp_path / "orders.csv")
    open_tab(page, "Rules")
    page.get_by_label("Search titles").first.fill("postage")
    button(page, "Postage").click()
    expect(page.get_by_text("200 of the 201 items may be recommended")).to_be_visible()
    settle(page)
    drop(page, tmp_path / "stock.txt", box="only")
    expect(page.get_by_text("60 of the 201 items may be recommended")).to_be_visible()
    expect(page.get_by_text("without effect (1): GONE")).to_be_visible()

    go_to(page, "Train")
    button(page, "Train").click()
    expect(page.get_by_text("its ten best matches")).to_be_visible()
    go_to(page, "Evaluate")
    expect(
        page.get_by_text(re.compile("In the last four weeks, .* bought something"))
    ).to_be_visible()
    go_to(page, "Explore")
    open_tab(page, "Audience")
    expect(page.get_by_role("heading", name="New prospects (100)")).to_be_visible()
    with page.expect_download() as audience:
        button(page, "Download as CSV").last.click()
    assert len(pd.read_csv(audience.value.path())) == 100

    go_to(page, "Predictions")
    button(page, "Retrain on everything").click()
    expect(page.get_by_text("Final model from Run 1 on")).to_be_visible()
    choose(page, "User", "C1007")
    expect(page.get_by_text("User C1007 chose")).to_be_visible()
    expect(page.locator(".st-key-picks strong")).to_have_count(10)
    settle(page)
    shown = page.locator(".st-key-picks strong").all_inner_texts()
    go_to(page, "Take it away")
    page.get_by_text("One row a user").click()
    expect(page.get_by_text("About 1,499 rows")).to_be_visible()
    page.get_by_role("radio", name="Excel").click()
    settle(page)
    mail = pd.read_excel(exported(page, "top picks"), engine="openpyxl", index_col="user")
    with serving(exported(page, "model")) as (url, _):
        served = requests.get(f"{url}/recommend?user=C1007").json()["items"]

    assert (
        [each["title"] for each in served]
        == shown
        == mail.filter(like="title").loc["C1007"].tolist()
    )
    assert set(mail.filter(like="item").stack()) <= set(stock)
    assert "=1+1" in set(mail["title_1"])


def test_newer_data_keeps_the_rules_and_the_earlier_run_and_says_what_changed(
    page, server, store, tmp_path
):
    orders = order_export()
    orders[orders["Date"] < "2025-12-10"].to_csv(tmp_path / "orders.csv", index=False)
    orders[orders["Date"] > "2025-12-01"].to_csv(tmp_path / "december.csv", index=False)
    visit(page, f"{server.url}/data")
    confirm(page, tmp_path / "orders.csv")
    (earlier,) = (each for each in store.datasets.all() if each.name == "orders.csv")
    store.datasets.change_rule(earlier.id, "never", ["POST"], set())
    visit(page, f"{server.url}/?data={earlier.id}&k=8")
    button(page, "Train").click()
    expect(page.get_by_text("its ten best matches")).to_be_visible()

    go_to(page, "Data")
    open_tab(page, "Add newer data")
    drop(page, tmp_path / "orders.csv", box="newer")
    expect(page.get_by_text("It holds nothing that the data set lacks")).to_be_visible()
    drop(page, tmp_path / "december.csv", box="newer")
    button(page, "Retrain as Run 1").click()

    expect(
        page.get_by_text(re.compile(f"rows to {len(orders):,}, .* top picks are new"))
    ).to_be_visible()
    new, old = store.runs.all()
    assert (new.config, new.split, old.dataset_id, old.config.k) == (
        old.config,
        old.split,
        earlier.id,
        8,
    )
    assert store.datasets.rules(store.datasets.get(new.dataset_id)).never == ("POST",)
