"""A text file as pieces of UTF-8 that end where a row ends."""

import codecs
from collections.abc import Iterator

from mfcore.data import limits
from mfcore.data.reading.files import File
from mfcore.errors import UserError

# Among all the encodings there are, a few accents are too little evidence to go by.
ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "cp949": "Korean",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp1251": "Cyrillic",
}
_CANDIDATES = [*ENCODINGS, "utf-8-sig", "utf-16-le", "utf-16-be", "utf-32", "iso-8859-1", "ascii"]
_LINES_IN_A_CELL = 200


class Text:
    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.encoding = file, encoding

    def pieces(self) -> Iterator[tuple[bytes, float]]:
        """Whole rows with plain line ends, and the share of the file read so far."""
        rest = b""
        for chunk, share_read in self._as_utf8():
            text = rest + chunk
            held = b"\r" if text.endswith(b"\r") else b""  # it may be half of a Windows line end
            text = text.removesuffix(held)
            if b"\r" in text:
                text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            end = _end_of_last_row(text)
            rest = text[end:] + held
            if len(rest) > limits.LINE_BYTES:
                raise UserError(
                    f"This file has a line longer than the limit of {limits.LINE_BYTES >> 20} MB. "
                    "Save it as a table with one row per rating."
                )
            if end:
                yield text[:end], share_read
        if rest:
            yield rest.rstrip(b"\r\n") + b"\n", 1.0

    def _as_utf8(self) -> Iterator[tuple[bytes, float]]:
        decoder = None
        for chunk, share_read in self.file.chunks():
            if decoder is None and chunk.isascii() and b"\0" not in chunk:
                yield chunk, share_read  # says nothing yet about the encoding
                continue
            self.encoding = self.encoding or _detect(chunk)
            decoder = decoder or codecs.getincrementaldecoder(self.encoding)("backslashreplace")
            text = decoder.decode(chunk).replace("\ufeff", "")
            yield text.encode(errors="backslashreplace"), share_read


def _detect(chunk: bytes) -> str:
    import chardet  # noqa: PLC0415

    found = chardet.detect(
        chunk, max_bytes=len(chunk), prefer_superset=True, include_encodings=_CANDIDATES
    )["encoding"]
    if found is None:
        raise UserError(
            "This file is not a table. Use a CSV or text file, an Excel or ODS sheet, "
            "or a Parquet file; a zip or gzip of one will do."
        )
    return found


def _end_of_last_row(text: bytes) -> int:
    """The last line end that is outside quotes or, if quotes don't pair up, the last of all."""
    end = last = text.rfind(b"\n") + 1
    quotes = text.count(b'"', 0, end) if b'"' in text else 0
    for _ in range(_LINES_IN_A_CELL):
        if quotes % 2 == 0:
            return end or last
        start = text.rfind(b"\n", 0, end - 1) + 1
        quotes, end = quotes - text.count(b'"', start, end), start
    return last
