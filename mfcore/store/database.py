"""The store's SQLite file: its version, and one connection that threads share."""

import os
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from mfcore.store.files import StoreError, cannot_write
from mfcore.store.migrations import MIGRATIONS


class Database:
    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        self._path = path
        try:
            path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise cannot_write(error.strerror) from error
        self.read_only = not os.access(path if path.exists() else path.parent, os.W_OK)
        self.read_only |= not os.access(path.parent, os.W_OK)
        # Without a log to replay, SQLite can read a read-only folder only as "immutable".
        sealed = self.read_only and not path.with_name(f"{path.name}-wal").exists()
        # SQLite takes a Windows share as a path that begins with two slashes, not as a host.
        uri = re.sub("^file://(?!/)", "file:////", path.resolve().as_uri())
        with self._explaining_errors():
            self._connection = _connect(uri + ("?immutable=1" if sealed else ""))
        self._migrate()

    def execute(self, statement: str, *parameters: Any) -> list[sqlite3.Row]:
        """Run one statement and return all its rows."""
        with self._lock, self._explaining_errors():
            return self._connection.execute(statement, parameters).fetchall()

    # These two stand in for RETURNING, which the SQLite 3.34 of RHEL 9 lacks.
    def insert(self, statement: str, *parameters: Any) -> int:
        """Add one row and return its id."""
        with self._lock, self._explaining_errors():
            return self._connection.execute(statement, parameters).lastrowid or 0

    def change(self, statement: str, *parameters: Any) -> bool:
        """Run one statement and return whether it changed any row."""
        with self._lock, self._explaining_errors():
            return self._connection.execute(statement, parameters).rowcount > 0

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All statements inside take effect, or none. May be nested."""
        with self._lock:
            if self._connection.in_transaction:
                yield
                return
            self.execute("BEGIN IMMEDIATE")
            try:
                yield
                self.execute("COMMIT")
            finally:
                self._connection.rollback()

    def flush(self) -> None:
        """Put what is committed on the disk itself, so that it outlasts a power cut too."""
        self.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _version(self) -> int:
        version = int(self.execute("PRAGMA user_version")[0][0])
        if version > len(MIGRATIONS):
            raise StoreError(
                f"The store in {self._path.parent} was written by a newer MF Studio (format "
                f"{version}; this one reads up to {len(MIGRATIONS)}). Upgrade MF Studio to open "
                "it. It has not been changed."
            )
        return version

    def _migrate(self) -> None:
        if (version := self._version()) < len(MIGRATIONS):
            if self.read_only and version:  # then a copy in memory is brought up to date
                stored, self._connection = self._connection, _connect(":memory:")
                stored.backup(self._connection)
            with self.transaction(), self._explaining_errors():
                for step in MIGRATIONS[self._version() :]:  # another server may have been first
                    step(self._connection)
                self.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
            self.execute(f"PRAGMA query_only = {self.read_only:d}")
        # The write-ahead log lives in shared memory, which a network can't share.
        is_remote = _is_on_network(self._path.resolve())
        if not self.read_only:
            self.execute(f"PRAGMA journal_mode = {'DELETE' if is_remote else 'WAL'}")
        self.execute(f"PRAGMA synchronous = {'FULL' if is_remote else 'NORMAL'}")
        self.execute("PRAGMA foreign_keys = ON")

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError as error:
            raise StoreError("What this belongs to has been deleted. Choose another.") from error
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise StoreError(
                    f"{self._path} is damaged. Restore it from a backup, or move its folder away "
                    "to start afresh."
                ) from error
            if name.startswith(_WRITE_FAULTS):
                raise cannot_write(error) from error
            raise


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False
    )
    connection.row_factory = sqlite3.Row
    return connection


def _is_on_network(path: Path) -> bool:
    if os.name == "nt":  # a mapped drive resolves to its share
        return path.drive.startswith("\\\\")
    mounts = [each for each in psutil.disk_partitions(True) if path.is_relative_to(each.mountpoint)]
    nearest = max(reversed(mounts), key=lambda each: len(each.mountpoint), default=None)
    return nearest is not None and bool(_NETWORK_FILE_SYSTEM.search(nearest.fstype))


_NETWORK_FILE_SYSTEM = re.compile("nfs|cifs|smb|afp|dav|sshfs|9p|ceph|gluster|lustre|vboxsf")
_WRITE_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY")
