"""Loading the browser's code for charts and tables before the first page that needs it.

Streamlit fetches each on first use, which would add a quarter of a second to that page.
"""

import json
from functools import cache
from pathlib import Path

import streamlit as st

# The large ones come one at a time, with pauses in which the page can answer.
_BATCHES = (
    "PlotlyChart",
    "Checkbox DownloadButton Feedback FileUploader ImageList Metric Multiselect Progress Table",
    "DataFrame",
    "EChartsChart",
    "StreamlitSyntaxHighlighter",
)
_SCRIPT = """<script>window.preloading ??= (async () => {{
    const folder = document.querySelector("script[type=module][src]").src;
    for (const batch of {}) {{
        await new Promise((resolve) => setTimeout(resolve, 1200));
        await Promise.all(batch.map((file) => import(new URL(file, folder))));
    }}
}})()</script>"""


def front_end() -> None:
    st.sidebar.html(_script(), unsafe_allow_javascript=True)


@cache
def _script() -> str:
    folder = Path(st.__file__).with_name("static") / "static" / "js"
    batches = [
        [file.name for element in batch.split() for file in folder.glob(f"{element}.*.js")]
        for batch in _BATCHES
    ]
    return _SCRIPT.format(json.dumps(batches))
