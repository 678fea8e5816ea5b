"""Words that stand for amounts: a survey's answers, and kinds of event."""

import re
import unicodedata

_OPINIONS = {
    -2.0: "hate hated terrible awful horrible never",
    -1.0: "dislike disliked poor bad disagree dissatisfied unsatisfied unlikely unhappy rarely",
    0.0: "neutral neither ok okay fair average indifferent undecided sometimes meh",
    1.0: "like liked good agree satisfied likely happy often",
    1.8: "great",
    2.0: "love loved excellent amazing outstanding always",
}
_OPINION = {word: rank for rank, words in _OPINIONS.items() for word in words.split()}
_STRESS = {"very|really|strongly|lot|much": 1.4, "extremely": 1.7, "somewhat|slightly|little": 0.5}
_EVENT_WEIGHTS = {
    "remove|delete": 0.0,
    "return|refund|cancel": -10.0,
    "purchas|buy|bought|order|transaction|sale|paid": 10.0,
    "cart|basket|wish|fav|like|save|checkout": 3.0,
    "view|click|visit|pv|impression|play|open": 1.0,
}


def folded(answer: str) -> str:
    """The same for "Love it", "love it!" and their full-width forms."""
    return unicodedata.normalize("NFKC", answer).casefold().rstrip(".! ") or answer


def opinion(answer: str) -> float | None:
    """Higher is better. None for an answer that is not known to be one."""
    words = re.findall(r"[a-z]+", folded(answer).replace("n't", " not").replace("n’t", " not"))
    if not (ranks := [_OPINION[word] for word in words if word in _OPINION]) or len(words) > 5:
        return None
    stress = (by for signs, by in _STRESS.items() if {*signs.split("|")} & {*words})
    return ranks[0] * next(stress, 1.0) * (-1 if "not" in words else 1)


def event_weight(kind: str) -> float | None:
    found = (weight for signs, weight in _EVENT_WEIGHTS.items() if re.search(signs, kind.lower()))
    return next(found, None)
