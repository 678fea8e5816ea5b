"""What surrounds every page: the navigation, the sidebar and the address."""

import streamlit as st

from mfcore.ui import preload
from mfcore.ui.access import can_edit
from mfcore.ui.actions import show_notices
from mfcore.ui.selection import current_run, sidebar_pickers
from mfcore.ui.session import session
from mfcore.ui.studio import workspace
from mfcore.ui.text import plain
from mfcore.workspace import WARMS_UP

_MARK = (
    '<rect y="5" width="4" height="11" rx="1" fill="#2f80d0"/>'
    '<rect x="5" width="11" height="4" rx="1" fill="#e07b00"/>'
    '<rect x="5" y="5" width="11" height="11" rx="1" fill="#9aa3af"/>'
)
_NAME = (
    '<text x="22" y="13" font-family="system-ui, sans-serif" font-size="14" font-weight="700" '
    'textLength="68" fill="#2f80d0">MF Studio</text>'
)
_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} 16" width="{0}" height="16">{1}</svg>'
)
_ICON, _LOGO = _SVG.format(16, _MARK), _SVG.format(92, _MARK + _NAME)
# What no setting does: trim the band above the title, as 720 pixels of height are few; darken the
# text on the dark theme's light primary colour; set cards close; show that a name is cut or a
# section folded.
_STYLE = """<style>
.block-container { padding: 2.6rem clamp(1rem, 3vw, 3rem) 3rem }
.stApp :is([data-testid^="stBaseButton-primary"]:enabled, [data-testid="stBaseLinkButton-primary"],
    .stMultiSelect [data-tag]) { color: light-dark(#fff, #0e1117) }
.st-key-picks [data-testid="stMarkdownContainer"] p { line-height: 1.35 }
.stSidebar input { text-overflow: ellipsis }
[data-testid="stNavSectionHeader"]:only-child > * { visibility: visible !important }
</style>"""
# Streamlit makes each change of the address a step for Back, and has no setting for that.
_ONE_STEP_A_PAGE = """<script>history.pushState = (state, title, url) => {
    const stays = new URL(url, location).pathname === location.pathname;
    History.prototype[stays ? "replaceState" : "pushState"].call(history, state, title, url);
}</script>"""
# By a page's title: the next page, and the link's words.
_NEXT = {
    "Data": ("train", "train a model on this data"),
    "Train": ("predictions", "see each user's predictions"),
    "Tune": ("runs", "compare your runs"),
    "Runs": ("predictions", "see the chosen run's predictions"),
    "Predictions": ("try_it", "get a list of your own"),
    "Try it yourself": ("explore", "explore the map and find an item's audience"),
    "Explore": ("evaluate", "see how good the lists are"),
    "Evaluate": ("take_away", "take away a report, lists or the model"),
    "Take it away": ("data", "set rules or add newer data"),
    "How it works": ("train", "train a real one"),
}


def run(sections: dict[str, list[st.Page]]) -> None:
    # Before the navigation, which would otherwise fetch the page's icon from Google for the tab.
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=240)
    page = st.navigation(sections, expanded=True)
    st.set_page_config(page_title=f"{page.title} · MF Studio")
    st.logo(_LOGO, icon_image=_ICON)
    st.html(_STYLE)
    st.sidebar.html(_ONE_STEP_A_PAGE, unsafe_allow_javascript=True)
    if trouble := workspace().trouble():
        st.warning(plain(trouble))
    sidebar_pickers()
    if session().views:  # or the browser hasn't run that script yet
        session().write_address()
    session().views += 1
    if WARMS_UP:
        preload.front_end()
    show_notices()
    page.run()
    _show_next_step(page.title)
    if WARMS_UP and (current := current_run()):
        workspace().open_ahead(current)


def _show_next_step(title: str) -> None:
    name, words = _NEXT[title]
    if name == "take_away" and not can_edit():
        name, words = "how_it_works", "see how it works"
    st.page_link(
        f"pages/{name}.py",
        label=f":primary[Next: {words}]",
        icon=":material/arrow_forward:",
        icon_position="right",
    )
