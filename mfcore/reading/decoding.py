"""A text file as pieces of UTF-8 that end where a row ends."""

import codecs
import io
from collections.abc import Iterator

from mfcore.errors import UserError
from mfcore.reading import limits
from mfcore.reading.files import File

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "utf-16": "Unicode (UTF-16)",
    "cp1252": "Western European",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp949": "Korean",
    "cp932": "Japanese",
    "gb18030": "Chinese",
}
# A ratings file has few words, too few to tell one Latin alphabet from another.
_GUESSED = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp949", "cp932", "gb18030"),
]
_LINES_IN_A_CELL = 200


class Text:
    def __init__(self, file: File, encoding: str | None) -> None:
        self.file, self.encoding = file, encoding

    def pieces(self) -> Iterator[tuple[bytes, float]]:
        """Whole rows with plain line ends, and the share of the file read so far."""
        rest = b""
        for chunk, share_read in self._as_utf8():
            text = rest + chunk
            end = _end_of_last_row(text)
            rest = text[end:]
            limits.check_line(len(rest))
            if end:
                yield text[:end], share_read
        if rest:
            yield rest.removesuffix(b"\n") + b"\n", 1.0

    def _as_utf8(self) -> Iterator[tuple[bytes, float]]:
        decoder, line_ends = None, io.IncrementalNewlineDecoder(None, translate=True)
        has_returns = False
        for chunk, share_read in self.file.chunks():
            if decoder is None and not (chunk.isascii() and b"\0" not in chunk):
                # Only now is there anything to tell the encoding by.
                self.encoding = self.encoding or _detect(chunk)
                decoder = codecs.getincrementaldecoder(self.encoding)("backslashreplace")
            has_returns = has_returns or b"\r" in chunk
            if decoder or has_returns:
                text = self._decode(decoder, chunk) if decoder else chunk.decode()
                chunk = line_ends.decode(text).encode(errors="backslashreplace")
            yield chunk, share_read

    def _decode(self, decoder: codecs.IncrementalDecoder, chunk: bytes) -> str:
        try:
            return decoder.decode(chunk).replace("\ufeff", "").replace("\0", "")
        except UnicodeError:
            raise UserError(f"This file is not in {self.encoding}. Choose another.") from None


def _detect(chunk: bytes) -> str:
    import chardet  # noqa: PLC0415

    # Among thousands of lines of digits, it would overlook the few that tell.
    telling = (
        chunk
        if b"\0" in chunk
        else b"\n".join(line for line in chunk.split(b"\n") if not line.isascii())
    )
    found = chardet.detect(telling, max_bytes=len(chunk), include_encodings=_GUESSED)["encoding"]
    if found is None:
        raise UserError(
            "This file is not a table. Use a CSV or text file, an Excel or ODS sheet, "
            "or a Parquet file; a zip or gzip of one will do."
        )
    return codecs.lookup(found).name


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
