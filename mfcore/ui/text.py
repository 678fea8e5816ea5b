"""Keeping users' text as text wherever Streamlit would read it as Markdown."""

import re

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit finds links, icons, emoji and arrows after Markdown's escapes have been undone.
_LATE_MARKUP = re.compile(r":(?=[\w/+-])|@|(?<=www)(?=\.)|-(?=[->])|<(?=[-=])|[>~](?==)", re.I)
_WORD_JOINER = "\u2060"


def plain(text: object) -> str:
    """Shows as typed in Markdown, labels, captions, alerts, metrics and `st.table`."""
    broken_up = _LATE_MARKUP.sub(lambda match: match[0] + _WORD_JOINER, str(text))
    return _PUNCTUATION.sub(r"\\\g<0>", broken_up)


def file_name(*parts: str, suffix: str) -> str:
    """Users' words alone, so that it is safe on every system."""
    words = re.findall(r"\w+", " ".join(part[:40] for part in parts))
    return f"{'-'.join(words).lower()}.{suffix}"
