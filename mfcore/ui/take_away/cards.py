"""What can be taken away, a card for each."""

from pathlib import Path
from typing import Any

import streamlit as st

from mfcore.present.export.snippet import needed_files, snippet
from mfcore.present.export.tables import SHEET_ROWS
from mfcore.ui.actions import action
from mfcore.ui.data import uploads
from mfcore.ui.picks import ORDER_OF_PICKS, offer_final
from mfcore.ui.selection import current_dataset
from mfcore.ui.session import session
from mfcore.ui.studio import workspace
from mfcore.ui.take_away.downloads import offer, saved_name
from mfcore.ui.text import plain
from mfcore.workspace import Dataset, Export, Run, Source

_FORMATS = {"csv": "CSV", "xlsx": "Excel"}
_LENGTHS = (5, 10, 20, 50, 100)  # each divides SHEET_ROWS


def show(run: Run) -> None:
    dataset = workspace().datasets.get(run.dataset_id)
    offer_final(run)
    with st.grid(2, min_column_width=340):
        with st.card("Report", icon=":material/description:"):
            _show_report(dataset, run)
        with st.card("Top picks for all users", icon=":material/format_list_numbered:"):
            _show_picks(dataset, run)
        with st.card("The saved model", icon=":material/dns:"):
            _show_model(dataset, run)
        with st.card("Keras bundle", icon=":material/package_2:"):
            _show_bundle(dataset, run)
        with st.card("Predictions for your own list", icon=":material/table:"):
            _show_pairs(run)
        with st.card("The same run in Python", icon=":material/code:"):
            _show_snippet(dataset, run)


def _show_report(dataset: Dataset, run: Run) -> None:
    st.write(
        f"For stakeholders: {'the backtest, ' * dataset.has_times}the verdict, example lists "
        "and the map, in one "
        "file that opens offline and prints well."
    )
    if run.split.holds_nothing_out:
        st.caption("A final model has no test score. For one, report the run that it came from.")
    offer(Export(dataset, run, "report", "html"), is_primary=True)


def _show_model(dataset: Dataset, run: Run) -> None:
    export = Export(dataset, run, "model", "mfmodel")
    st.write(
        "For a website: one file that gives these same lists, with the rules. It holds who "
        f"{dataset.feedback.words.did} what, so guard it as you would the data. To serve it as "
        "JSON:"
    )
    st.code(f"mf-studio serve {saved_name(export)}", language=None, wrap_lines=True)
    offer(export)


def _show_bundle(dataset: Dataset, run: Run) -> None:
    st.write(
        "For engineers: the Keras file, the id tables, the factors, and a short script that "
        "predicts without MF Studio."
    )
    offer(Export(dataset, run, "bundle", "zip"))


def _show_picks(dataset: Dataset, run: Run) -> None:
    orders = {"picks": "Top picks", "rating": dataset.feedback.words.best_first}
    with st.container(horizontal=True):
        options: dict[str, Any] = {
            "n": st.selectbox("Per user", _LENGTHS, index=1, width=80),
            "order": st.selectbox(
                "Order", orders, format_func=orders.__getitem__, help=ORDER_OF_PICKS
            ),
        }
        suffix = _pick_format("picks format")
    with st.container(horizontal=True, vertical_alignment="center"):
        options["wide"] = st.toggle(
            "One row a user", help="For a mail tool: each pick's id and name stand in columns."
        )
        if not dataset.feedback.is_explicit and st.toggle(
            "New items only",
            help="Otherwise lists repeat what people had, if the data shows that people do.",
        ):
            options["repeats"] = False
    rows = dataset.user_count * (1 if options["wide"] else min(options["n"], dataset.item_count))
    text = f"About {rows:,} rows, for {dataset.user_count:,} users."
    if rows > SHEET_ROWS:
        text += (
            f" They will fill {-(-rows // SHEET_ROWS)} sheets. CSV is much quicker to make."
            if suffix == "xlsx"
            else " Excel can't open a CSV file this long: for Excel, choose that format."
        )
    st.caption(text)
    offer(Export(dataset, run, "top picks", suffix, options))


def _show_pairs(run: Run) -> None:
    chosen = session().chosen
    if workspace().is_read_only:
        st.write("A list can't be uploaded while the store is read-only.")
    elif chosen.pairs:
        _show_predictions(run, chosen.pairs)
    else:
        st.write("Upload a file in which each row has a user's id and an item's id or title.")
        for source in uploads.take("Pairs", "pairs-upload", label_visibility="collapsed"):
            chosen.pairs = source
            st.rerun()


def _show_predictions(run: Run, upload: Source) -> None:
    def drop() -> None:
        session().chosen.pairs = None
        Path(upload.path).unlink(missing_ok=True)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        suffix = _pick_format("pairs format")
        st.space("stretch")
        st.button("Use another list", icon=":material/upload:", on_click=action(drop))
    st.markdown(f":material/draft: {plain(upload.name)}")
    export = Export(current_dataset(), run, "predictions", suffix, {"upload": upload})
    if workspace().export_job(export) is None:
        workspace().start_export(export)
    offer(export)


def _pick_format(key: str) -> str:
    chosen = st.segmented_control(
        "Format", _FORMATS, default="csv", required=True, format_func=_FORMATS.__getitem__, key=key
    )
    return str(chosen)


def _show_snippet(dataset: Dataset, run: Run) -> None:
    text = "With MF Studio installed, these lines train this very model again."
    if files := needed_files(dataset):
        text += f" Run them in the folder that holds {', '.join(files)}."
    if dataset.origin.keywords.get("beside"):
        text += " The titles, users or test files that came with it must be there too."
    st.caption(plain(text))
    st.code(snippet(dataset, run), language=None, wrap_lines=True)
