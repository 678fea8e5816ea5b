"""Amounts and users' text within a sentence."""

import re

import pandas as pd

ARTICLES = "The|An?|L[ae]|Les|L'|Il|El|Los|Las|Der|Die|Das"
_LATE_ARTICLE = re.compile(rf"^([^()]+), ({ARTICLES})(?= \(|$)")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(text: str) -> str:
    return f"“{shortened(text)}”"


def spoken(title: str) -> str:
    """As people say it: The Godfather, and not Godfather, The."""
    return _LATE_ARTICLE.sub(
        lambda m: f"{m[2]}{'' if m[2].endswith("'") else ' '}{m[1]}", title, count=1
    )


def spoken_all(titles: pd.Series) -> pd.Series:
    return titles.mask(
        are_late := titles.str.contains(", ", regex=False), titles[are_late].map(spoken)
    )


def clipped(title: str, most: int = 40) -> str:
    """What is in brackets at its end, such as the year, goes first."""
    return shortened(
        title if len(title) <= most else re.sub(r"(?<=\S)( \([^()]*\))+$", "", title), most
    )
