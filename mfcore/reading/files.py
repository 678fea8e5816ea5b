"""A file's bytes, wherever they are: on disk, in an upload, in a zip or behind gzip."""

import gzip
import io
import lzma
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from mfcore.errors import UserError
from mfcore.reading import limits
from mfcore.text import quoted

_ZIP, _GZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1"
_WORKBOOK_PARTS = {"[Content_Types].xml", "mimetype"}
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeError)
_UTF8_FLAG = 0x800
CHUNK_BYTES = 1024**2


def readable(name: str | bytes) -> str:
    """A file's name as people read it. macOS decomposes letters, and zips name no alphabet."""
    raw = name if isinstance(name, bytes) else name.encode(errors="surrogateescape")
    # EUC-KR is the part of Korean Windows' CP949 that no Western name passes for.
    for encoding in ("utf-8", "euc-kr"):
        with suppress(UnicodeError):
            return unicodedata.normalize("NFC", raw.decode(encoding))
    return raw.decode("cp437")


def _entries(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    def name(entry: zipfile.ZipInfo) -> str:
        if not entry.flag_bits & _UTF8_FLAG:  # then `zipfile` took its bytes for CP437
            with suppress(UnicodeError):
                return readable(entry.filename.encode("cp437"))
        return readable(entry.filename)

    return {name(entry): entry for entry in archive.infolist()}


class Stream(NamedTuple):
    unpacked: Any  # a binary file object
    stored_size: int
    share_read: Callable[[], float]


@dataclass(frozen=True)
class File:
    name: str
    content: Path | bytes
    member: str | None = None  # set for a file inside the zip that `content` is

    @classmethod
    def of(cls, source: Any) -> File:
        """From a path or an open file, such as an upload."""
        if isinstance(source, File):
            return source
        if isinstance(source, str | os.PathLike):
            return cls(readable(Path(source).name), Path(source).expanduser())
        if not hasattr(source, "read"):
            raise UserError(f"Give a file's path or a DataFrame, not a {type(source).__name__}.")
        content = source.getvalue() if hasattr(source, "getvalue") else source.read()
        name = readable(Path(str(getattr(source, "name", "the file"))).name)
        return cls(name, content.encode() if isinstance(content, str) else content)

    def inside(self, member: str) -> File:
        if (member := readable(member)) not in self.members:
            raise UserError(f"{quoted(self.name)} has no file {quoted(member)}. Pick another.")
        return replace(self, name=PurePosixPath(member).name, member=member)

    @cached_property
    def form(self) -> str:
        """One of zip, workbook, parquet, json and text, by content: endings are often wrong."""
        with self.open() as stream:
            magic = (start := stream.unpacked.read(2000))[:4]
            if re.match(rb'(\xef\xbb\xbf)?\s*((#|//|```).*\n\s*)*(\[\s*)?\{\s*"', start):
                return "json"
            if magic == _ZIP and self.member is None:
                archive = zipfile.ZipFile(stream.unpacked)
                if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
                    return "zip"
                limits.check_unpacked(sum(part.file_size for part in archive.infolist()))
        return {_ZIP: "workbook", _OLD_EXCEL: "workbook", _PARQUET: "parquet"}.get(magic, "text")

    @cached_property
    def members(self) -> dict[str, int]:
        """The size of each file in a zip, without the hidden ones that archivers add."""
        if self.form != "zip":
            return {}
        with self.open() as stream:
            entries = _entries(zipfile.ZipFile(stream.unpacked))
        return {
            name: entry.file_size
            for name, entry in entries.items()
            if entry.file_size and not PurePosixPath(name).name.startswith(".")
        }

    @property
    def stored_size(self) -> int:
        with self.open() as stream:
            return stream.stored_size

    @property
    def plain_text_size(self) -> int | None:
        """None unless this is text that is not packed, and so is no larger than it looks."""
        with self.open() as stream:
            is_packed = self.member is not None or isinstance(stream.unpacked, gzip.GzipFile)
            return None if is_packed or self.form not in ("text", "json") else stream.stored_size

    def chunks(self) -> Iterator[tuple[bytes, float]]:
        """The unpacked bytes in pieces, each with the share of the file read so far."""
        size = 0
        with self.open() as stream:
            while chunk := stream.unpacked.read(CHUNK_BYTES):
                size += len(chunk)
                limits.check_unpacked(size)
                yield chunk, stream.share_read()

    @contextmanager
    def open(self) -> Iterator[Stream]:
        name = quoted(self.name)
        try:
            with ExitStack() as stack:
                yield self._unpack(stack)
        except (*_DAMAGE, NotImplementedError) as error:
            raise UserError(
                f"{name} can't be unpacked: it is damaged, cut short or packed in an unusual way. "
                "Download or save it again."
            ) from error
        except FileNotFoundError:
            path = readable(str(self.content))
            raise UserError(f"There is no file {path}. Check the path.") from None
        except IsADirectoryError:
            raise UserError(f"{name} is a folder. Give the ratings file inside it.") from None
        except OSError as error:
            raise UserError(f"{name} can't be read: {error.strerror or error}.") from error

    def _unpack(self, stack: ExitStack) -> Stream:
        packed: Any = (
            io.BytesIO(self.content)
            if isinstance(self.content, bytes)
            else stack.enter_context(self.content.open("rb"))
        )
        size = packed.seek(0, os.SEEK_END)
        if self.member is not None:
            archive = zipfile.ZipFile(packed)
            entry = _entries(archive)[self.member]
            if entry.header_offset < 0:
                raise zipfile.BadZipFile
            if entry.flag_bits & 1:
                raise UserError("This zip has a password. Unpack it, and use the file inside.")
            packed, size = stack.enter_context(archive.open(entry)), entry.file_size
        limits.check_unpacked(size)
        packed.seek(0)
        is_gzip = packed.read(2) == _GZIP
        packed.seek(0)
        unpacked = stack.enter_context(gzip.GzipFile(fileobj=packed)) if is_gzip else packed
        return Stream(unpacked, size, lambda: packed.tell() / max(size, 1))
