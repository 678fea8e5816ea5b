"""Where finished exports wait to be downloaded: among the store's scratch files."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from mfcore.store.files import writing
from mfcore.store.home import Store

KEPT_EXPORTS = 20


@contextmanager
def exporting(store: Store, name: str) -> Iterator[tuple[BinaryIO, Path]]:
    """The file, which appears only once it is whole, and a folder for work in progress."""
    path = store.export_file(name)
    with writing(path) as file:
        _drop_oldest(path.parent)
        with TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as temporary:
            yield file, Path(temporary)


def _drop_oldest(folder: Path) -> None:
    """What killed workers left behind goes the same way."""
    # The other worker may be doing the same, and Windows keeps a file that is being downloaded.
    with suppress(FileNotFoundError, PermissionError):
        for old in sorted(folder.iterdir(), key=lambda path: -path.stat().st_mtime)[KEPT_EXPORTS:]:
            if old.is_dir():
                shutil.rmtree(old)
            else:
                old.unlink()
