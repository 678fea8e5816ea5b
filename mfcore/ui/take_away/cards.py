"""What can be taken away, a card for each."""

from pathlib import Path

import streamlit as st

from mfcore.evaluation.run_facts import holds_nothing_out
from mfcore.export.snippet import needed_files, snippet
from mfcore.export.tables import SHEET_ROWS
from mfcore.jobs.context import Lane
from mfcore.jobs.exporting import export_bundle, export_pairs, export_picks, export_report
from mfcore.jobs.loading import Source
from mfcore.recommend.recommender import order_names
from mfcore.store.datasets import Dataset
from mfcore.store.runs import Run
from mfcore.ui import studio
from mfcore.ui.data import uploads
from mfcore.ui.picks import ORDER_OF_PICKS
from mfcore.ui.take_away.making import Export, offer
from mfcore.ui.text import plain

_FORMATS = {"csv": "CSV", "xlsx": "Excel"}
_LENGTHS = (5, 10, 20, 50, 100)  # each divides SHEET_ROWS
_UPLOAD = "uploaded pairs"


def show(run: Run) -> None:
    dataset = studio.store().datasets.get(run.dataset_id)
    with st.grid(2, min_column_width=340):
        with st.card("Report", icon=":material/description:"):
            _show_report(run)
        with st.card("Model bundle", icon=":material/package_2:"):
            _show_bundle(run)
        with st.card("Top picks for all users", icon=":material/format_list_numbered:"):
            _show_picks(dataset, run)
        with st.card("Predictions for your own list", icon=":material/table:"):
            _show_pairs(run)
    with st.card("The same run in Python", icon=":material/code:"):
        _show_snippet(dataset, run)


def _show_report(run: Run) -> None:
    st.write(
        "For stakeholders: the data, the verdict, the curves, example lists and the map, in one "
        "file that opens offline and prints well."
    )
    if holds_nothing_out(run.split):
        st.caption("A final model has no test score. For one, report the run that it came from.")
    st.space("stretch")
    offer(Export(run, "report", "html", export_report), is_primary=True)


def _show_bundle(run: Run) -> None:
    st.write(
        "For engineers: the Keras file, the id tables, the factors, and a short script that "
        "predicts without MF Studio."
    )
    st.space("stretch")
    # That lane's worker has TensorFlow loaded already.
    offer(Export(run, "bundle", "zip", export_bundle, lane=Lane.TRAINING))


def _show_picks(dataset: Dataset, run: Run) -> None:
    orders = order_names(dataset.kind)
    with st.container(horizontal=True):
        n = st.selectbox("Per user", _LENGTHS, index=1, width=90)
        order = st.selectbox(
            "Order",
            orders,
            format_func=orders.__getitem__,
            help=ORDER_OF_PICKS,
        )
        suffix = _pick_format("picks format")
    rows = min(n, dataset.item_count) * dataset.user_count
    text = f"About {rows:,} rows, for {dataset.user_count:,} users. Their own items are left out."
    if rows > SHEET_ROWS:
        text += (
            f" They will fill {-(-rows // SHEET_ROWS)} sheets. CSV is much quicker to make."
            if suffix == "xlsx"
            else " Excel can't open a CSV file this long: for Excel, choose that format."
        )
    st.caption(text)
    st.space("stretch")
    offer(Export(run, "top picks", suffix, export_picks, {"n": n, "order": order}))


def _show_pairs(run: Run) -> None:
    if studio.store().database.read_only:
        st.write("A list can't be uploaded while the store is read-only.")
    elif _UPLOAD in st.session_state:
        _show_predictions(run, st.session_state[_UPLOAD])
    else:
        st.write("Upload a file in which each row has a user's id and an item's id or title.")
        for source in uploads.take("Pairs", "pairs-upload", label_visibility="collapsed"):
            st.session_state[_UPLOAD] = source
            st.rerun()


def _show_predictions(run: Run, upload: Source) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        suffix = _pick_format("pairs format")
        st.space("stretch")
        st.button("Use another list", icon=":material/upload:", on_click=_drop_upload)
    st.markdown(f":material/draft: {plain(upload.name)}")
    export = Export(
        run, "predictions", suffix, export_pairs, {"upload": [upload.name, upload.path]}
    )
    if export.job() is None:
        export.start()
    st.space("stretch")
    offer(export)


def _drop_upload() -> None:
    if upload := st.session_state.pop(_UPLOAD, None):
        Path(upload.path).unlink(missing_ok=True)


def _pick_format(key: str) -> str:
    chosen = st.segmented_control(
        "Format", _FORMATS, default="csv", required=True, format_func=_FORMATS.__getitem__, key=key
    )
    return str(chosen)


def _show_snippet(dataset: Dataset, run: Run) -> None:
    text = "With MF Studio installed, these lines train this very model again."
    if files := needed_files(dataset):
        text += f" Run them in the folder that holds {', '.join(files)}."
    if dataset.origin.get("keywords", {}).get("beside"):
        text += " The titles, users or test files that came with it must be there too."
    st.caption(plain(text))
    st.code(snippet(dataset, run), language=None, wrap_lines=True)
