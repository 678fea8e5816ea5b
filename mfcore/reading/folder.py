"""The local data folder, for files that are too large to upload or are used often."""

import os
from pathlib import Path

import platformdirs

from mfcore.reading.companions import is_prose, side_role

_DEPTH = 3
_LISTED = 2_000


def data_folder() -> Path:
    chosen = os.environ.get("MF_STUDIO_DATA")
    default = platformdirs.user_documents_path() / "MF Studio"
    return (Path(chosen).expanduser() if chosen else default).absolute()


def list_files(folder: Path) -> list[str]:
    """The files that may hold ratings, relative to the folder. Titles and users come last."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        here = Path(parent).relative_to(folder)
        folders[:] = [name for name in folders if name[0] != "." and len(here.parts) < _DEPTH]
        found += [here / name for name in names if name[0] not in ".~" and not is_prose(name)]
        if len(found) >= _LISTED:
            break
    found.sort(key=lambda path: (side_role(path.name) is not None, path))
    return [path.as_posix() for path in found[:_LISTED] if (folder / path).is_file()]
