"""Turning files into a stored data set."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.jobs.context import JobContext
from mfcore.jobs.requests import INSISTS, Request
from mfcore.numerics.compiled import Step, unwatched
from mfcore.reading import movielens
from mfcore.reading.api import SIDE_FILES, add_side_files
from mfcore.reading.choices import Choices, Question
from mfcore.reading.companions import companions
from mfcore.reading.diagnostics import Diagnostics, diagnostics_of
from mfcore.reading.reader import Reader
from mfcore.reading.report import Report
from mfcore.store.datasets import Dataset, Origin, Source
from mfcore.store.home import Store
from mfcore.text import counted, quoted

_READING_SHARE = 0.7
_USUAL_MATCH = 0.5


@dataclass(frozen=True)
class Outcome:
    """A new data set, or else why there is none."""

    dataset_id: str | None = None
    problem: str = ""
    keyword: str = ""  # of the Choices, if the problem is a question
    answers: dict[str, Any] = field(default_factory=dict)
    understood: Diagnostics = field(default_factory=Diagnostics)


def load_task(context: JobContext, request: Request) -> Outcome:
    return load(context.store, request, context.step)


def load(store: Store, request: Request, step: Step = unwatched) -> Outcome:
    source = request.files["ratings"]
    if request.edition:
        text = f"Downloading {request.name}"
        movielens.download(request.edition, Path(str(source.content)), lambda at: step(at, text))
    earlier = store.datasets.get(request.replaces) if request.replaces else None
    reader = Reader(source, Choices(**request.choices))
    keeps_ratings = earlier is not None and request.keeps_ratings_of(earlier)
    try:
        if earlier and keeps_ratings:
            ratings = _describe_stored(store, earlier, reader, request)
            understood = earlier.origin.understood
        else:
            ratings, request = _read(reader, request, earlier, step)
            understood = diagnostics_of(reader, ratings)
        _ask_if_few_match(ratings, request)
    except UserError as error:
        understood = Diagnostics() if keeps_ratings else diagnostics_of(reader)
        if isinstance(error, Question):
            return Outcome(None, error.prompt, error.keyword, error.answers, understood)
        return Outcome(problem=str(error), understood=understood)
    step(0.9, "Saving")
    drops = earlier is not None and _is_superseded(earlier, request, keeps_ratings)
    dataset = _save(store, request, reader.report, ratings, understood, drops)
    request.discard_uploads(store)
    return Outcome(dataset.id)


def _read(
    reader: Reader, request: Request, earlier: Dataset | None, step: Step
) -> tuple[Ratings, Request]:
    """The request comes back with every file that was read, and each is to be kept."""

    def progress(share: float) -> None:
        text = f"Reading {reader.source.name}" if share < 1 else "Checking the ratings"
        step(share * _READING_SHARE, text)

    progress(0)
    ratings = reader.read(progress)
    if ratings.user_count == len(ratings):
        raise UserError(
            f"There is too little overlap to learn from: in {counted(len(ratings), 'rating')}, no "
            f"user comes twice. {reader.sentence} Check that it is the right file, and that the "
            "columns have the right roles."
        )
    step(0.85, "Looking for titles and users")
    ratings.notes.extend(
        f"{quoted(name)} was not used. It can be added as a titles, users or test file."
        for name in request.unused
    )
    assert reader.file is not None
    nearby = {
        role: file for role, file in companions(reader.file).items() if role not in request.sources
    }
    # What the earlier reading used is not left out with a mere note.
    used = earlier.origin.side_files if earlier else ()
    needed = {role: file for role, file in nearby.items() if role in used}
    ratings = add_side_files(ratings, reader, needed | request.files, nearby)
    found = {
        role: Source(file.name, str(file.content))
        for role, file in nearby.items()
        if file.member is None and role in _side_roles(ratings)
    }
    kept = {role: each and each._replace(is_copy=True) for role, each in request.sources.items()}
    return ratings, replace(request, sources=kept | found)


def _describe_stored(store: Store, earlier: Dataset, reader: Reader, request: Request) -> Ratings:
    """Titles and users join the stored ratings, whatever has become of their file."""
    ratings = store.datasets.ratings(earlier.id)
    skipped = earlier.origin.skipped_count
    listed = [store.datasets.table(earlier.id, "skipped")] if skipped else []
    reader.report = Report(list(ratings.notes), skipped, listed)
    for role in request.changed:
        reader.report.exclude(SIDE_FILES[role])
    ratings = replace(ratings, notes=reader.report.notes)
    if "items" in request.changed:
        rated = Vocabulary(ratings.items.ids[: ratings.item_count])
        ratings = replace(ratings, items=rated, item_table=None)
    if "users" in request.changed:
        ratings = replace(ratings, user_table=None)
    given = {role: file for role, file in request.files.items() if role in request.changed}
    return add_side_files(ratings, reader, given, ())


def _ask_if_few_match(ratings: Ratings, request: Request) -> None:
    for role, table, count in (
        ("items", ratings.item_table, ratings.item_count),
        ("users", ratings.user_table, ratings.user_count),
    ):
        if role in request.changed and table is not None and not request.insists:
            matched = int(table[:count].notna().any(axis="columns").sum())
            if matched < _USUAL_MATCH * count:
                raise Question(
                    f"{quoted(request.files[role].name)} describes only {matched:,} of the "
                    f"{count:,} {role}, so it may belong with other ratings. Nothing has been "
                    "changed.",
                    INSISTS,
                    {"Use it anyway": True},
                )


def _is_superseded(earlier: Dataset, request: Request, keeps_ratings: bool) -> bool:
    """Whether it holds nothing that the new data set couldn't be turned back into."""
    if any(request.sources[role] for role in {*request.changed} & {*earlier.origin.side_files}):
        return False
    # A data set of release 0.1 may name the user's own file, which may have changed since.
    return keeps_ratings or all(each.is_copy for each in earlier.origin.sources.values() if each)


def _side_roles(ratings: Ratings) -> list[str]:
    held = {"items": ratings.item_table, "users": ratings.user_table, "test": ratings.in_test_file}
    return [role for role in SIDE_FILES if held[role] is not None]


def _save(
    store: Store,
    request: Request,
    report: Report,
    ratings: Ratings,
    understood: Diagnostics,
    drops_earlier: bool,
) -> Dataset:
    sources, copies = dict(request.sources), {}
    for role, source in request.sources.items():
        if source and source.is_copy:
            copies[f"{role}.source"] = Path(source.path)
            sources[role] = source._replace(path=f"{role}.source")
    side_files = _side_roles(ratings)
    names = {role: file.name for role, file in request.files.items()}
    beside = [role for role in side_files if role not in names]
    nearby = {"beside": beside} if beside or understood.members else {}
    origin = Origin(
        file=names.pop("ratings"),
        keywords=names | nearby | request.choices,
        sources=sources,
        choices=request.choices,
        understood=understood,
        side_files=side_files,
        skipped_count=report.skipped_count,
    )
    return store.datasets.add(
        ratings,
        request.name,
        origin,
        tables={"skipped": report.skipped} if report.skipped_count else {},
        files=copies,
        replaces=request.replaces if drops_earlier else None,
    )
