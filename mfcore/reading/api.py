"""Reading a ratings file together with the files that go with it."""

from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from typing import Any

from mfcore.data.health import why_hopeless
from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.reading.choices import Choices, Question
from mfcore.reading.companions import companions, side_role
from mfcore.reading.files import File
from mfcore.reading.holdout import with_test_file
from mfcore.reading.newer import with_newer_file
from mfcore.reading.people import with_people
from mfcore.reading.reader import Reader
from mfcore.reading.report import Report
from mfcore.reading.roles import Roles
from mfcore.reading.side_files import read_side_file
from mfcore.reading.titles import with_titles

# In the order of reading: a test file brings ids that the other two may describe.
SIDE_FILES = {"test": "Test file", "items": "Titles file", "users": "Users file"}
NEWER = "newer-"  # and a number: the role of a later export


def read_ratings(
    source: Any,
    users: Any = None,
    items: Any = None,
    *,
    test: Any = None,
    newer: Any = (),
    beside: bool | Collection[str] | None = None,
    **choices: Any,
) -> Ratings:
    """Read ratings from a path, an open file or a DataFrame.

    `users` and `items` are a users file and a titles file, in any of the same forms. The
    ratings of a `test` file are joined on, for `Split("file")` to hold out. `beside` names
    which of the three to pick up from the same folder or zip; True stands for the first two,
    and is the default for a zip. `newer` is a later export, or a list of them. The other keywords
    are the fields of `Choices`, each of which overrides a guess.
    What was assumed, skipped or merged is in the result's `notes`.
    """
    keywords = [each.name for each in fields(Choices)]
    if unknown := sorted(set(choices) - set(keywords)):
        raise UserError(f"read_ratings has no keyword {unknown[0]}. It has {', '.join(keywords)}.")
    reader = Reader(source, Choices(**choices))
    ratings = reader.read()
    is_told = None not in (choices.get("user_column"), choices.get("item_column"))
    doubts = [each for each in reader.doubts if not (is_told and "user_column" in each.keywords)]
    if doubts and not reader.choices.confirmed:
        raise UserError(
            f"{' '.join(each.text for each in doubts)} The best guess: {reader.sentence} Accept "
            "that "
            f"with confirmed=True, or give {', '.join(each.keywords for each in doubts)}."
        )
    ratings.notes.extend(why_hopeless(ratings))
    named = {"users": users, "items": items, "test": test}
    later = newer if isinstance(newer, list | tuple) else [newer]
    named |= {f"{NEWER}{number}": each for number, each in enumerate(later, 1)}
    given = {role: each for role, each in named.items() if each is not None}
    if beside is None:
        beside = reader.file is not None and reader.file.member is not None
    wanted = ("users", "items") if beside is True else beside or ()
    return add_side_files(ratings, reader, given, wanted)


def describes(file: File) -> str | None:
    """Gives "items" or "users" for a file named like a list of them, if it holds no ratings."""
    if (role := side_role(file.name)) is None:
        return None
    reader = Reader(file, Choices())
    try:
        layout = reader.layout
    except UserError:
        return role
    if not isinstance(layout, Roles):
        return role if isinstance(layout, str) else None
    samples, has_header = reader.outline.samples, reader.outline.header is not None
    is_numbered = samples[0].is_row_numbers and not has_header
    return role if is_numbered or samples[layout.user].distinct_share > 0.9 else None


def add_side_files(
    ratings: Ratings, reader: Reader, given: Mapping[str, Any], beside: Collection[str]
) -> Ratings:
    """The roles in `beside` are looked for. What is found but doesn't fit is noted, and left."""
    nearby = companions(reader.file) if beside and reader.file else {}
    sources = {role: file for role, file in nearby.items() if role in beside} | dict(given)
    newer = {role: "Newer file" for role in sources if role.startswith(NEWER)}
    for role, name in (newer | SIDE_FILES).items():
        if role not in sources:
            continue
        try:
            ratings, report = _add(ratings, reader, role, sources[role])
        except UserError as error:
            if role in given:
                if isinstance(error, Question):
                    raise
                raise UserError(f"The {name.lower()} can't be used. {error}") from error
            report = Report([f"{sources[role].name} was not used. {error}"])
        reader.report.include(report, name)
    return ratings


def _add(ratings: Ratings, reader: Reader, role: str, source: Any) -> tuple[Ratings, Report]:
    if role.startswith(NEWER):
        return with_newer_file(ratings, reader, source)
    if role == "test":
        settled = {name: each for name, each in reader.settled.items() if name != "scale"}
        settled |= {"layout": reader.layout} if isinstance(reader.layout, str) else {}
        choices = replace(reader.choices, member=None, sheet=None, min_ratings=1, **settled)
        test = Reader(source, choices)
        return with_test_file(ratings, test.read()), test.report
    report, choices = (
        Report(),
        Choices(encoding=reader.choices.encoding, decimal=reader.choices.decimal),
    )
    known, join = (ratings.items, with_titles) if role == "items" else (ratings.users, with_people)
    side = read_side_file(source, role.removesuffix("s"), known, choices, report)
    return join(ratings, side), report
