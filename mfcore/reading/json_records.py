"""JSON and JSON Lines as a table of text. An order's list of lines becomes a row for each."""

import codecs
import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import batched, chain
from typing import Any

import pandas as pd

from mfcore.errors import UserError
from mfcore.reading import limits
from mfcore.reading.files import File
from mfcore.reading.names import meaning

_NO_JSON = re.compile(rb"(\xef\xbb\xbf)?\s*(#|//|```|$)")
_WHOLE_BYTES = 256 * 1024**2
# Numbers stay text, so that a long id keeps its digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def json_frame(file: File) -> pd.DataFrame:
    try:
        rows = (row for record in _records(file) for row in _rows(record))
        batches = []
        for batch in batched(rows, 50_000, strict=False):
            batches.append(pd.DataFrame(batch, dtype="str"))
            limits.check_ratings(50_000 * (len(batches) - 1))
    except (ValueError, RecursionError, AttributeError) as error:
        raise UserError(
            "This JSON is damaged or cut short, or is not a list of records. Export it again."
        ) from error
    return pd.concat(batches or [pd.DataFrame()], ignore_index=True)


def _records(file: File) -> Iterator[Any]:
    with file.open() as stream:
        read = iter(partial(stream.unpacked.readline, _WHOLE_BYTES), b"")
        lines = chain.from_iterable(map(bytes.splitlines, read))
        yield from _parsed(line for line in lines if not _NO_JSON.match(line))


def _parsed(lines: Iterator[bytes]) -> Iterator[Any]:
    first, second = next(lines).removeprefix(codecs.BOM_UTF8), next(lines, b"")
    if first.rstrip().endswith(b"}") and first.lstrip().startswith(b"{") and second:
        yield from (_DECODER.decode(line.decode()) for line in chain([first, second], lines))
        return
    content = bytearray(first + second)
    for line in lines:
        content += line
        if len(content) > _WHOLE_BYTES:
            raise UserError(
                "JSON of over 256 MB must have one record a line. Use JSON Lines or CSV."
            )
    whole = _DECODER.decode(content.decode())
    if isinstance(whole, dict) and all(isinstance(each, dict) for each in whole.values()):
        whole = (
            pd.DataFrame(whole).to_dict("records")
            if any(map(meaning, whole))
            else [
                {"user": user, "item": item, "rating": rating}
                for user, own in whole.items()
                for item, rating in own.items()
            ]
        )
    yield from whole if isinstance(whole, list) else [whole]


def _rows(record: dict[str, Any], prefix: str = "") -> list[dict[str, Any]]:
    cells: dict[str, Any] = {}
    rows: list[dict[str, Any]] = [{}]
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _rows(value, f"{key}.")[0]
        elif not isinstance(value, list):
            cells[prefix + key] = value[:200] if isinstance(value, str) else value
        elif value and isinstance(value[0], dict):
            inner = [
                row
                for each in value
                for row in _rows(each, "item." * ("item" in key.lower() or meaning(key) == "item"))
            ]
            if any(meaning(name) in ("item", "title") for name in inner[0]) and rows == [{}]:
                rows = inner
        elif meaning(key) == "item":
            rows = [{key: str(each)} for each in value] or rows
    limits.check_columns(len(cells))
    return [cells | row for row in rows]
