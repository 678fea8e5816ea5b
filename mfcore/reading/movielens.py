"""Downloading MovieLens, the public film ratings of the GroupLens lab."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mfcore.errors import UserError
from mfcore.reading.table import Progress

MIRROR_VARIABLE = "MF_STUDIO_MOVIELENS_URL"
TERMS = (
    "MovieLens is published by GroupLens at the University of Minnesota. Its terms allow use for "
    "research, with credit, and forbid commercial use without their permission. The README in "
    "each download has the full terms."
)
_ADDRESS = "https://files.grouplens.org/datasets/movielens"
_CHUNK_BYTES = 64 * 1024


class Edition(NamedTuple):
    label: str
    sha256: str


EDITIONS = {
    "ml-100k": Edition(
        "MovieLens 100K", "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229"
    ),
    "ml-latest-small": Edition(
        "MovieLens small (2018)", "696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436"
    ),
    "ml-1m": Edition(
        "MovieLens 1M", "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20"
    ),
    "ml-25m": Edition(
        "MovieLens 25M", "8b21cfb7eb1706b4ec0aac894368d90acf26ebdfb6aced3ebd4ad5bd1eb9c6aa"
    ),
}


def address(name: str) -> str:
    return f"{(os.environ.get(MIRROR_VARIABLE) or _ADDRESS).rstrip('/')}/{name}.zip"


def download(name: str, path: Path, progress: Progress) -> None:
    """Fetch an edition's zip. It appears at `path` only if its checksum is the pinned one."""
    import pooch  # noqa: PLC0415

    pooch.get_logger().setLevel("WARNING")
    url, (label, sha256) = address(name), EDITIONS[name]
    downloader = pooch.HTTPDownloader(_Bar(progress), _CHUNK_BYTES)
    try:
        pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent, downloader=downloader)
    except (OSError, ValueError) as error:
        raise UserError(
            f"{label} could not be downloaded: {_cause(error)}. Try again later, or fetch "
            f"{url} yourself and upload the zip here."
        ) from error


def _cause(error: Exception) -> str:
    import requests  # noqa: PLC0415

    if isinstance(error, requests.exceptions.SSLError):
        return "the site's certificate has lapsed or can't be verified"
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"the site answered with error {error.response.status_code}"
    if isinstance(error, requests.RequestException):
        return "the site can't be reached, or the connection broke"
    if isinstance(error, OSError):
        return f"it can't be saved ({error.strerror})"
    return "what arrived has the wrong checksum, so it is damaged or a newer edition"


@dataclass
class _Bar:
    """The four members that pooch expects of a progress bar."""

    progress: Progress
    total: int = 0
    done: int = 0

    def update(self, size: int) -> None:
        self.done += size
        self.progress(min(self.done / self.total, 1.0) if self.total else 0.0)

    def reset(self) -> None:
        self.done = 0

    def close(self) -> None:
        pass
