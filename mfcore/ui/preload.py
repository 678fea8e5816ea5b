"""Loading the browser's code for charts and tables before the first page that needs it.

Streamlit fetches each on first use, which would add a quarter of a second to that page.
"""

import json
from functools import cache
from pathlib import Path

import streamlit as st

_ELEMENTS = ("PlotlyChart", "DataFrame", "EChartsChart")
# One at a time, with pauses in which the page can answer.
_SCRIPT = """<script>window.preloading ??= (async () => {{
    for (const file of {}) {{
        await new Promise((resolve) => setTimeout(resolve, 1500));
        await import(new URL(file, document.querySelector("script[type=module][src]").src));
    }}
}})()</script>"""


def front_end() -> None:
    st.html(_script(), unsafe_allow_javascript=True)


@cache
def _script() -> str:
    folder = Path(st.__file__).with_name("static") / "static" / "js"
    files = [file.name for element in _ELEMENTS for file in folder.glob(f"{element}.*.js")]
    return _SCRIPT.format(json.dumps(files))
