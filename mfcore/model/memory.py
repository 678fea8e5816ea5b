"""How much memory a fit takes, known from the counts alone, and whether this machine has it."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import psutil

from mfcore.errors import UserError
from mfcore.model.config import NUMBERS, Config
from mfcore.model.registry import METHODS, suited_to

GB = 1024**3
_USABLE_SHARE = 0.85  # the system and the web server need the rest
_BYTES_PER_ID = 150  # its text, count, bias, range and so on
_DIRECTION_COPIES = 5  # while the prior's features are learned
_BATCH_COPIES = 8  # looked-up rows, their product and their gradients
_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


class Size(NamedTuple):
    ratings: int
    users: int
    items: int


def direction_count(ratings: int, rows: int) -> int:
    """How many directions of who rated what the prior uses. Rows with few ratings fill few."""
    return min(128, 16 * -(-ratings // (4 * rows)))


def needed_bytes(config: Config, size: Size) -> int:
    """About the peak of a process that holds the ratings and fits them."""
    footprint, sides = METHODS[config.method].footprint, (size.users, size.items)
    tables = footprint.table_copies * sum(sides) * (config.k + 2)
    directions = sum(rows * direction_count(size.ratings, max(rows, 1)) for rows in sides)
    batch = _BATCH_COPIES * min(config.batch_size or 0, size.ratings) * config.k
    return (
        footprint.fixed_megabytes * 1024**2
        + footprint.per_rating * size.ratings
        + _BYTES_PER_ID * sum(sides)
        + 4 * (tables + _DIRECTION_COPIES * bool(config.prior) * directions + batch)
    )


@cache
def usable_bytes() -> int:
    """Of all memory, not of what is free just now: the same settings get the same answer."""
    return int(_USABLE_SHARE * min([psutil.virtual_memory().total, *_cgroup_limits()]))


def _cgroup_limits() -> Iterator[int]:
    """Of this process's group and those above it, under cgroup v2 and v1."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if not controllers or "memory" in controllers.split(","):
            name = "memory.limit_in_bytes" if controllers else "memory.max"
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # not mounted there, or without a limit
                    yield int((_CGROUPS / controllers / folder / name).read_text())


def check_memory(config: Config, size: Size) -> None:
    """Raise a UserError that says what would fit, if these settings don't."""
    needed = needed_bytes(config, size)
    if needed > usable_bytes():
        raise UserError(
            f"These settings need about {needed / GB:,.1f} GB of memory, and this machine can "
            f"spare {usable_bytes() / GB:,.1f} GB. {_remedy(config, size)}"
        )


def _remedy(config: Config, size: Size) -> str:
    def fits(candidate: Config) -> bool:
        return needed_bytes(candidate, size) <= usable_bytes()

    if config.batch_size and fits(replace(config, batch_size=0)):
        return "Set Batch size to Auto (0)."
    if config.prior and not fits(replace(config, k=1)) and fits(replace(config, prior=False)):
        return "Under Advanced, turn off Learn from look-alikes (prior=False)."
    others = suited_to(METHODS[config.method].feedback)
    for method in dict.fromkeys([config.method, *(each.name for each in others)]):
        is_same = method == config.method
        start = config if is_same else Config(method=method, prior=False)
        steps = [int(k) for k in NUMBERS["k"].steps if k <= config.k]
        if fitting := [k for k in steps if fits(replace(start, k=k))]:
            if is_same:
                return f"Lower K to {fitting[-1]}."
            return (
                f"The {METHODS[method].label} method would fit, with K at {fitting[-1]} and Learn "
                "from look-alikes off."
            )

    def needed_for(percent: int) -> int:
        return needed_bytes(config, Size(*(count * percent // 100 for count in size)))

    if percent := bisect_right(range(1, 100), usable_bytes(), key=needed_for):
        return f"Load at most {percent}% of this data, or use a machine with more memory."
    return "Use a machine with more memory."
