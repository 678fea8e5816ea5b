"""Telling by their names which files of a folder or a zip belong together."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from mfcore.errors import UserError
from mfcore.reading.files import File, readable

# Each pattern is for a whole file or sheet name in lower case. Earlier ones are preferred.
_ENDING = r"(\.(csv|tsv|txt|dat|jsonl?|xlsx|xls|ods|parquet))?(\.gz)?"
NAMES = {
    "ratings": [
        r"u\.data",
        rf"(ratings?|rates|평점){_ENDING}",
        rf"[^.]*(rating|user_artists|interactions|평점)[^.]*{_ENDING}|.*\.inter",
    ],
    "items": [
        r".*\.item",
        rf"(bx[-_])?(movies|items|titles|films|books|artists|products|영화){_ENDING}",
    ],
    "users": [r".*\.user", rf"(bx[-_])?(users|people|customers|사용자){_ENDING}"],
}
_PROSE = re.compile(r"readme|licen[sc]e|checksum|\.(md|pdf|html?|pl|sh|py|docx?|png|jpe?g)$", re.I)


def named_like(role: str, names: Iterable[str]) -> str | None:
    names = sorted(names)
    for pattern in NAMES[role]:
        for name in names:
            if re.fullmatch(pattern, readable(PurePosixPath(name).name).lower()):
                return name
    return None


def is_prose(name: str) -> bool:
    return bool(_PROSE.search(PurePosixPath(name).name))


def pick_member(file: File, role: str, chosen: str | None = None) -> File:
    """The file itself or, of a zip, the member that is chosen, named for the role or largest."""
    if file.form != "zip":
        return file
    tables = {name: size for name, size in file.members.items() if not is_prose(name)}
    if not tables:
        raise UserError("This zip holds no table. Use a zip with a CSV, text or Excel file in it.")
    return file.inside(chosen or named_like(role, tables) or max(tables, key=tables.__getitem__))


def side_role(name: str) -> str | None:
    """Which of "items" and "users" a file of this name would describe."""
    return next((role for role in ("items", "users") if named_like(role, [name])), None)


def sort_out(sizes: dict[str, int]) -> dict[str, str]:
    """The role of each among files that came together: "ratings", "items", "users" or "test"."""
    tests = {_test_name(name) for name in sizes if _test_name(name) != name}
    others = [name for name in sizes if not (side_role(name) or is_prose(name) or name in tests)]
    ratings = named_like("ratings", others) or max(others or sizes, key=sizes.__getitem__)
    return {"ratings": ratings, **_roles_beside(ratings, sizes.keys() - {ratings})}


def companions(file: File) -> dict[str, File]:
    """The titles ("items"), "users" and "test" files that lie beside a ratings file."""
    beside = _neighbours(file)
    return {role: beside[name] for role, name in _roles_beside(file.name, beside).items()}


def _roles_beside(ratings: str, names: Collection[str]) -> dict[str, str]:
    found = {role: named_like(role, names) for role in ("items", "users")}
    found["test"] = _test_name(ratings)
    return {role: name for role, name in found.items() if name and name in names}


def _test_name(name: str) -> str:
    return re.sub(r"(?<![a-z])(base|train)(?![a-z])", "test", name)


def _neighbours(file: File) -> dict[str, File]:
    files = []
    if file.member is not None:
        archive, folder = File(file.name, file.content), PurePosixPath(file.member).parent
        members = [name for name in archive.members if PurePosixPath(name).parent == folder]
        files = [archive.inside(name) for name in members]
    elif isinstance(file.content, Path) and File.of(file.content) == file:  # not a renamed copy
        with suppress(OSError):
            files = [File.of(path) for path in file.content.parent.iterdir() if path.is_file()]
    return {each.name: each for each in files if each.name != file.name}
