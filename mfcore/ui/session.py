"""One visitor's choices, and which of them live in the address. Streamlit's state stays in here.

A widget that only the visitor moves, such as a tab or a filter, is bound to the address by
Streamlit itself. The choices here can't be: that binding puts labels in the address, where a link
must outlive a renaming, and the program moves them too.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from mfcore.fitting.lesson import Desk
from mfcore.tuning.plans import Trial
from mfcore.ui.settings import CONTROLS, Settings
from mfcore.ui.studio import workspace
from mfcore.workspace import Outcome, Preview, Request, Source

_NAMES = ("data", "run", "user", "preview", "stars", "pairs", "ticked", "loading", *CONTROLS)


@dataclass
class Chosen:
    """For one data set, since none of it need fit another."""

    run: int | None = None
    user: str | None = None
    settings: Settings = field(default_factory=Settings)
    stars: dict[int, int] = field(default_factory=dict)  # by item row, on Try it yourself
    pairs: Source | None = None  # to predict, on Take it away
    # The rest is not in the address.
    searches: dict[int, int] = field(default_factory=dict)  # by the number of their grid's axes
    applied: dict[int, Trial] = field(default_factory=dict)  # by search
    previews: list[Preview] = field(default_factory=list)  # the last two
    focus: int | None = None  # the item row that was clicked on the map
    titles_page: int = 0


@dataclass
class Drawn:
    """What a widget was last known to show, and how many have stood in its place."""

    value: Any = None
    labels: Any = None
    turn: int = 0


@dataclass
class Session:
    data: str = ""
    ticked: list[int] = field(default_factory=list)  # on the Runs page
    loading: int | None = None  # a job
    by_dataset: defaultdict[str, Chosen] = field(default_factory=lambda: defaultdict(Chosen))
    # The rest is not in the address.
    setback: tuple[Request, Outcome] | None = None  # of the last load
    desk: Desk | None = None
    notices: list[str] = field(default_factory=list)
    drawn: defaultdict[str, Drawn] = field(default_factory=lambda: defaultdict(Drawn))
    views: int = 0  # of any page
    ticks_waited: int = 0  # before the first chart

    @property
    def chosen(self) -> Chosen:
        return self.by_dataset[self.data]

    @classmethod
    def from_address(cls, given: dict[str, str]) -> Session:
        """Anything may stand there. What makes no sense counts as not given."""

        def numbers(name: str) -> list[int]:
            return [
                int(each) for each in re.findall(r"(?<!\d)[0-9]{1,17}(?!\d)", given.get(name, ""))
            ]

        new = cls(given.get("data", ""), numbers("ticked"), next(iter(numbers("loading")), None))
        stars = dict(zip(numbers("stars")[::2], numbers("stars")[1::2], strict=False))
        upload = re.fullmatch(r"([0-9a-f]+\.upload)/(.*)", given.get("pairs", ""))
        pairs = upload and workspace().store.scratch / upload[1]
        new.by_dataset[new.data] = Chosen(
            next(iter(numbers("run")), None),
            given.get("user"),
            Settings.parse(given),
            {row: count for row, count in stars.items() if 1 <= count <= 5},
            Source(upload[2], str(pairs)) if upload and pairs and pairs.exists() else None,
        )
        return new

    def address(self) -> dict[str, str]:
        chosen = self.chosen
        values = {
            "data": self.data,
            "run": chosen.run,
            "stars": "_".join(f"{row}.{count}" for row, count in chosen.stars.items()),
            "pairs": chosen.pairs and f"{Path(chosen.pairs.path).name}/{chosen.pairs.name}",
            "ticked": ".".join(map(str, self.ticked)),
            "loading": self.loading,
        }
        user = {} if chosen.user is None else {"user": chosen.user}
        return (
            {name: str(each) for name, each in values.items() if each}
            | user
            | chosen.settings.texts()
        )

    def write_address(self) -> None:
        wanted, now = self.address(), st.query_params.to_dict()
        for name in now.keys() & _NAMES - wanted.keys():
            del st.query_params[name]
        if changed := {name: text for name, text in wanted.items() if now.get(name) != text}:
            st.query_params.update(changed)


def session() -> Session:
    if "session" not in st.session_state:
        st.session_state["session"] = Session.from_address(st.query_params.to_dict())
    current: Session = st.session_state["session"]
    return current


def widget_value(key: str) -> Any:
    """As the browser last sent it. None for a widget that hasn't been drawn."""
    return st.session_state.get(key)


def set_widget_value(key: str, value: Any) -> None:
    st.session_state[key] = value
