"""Turning files into a stored data set."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mfcore.data.ratings import Ratings
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.jobs.context import JobContext
from mfcore.jobs.requests import INSISTS, Request
from mfcore.numerics.compiled import Step, unwatched
from mfcore.reading import movielens
from mfcore.reading.api import NEWER, SIDE_FILES, add_side_files
from mfcore.reading.choices import Choices, Question
from mfcore.reading.companions import companions
from mfcore.reading.diagnostics import Diagnostics, diagnostics_of
from mfcore.reading.reader import MOST_LEFT_OUT, Reader
from mfcore.reading.report import Report
from mfcore.store.datasets import Dataset, Origin, Source
from mfcore.store.home import Store
from mfcore.text import counted, quoted, shortened

_READING_SHARE = 0.7
_USUAL_MATCH = 0.5
_OF_ONE_FILE = ("member", "sheet", "encoding", "separator", "overlaps")
_TABLES = {"items": "item_table", "users": "user_table"}


class Asked(NamedTuple):
    prompt: str
    answers: dict[str, Any]  # the first is the best guess


@dataclass(frozen=True)
class Outcome:
    """A new data set, or else why there is none."""

    dataset_id: str | None = None
    problem: str = ""
    keyword: str = ""  # of the Choices, if the problem is a question
    answers: dict[str, Any] = field(default_factory=dict)
    understood: Diagnostics = field(default_factory=Diagnostics)
    # Without a data set or a problem, the reading waits to be confirmed. These are by keyword.
    guesses: dict[str, Any] = field(default_factory=dict)
    questions: dict[str, Asked] = field(default_factory=dict)


def load_task(context: JobContext, request: Request) -> Outcome:
    return load(context.store, request, context.step)


def load(store: Store, request: Request, step: Step = unwatched) -> Outcome:
    if request.edition:
        source = request.files["ratings"]
        text = f"Downloading {request.name}"
        movielens.download(request.edition, Path(str(source.content)), lambda at: step(at, text))
    earlier = store.datasets.get(request.replaces) if request.replaces else None
    try:
        if earlier and request.keeps_ratings_of(earlier):
            return _add_lists(store, earlier, request)
        return _load_ratings(store, request, earlier, step)
    except Question as question:
        return Outcome(None, question.prompt, question.keyword, question.answers)


def _load_ratings(store: Store, request: Request, earlier: Dataset | None, step: Step) -> Outcome:
    """Reads by the best guess. Unless that is beyond doubt or confirmed, it is only shown."""
    reader = Reader(request.files["ratings"], Choices(**request.choices))
    known = None if request.choices or earlier else _with_the_same_columns(store, reader)
    guesses = (
        {name: each for name, each in known.choices.items() if name not in _OF_ONE_FILE}
        if known
        else {}
    )
    questions: dict[str, Asked] = {}
    while True:
        reader = Reader(reader.source, Choices(**request.choices | guesses))
        try:
            ratings = reader.read(partial(_report, step, reader.source.name))
            break
        except Question as question:
            questions[question.keyword] = Asked(question.prompt, question.answers)
            guesses[question.keyword] = next(iter(question.answers.values()))
        except UserError as error:
            return Outcome(problem=str(error), understood=diagnostics_of(reader))
    understood = diagnostics_of(reader, ratings)
    if ratings.user_count == len(ratings):
        problem = (
            f"There is too little overlap to learn from: in {counted(len(ratings), 'rating')}, no "
            f"user comes twice. {reader.sentence} Check that it is the right file, and that the "
            "columns have the right roles."
        )
        return Outcome(problem=problem, understood=understood)
    if known:  # what was accepted last time stands, but anything new is asked
        is_worse = understood.left_out > known.understood.left_out + MOST_LEFT_OUT
        has_news = any("_column" not in each.keywords for each in reader.doubts)
        is_settled = not (is_worse or has_news)
    else:
        is_plain = understood.is_plain or request.adds_newer
        is_settled = reader.choices.confirmed or (is_plain and not request.is_previewed)
    if questions or not is_settled:
        return Outcome(understood=understood, guesses=guesses, questions=questions)
    if known:
        ratings.notes.append("Read it as you confirmed for an earlier file with the same columns.")
    try:
        request = replace(request, choices=request.choices | guesses)
        ratings, request = _with_side_files(ratings, reader, request, earlier, step)
        _ask_if_few_match(ratings, request)
        if (
            earlier
            and request.adds_newer
            and len(ratings.log.values) == (earlier.event_count or earlier.rating_count)
        ):
            raise UserError("It holds nothing that the data set lacks. Export a later period.")
    except Question:
        raise
    except UserError as error:
        return Outcome(
            problem=str(error), understood=Diagnostics() if request.changed else understood
        )
    step(0.9, "Saving")
    drops = earlier is not None and _is_superseded(earlier, request, False)
    return _save(store, request, reader.report, ratings, understood, drops)


def _report(step: Step, name: str, share: float) -> None:
    step(share * _READING_SHARE, f"Reading {name}" if share < 1 else "Checking the ratings")


def _with_the_same_columns(store: Store, reader: Reader) -> Origin | None:
    with suppress(UserError):
        names = [shortened(name, 80) for name in reader.outline.names]
        for origin in (each.origin for each in store.datasets.all()):
            if (
                any(names)
                and origin.choices.get("confirmed")
                and origin.understood.columns == names
            ):
                return origin
    return None


def _add_lists(store: Store, earlier: Dataset, request: Request) -> Outcome:
    reader = Reader(request.files["ratings"], Choices(**request.choices))
    try:
        ratings = _describe_stored(store, earlier, reader, request)
    except Question:
        raise
    except UserError as error:
        return Outcome(problem=str(error))
    _ask_if_few_match(ratings, request)
    is_new = all(
        request.sources[role] and _TABLES[role] not in earlier.side_tables
        for role in request.changed
    )
    stays = earlier if is_new and store.datasets.work_on(earlier.id) else None
    if (
        stays and ratings.item_table is not None
    ):  # its runs have no rows for items that nobody rated
        items = store.datasets.ratings(earlier.id).items
        ratings = replace(ratings, items=items, item_table=ratings.item_table[: len(items)])
    drops = _is_superseded(earlier, request, True)
    return _save(store, request, reader.report, ratings, earlier.origin.understood, drops, stays)


def _with_side_files(
    ratings: Ratings, reader: Reader, request: Request, earlier: Dataset | None, step: Step
) -> tuple[Ratings, Request]:
    """The request comes back with every file that was read, and each is to be kept."""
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
        if file.member is None and role in _side_roles(ratings, reader.report)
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
        rated = Vocabulary(ratings.items.ids[: ratings.log.item_rows.max() + 1])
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
    if request.adds_newer:
        return False
    if any(request.sources[role] for role in {*request.changed} & {*earlier.origin.side_files}):
        return False
    # A data set of release 0.1 may name the user's own file, which may have changed since.
    return keeps_ratings or all(each.is_copy for each in earlier.origin.sources.values() if each)


def _side_roles(ratings: Ratings, report: Report) -> list[str]:
    held = {"items": ratings.item_table, "users": ratings.user_table, "test": ratings.in_test_file}
    # Titles may also come from the ratings file itself.
    has_file = any(note.startswith(f"{SIDE_FILES['items']}: Matched") for note in report.notes)
    return [role for role in SIDE_FILES if held[role] is not None and (has_file or role != "items")]


def _save(
    store: Store,
    request: Request,
    report: Report,
    ratings: Ratings,
    understood: Diagnostics,
    drops_earlier: bool,
    in_place: Dataset | None = None,
) -> Outcome:
    sources, copies = dict(request.sources), {}
    for role, source in request.sources.items():
        if source and source.is_copy:
            copies[f"{role}.source"] = Path(source.path)
            sources[role] = source._replace(path=f"{role}.source")
    side_files = _side_roles(ratings, report)
    names = {role: file.name for role, file in request.files.items()}
    beside = [role for role in side_files if role not in names]
    nearby = {"beside": beside} if beside or understood.members else {}
    if newer := [names.pop(role) for role in [*names] if role.startswith(NEWER)]:
        nearby["newer"] = newer
    earlier = store.datasets.get(request.replaces) if request.replaces else None
    origin = Origin(
        file=names.pop("ratings"),
        keywords=names | nearby | request.choices,
        sources=sources,
        choices=request.choices,
        understood=understood,
        side_files=side_files,
        skipped_count=report.skipped_count,
        extends=earlier.origin.extends if earlier and not request.adds_newer else request.replaces,
    )
    tables = {"skipped": report.skipped} if report.skipped_count else {}
    if in_place:
        origin = replace(origin, replaces=in_place.origin.replaces)
        store.datasets.describe(in_place.id, ratings, origin, tables, copies)
    replaces = request.replaces if drops_earlier else None
    dataset = in_place or store.datasets.add(
        ratings,
        request.name,
        origin,
        None,
        tables,
        copies,
        replaces,
        store.datasets.rules(earlier) if earlier else None,
    )
    request.discard_uploads(store)
    return Outcome(dataset.id)
