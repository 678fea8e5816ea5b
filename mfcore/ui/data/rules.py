"""The Data page's Rules tab: what is never recommended, and what alone is."""

from pathlib import Path

import pandas as pd
import streamlit as st

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.present.export.tables import csv_bytes
from mfcore.reading.item_list import read_item_list
from mfcore.text import counted, shortened
from mfcore.ui.actions import action
from mfcore.ui.data import loading, uploads
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.ui.widgets import NOT_FOUND, download_csv, item_labels, search_box
from mfcore.workspace import Dataset

_RULES = {
    "never": ("Never recommend", "Such as postage, fees and discontinued goods."),
    "only": ("Only recommend", "Such as what is in stock. While this is empty, any item may be."),
}
_FOUND, _SHOWN = 6, 30


def show(dataset: Dataset) -> None:
    ratings, rules = workspace().ratings(dataset.id), workspace().datasets.rules(dataset)
    count = dataset.item_count
    if ratings.allowed is not None:
        count = int(ratings.allowed[pd.unique(ratings.log.item_rows)].sum())
    st.markdown(
        f"**{count:,} of the {counted(dataset.item_count, 'item')} may be "
        "recommended.** Rules hold in every list, export, saved model and backtest of this data."
    )
    for column, (rule, (label, use)) in zip(st.columns(2), _RULES.items(), strict=True):
        with column.card(label, caption=use):
            ids = pd.Index(getattr(rules, rule), dtype="str")
            _show_rule(dataset, ratings, rule, ids)
            if loading.can_load():
                _offer_more(dataset, ratings, rule, ids)


def _change(dataset: Dataset, rule: str, add: list[str], drop: pd.Index) -> None:
    workspace().datasets.change_rule(dataset.id, rule, add, set(drop))


def _show_rule(dataset: Dataset, ratings: Ratings, rule: str, ids: pd.Index) -> None:
    rows = ratings.items.rows(ids)
    if len(unknown := ids[rows < 0]):
        names = ", ".join(map(shortened, unknown[:8])) + " and more" * (len(unknown) > 8)
        st.warning(plain(f"Not in this data, so without effect ({len(unknown):,}): {names}."))
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center"):
        for row, label in item_labels(ratings, rows[rows >= 0][-_SHOWN:]).items():
            drop = action(_change, dataset, rule, [], ratings.items.ids[[row]])
            st.button(
                plain(shortened(label)),
                f"{rule} has {row}",
                "Take it off this list",
                drop,
                icon=":material/close:",
                size="small",
                disabled=not loading.can_load(),
            )
        if (more := int((rows >= 0).sum()) - _SHOWN) > 0:
            st.caption(f"and {more:,} more", width="content")
        if len(ids) and loading.can_load():
            st.button(
                "Clear",
                f"clear {rule}",
                on_click=action(_change, dataset, rule, [], ids),
                type="tertiary",
            )
            table = pd.DataFrame({"item": ids, "in_this_data": rows >= 0})
            download_csv(
                csv_bytes(table), f"{rule}-recommend.csv", key=f"save {rule}", type="tertiary"
            )


def _offer_more(dataset: Dataset, ratings: Ratings, rule: str, ids: pd.Index) -> None:
    if query := search_box(key=f"{rule} search"):
        found = workspace().catalogue(dataset.id).search(query, any_item=True)
        if not len(found):
            st.caption(NOT_FOUND)
        with st.container(horizontal=True, gap="xsmall"):
            for row, label in item_labels(
                ratings, found[~ratings.items.ids[found].isin(ids)][:_FOUND]
            ).items():
                add = action(_change, dataset, rule, [ratings.items.ids[row]], ids[:0])
                st.button(
                    plain(shortened(label)),
                    f"{rule} gets {row}",
                    on_click=add,
                    icon=":material/add:",
                    size="small",
                )
    label = (
        "Or add a list of ids or titles"
        if rule == "never"
        else "Or replace it by a list of ids or titles"
    )
    for source in uploads.take(label, f"{rule}-upload"):
        try:
            _change(
                dataset,
                rule,
                read_item_list(source.file, ratings),
                ids if rule == "only" else ids[:0],
            )
        except UserError as error:
            st.error(plain(f"{source.name} was not used. {error}"))
        else:
            st.rerun()
        finally:
            Path(source.path).unlink(missing_ok=True)
