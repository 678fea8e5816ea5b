"""Typed records as JSON, and files that appear whole or not at all. Nothing is ever pickled."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

PARTIAL_SUFFIX = ".partial"


def encode(record: Any) -> str:
    return json.dumps(msgspec.to_builtins(record, enc_hook=lambda number: number.item()))


def decode[Record](text: str | bytes, kind: type[Record]) -> Record:
    return msgspec.convert(json.loads(text), kind)


def record[Record](row: dict[str, Any], kind: type[Record], *as_json: str) -> Record:
    """From a table's row, of which these columns hold JSON."""
    parsed = {name: json.loads(row[name] or "null") for name in as_json}
    return msgspec.convert(row | parsed, kind, strict=False)


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """A file that appears under its name only once it is complete and on disk."""
    partial = path.with_name(f"{path.name}.{secrets.token_hex(4)}{PARTIAL_SUFFIX}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
