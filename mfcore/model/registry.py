"""The methods on offer. Each file in `mfcore.methods` enters its own, with `@method`."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from mfcore.data.feedback import Feedback


class Footprint(NamedTuple):
    """A method's peak memory, as `python -m benchmarks.large_fits` finds it, rounded up."""

    fixed_megabytes: int = 400
    per_rating: int = 56  # bytes, with the ratings themselves and their split
    table_copies: int = 8  # of the users' and items' K float32 values


@dataclass(frozen=True)
class Method:
    name: str
    label: str
    summary: str
    train: Callable[[Any], None]  # takes a `mfcore.methods.task.Task`
    feedback: Feedback
    defaults: dict[str, Any]  # its keys are the settings that the method uses
    footprint: Footprint = field(default_factory=Footprint)
    place: int = 100  # among those that suit its feedback; the first is the default
    uses_tensorflow: bool = False
    is_instant: bool = False  # quick enough to follow the sliders


METHODS: dict[str, Method] = {}
LABELS: dict[str, str] = {}


def method[Train: Callable[..., None]](
    name: str, label: str, summary: str, **facts: Any
) -> Callable[[Train], Train]:
    def register(train: Train) -> Train:
        METHODS[name], LABELS[name] = Method(name, label, summary, train, **facts), label
        return train

    return register


def suited_to(feedback: Feedback) -> list[Method]:
    suited = (each for each in METHODS.values() if each.feedback is feedback)
    return sorted(suited, key=lambda each: each.place)
