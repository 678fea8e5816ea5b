"""What the data can support, in plain words."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from mfcore.data.feedback import Feedback
from mfcore.data.profile import Profile
from mfcore.data.ratings import Ratings

_FEW_RATINGS = 1_000
_FEW_EACH = 3


class Level(Enum):
    FINE = auto()
    REMARK = auto()
    WEAK = auto()
    HOPELESS = auto()  # there is nothing for a model to learn


class Finding(NamedTuple):
    level: Level
    text: str


def check_health(profile: Profile, feedback: Feedback) -> list[Finding]:
    """The gravest finding first."""
    noun = feedback.words.noun
    findings = [_overlap(profile, noun), _variety(profile, feedback), _size(profile, noun)]
    found = [finding for finding in findings if finding]
    if all(finding.level is Level.REMARK for finding in found):
        text = (
            f"There is enough here to learn from. A typical user has {profile.users.median:,.0f} "
            f"{noun}s, and a typical item has {profile.items.median:,.0f}."
        )
        found.append(Finding(Level.FINE, text))
    return sorted(found, key=lambda finding: -finding.level.value)


def why_hopeless(ratings: Ratings) -> list[str]:
    """For ratings as they were read, in which every id is in use. Quick where all is well."""
    if len(ratings) > max(len(ratings.users), len(ratings.items)) and np.ptp(ratings.values):
        return []
    findings = check_health(Profile.of(ratings), ratings.feedback)
    return [text for level, text in findings if level is Level.HOPELESS]


def _overlap(profile: Profile, noun: str) -> Finding | None:
    users, items = profile.users, profile.items
    if 1 in (users.single_share, items.single_share):
        lone = "user" if users.single_share == 1 else "item"
        return Finding(
            Level.HOPELESS,
            f"There is too little overlap to learn from: no {lone} has more than one {noun}. "
            f"A model needs users with several {noun}s, and items that they share.",
        )
    if users.single_share > 0.5:
        return Finding(
            Level.WEAK,
            f"Most users ({users.single_share:.0%}) have only one {noun}, which says little about "
            "their taste. They will get much the same predictions as everyone else.",
        )
    if users.median < _FEW_EACH or _per_item(profile) < _FEW_EACH:
        return Finding(
            Level.WEAK,
            f"This data is too sparse for much to be learned: a typical user has "
            f"{users.median:,.0f} {noun}s, and a typical item {items.median:,.0f}. Expect little "
            f"more than averages. A minimum number of {noun}s keeps the denser part.",
        )
    return None


def _per_item(profile: Profile) -> float:
    """The mean: a long tail of rare items does no harm while the head is well rated."""
    return sum(profile.values.values()) / sum(profile.items.histogram.values())


def _variety(profile: Profile, feedback: Feedback) -> Finding | None:
    if not feedback.is_explicit:
        return Finding(
            Level.REMARK,
            "These are counts, such as plays or purchases, rather than ratings. Models will learn "
            "what people choose and make lists, but won't predict a rating.",
        )
    if profile.commonest_share == 1:
        return Finding(
            Level.HOPELESS,
            f"All the ratings are {profile.commonest:g}, so there is nothing to predict. If a row "
            "only says that someone chose something, read the values as counts.",
        )
    if profile.commonest_share >= 0.9:
        return Finding(
            Level.WEAK,
            f"Nearly all the ratings ({profile.commonest_share:.1%}) are {profile.commonest:g}, "
            "so always guessing that will be hard to beat.",
        )
    return None


def _size(profile: Profile, noun: str) -> Finding | None:
    if sum(profile.values.values()) >= _FEW_RATINGS:
        return None
    return Finding(
        Level.WEAK,
        f"With fewer than {_FEW_RATINGS:,} {noun}s, results will vary a lot from run to run.",
    )
