"""Turning files into a stored data set."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from mfcore.data import movielens
from mfcore.data.ratings import Ratings
from mfcore.data.reading.choices import Choices, Question
from mfcore.data.reading.companions import companions
from mfcore.data.reading.files import File, readable
from mfcore.data.reading.reader import Reader
from mfcore.data.reading.report import Report, counted, quoted
from mfcore.data.reading.together import SIDE_FILES, add_side_files
from mfcore.data.reading.understanding import understand
from mfcore.data.vocabulary import Vocabulary
from mfcore.errors import UserError
from mfcore.jobs.context import JobContext
from mfcore.store.datasets import Dataset
from mfcore.store.home import Store

type Step = Callable[[float, str], None]
_QUICK_BYTES = 8 * 1024**2
_READING_SHARE = 0.7
_USUAL_MATCH = 0.5
_INSISTS = "insists"


class Source(NamedTuple):
    name: str
    path: str
    is_copy: bool = True  # False for the user's own file, until its data set has a copy

    @property
    def file(self) -> File:
        return File(readable(self.name), Path(self.path))


@dataclass(frozen=True)
class Request:
    """What to load. It passes through JSON."""

    name: str
    # By role: "ratings" or one of SIDE_FILES. Roles left out are looked for beside the ratings,
    # and those set to None are not.
    sources: dict[str, Source | None]
    choices: dict[str, Any] = field(default_factory=dict)
    replaces: str | None = None  # a data set that is dropped for the new one, unless it has runs
    edition: str | None = None  # of MovieLens, to download first
    unused: list[str] = field(default_factory=list)  # files that came along, and have no role
    changed: list[str] = field(default_factory=list)  # side files to add, swap or take away
    insists: bool = False  # on those, however few ids they match

    def __post_init__(self) -> None:
        sources = {role: each and Source(*each) for role, each in self.sources.items()}
        object.__setattr__(self, "sources", sources)

    @classmethod
    def again(cls, store: Store, dataset: Dataset) -> Request:
        """To read a data set's files once more."""
        first = cls(dataset.name, dataset.origin["sources"], dataset.origin["choices"], dataset.id)
        folder = store.datasets.folder(dataset.id)
        copies = {
            role: source._replace(path=str(folder / source.path))
            for role, source in first.sources.items()
            if source and source.is_copy
        }
        return replace(first, sources=first.sources | copies)

    @classmethod
    def download(cls, store: Store, edition: str) -> Request:
        source = Source(f"{edition}.zip", str(store.scratch / f"{edition}.download"))
        return cls(movielens.EDITIONS[edition].label, {"ratings": source}, edition=edition)

    def with_side_files(self, sources: dict[str, Any]) -> Request:
        return replace(self, sources=self.sources | sources, changed=list(sources))

    def answered(self, keyword: str, answer: Any) -> Request:
        if keyword == _INSISTS:
            return replace(self, insists=answer)
        return replace(self, choices=self.choices | {keyword: answer})

    def keeps_ratings_of(self, earlier: Dataset) -> bool:
        only_lists = bool(self.changed) and "test" not in self.changed
        return only_lists and self.choices == earlier.origin["choices"]

    @property
    def files(self) -> dict[str, File]:
        return {role: source.file for role, source in self.sources.items() if source}

    @property
    def is_quick(self) -> bool:
        """Whether it takes less time than handing it to a worker would."""
        files = self.files
        return not self.edition and are_small_text(
            [*(companions(files["ratings"]) | files).values()]
        )


@dataclass(frozen=True)
class Outcome:
    """A new data set, or else why there is none. It passes through JSON."""

    dataset_id: str | None = None
    problem: str = ""
    keyword: str = ""  # of the Choices, if the problem is a question
    answers: dict[str, Any] = field(default_factory=dict)
    understood: dict[str, Any] = field(default_factory=dict)


def are_small_text(files: list[File]) -> bool:
    """Packed files don't count as small: they may hold a thousand times their size."""
    try:
        sizes = [file.plain_text_size for file in files]
    except UserError:  # the load itself says what is wrong with it, if it is needed at all
        return False
    return None not in sizes and sum(filter(None, sizes)) <= _QUICK_BYTES


def load_task(context: JobContext, **request: Any) -> dict[str, Any]:
    return asdict(load(context.store, Request(**request), context.step))


def load(store: Store, request: Request, step: Step = lambda share, text: None) -> Outcome:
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
            understood = earlier.origin["understood"]
        else:
            ratings, request = _read(reader, request, earlier, step)
            understood = asdict(understand(reader, ratings))
        _ask_if_few_match(ratings, request)
    except UserError as error:
        understood = {} if keeps_ratings else asdict(understand(reader))
        if isinstance(error, Question):
            return Outcome(None, error.prompt, error.keyword, error.answers, understood)
        return Outcome(problem=str(error), understood=understood)
    step(0.9, "Saving")
    drops = earlier is not None and _is_superseded(earlier, request, keeps_ratings)
    dataset = _save(store, request, reader.report, ratings, understood, drops)
    discard_uploads(store, request)
    return Outcome(dataset.id)


def discard_uploads(store: Store, request: Request) -> None:
    for source in filter(None, request.sources.values()):
        if source.is_copy and Path(source.path).parent == store.scratch:
            Path(source.path).unlink(missing_ok=True)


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
    used = earlier.origin["side_files"] if earlier else ()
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
    skipped = earlier.origin["skipped_count"]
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
                    _INSISTS,
                    {"Use it anyway": True},
                )


def _is_superseded(earlier: Dataset, request: Request, keeps_ratings: bool) -> bool:
    """Whether it holds nothing that the new data set couldn't be turned back into."""
    if any(request.sources[role] for role in {*request.changed} & {*earlier.origin["side_files"]}):
        return False
    # A data set of release 0.1 may name the user's own file, which may have changed since.
    sources = [Source(*each) for each in earlier.origin["sources"].values() if each]
    return keeps_ratings or all(source.is_copy for source in sources)


def _side_roles(ratings: Ratings) -> list[str]:
    held = {"items": ratings.item_table, "users": ratings.user_table, "test": ratings.in_test_file}
    return [role for role in SIDE_FILES if held[role] is not None]


def _save(
    store: Store,
    request: Request,
    report: Report,
    ratings: Ratings,
    understood: dict[str, Any],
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
    nearby = {"beside": beside} if beside or understood["members"] else {}
    origin = {
        # read_ratings(file, **keywords) gives the same ratings.
        "file": names.pop("ratings"),
        "keywords": names | nearby | request.choices,
        "sources": sources,
        "choices": request.choices,
        "understood": understood,
        "side_files": side_files,
        "skipped_count": report.skipped_count,
    }
    return store.datasets.add(
        ratings,
        request.name,
        origin,
        tables={"skipped": report.skipped} if report.skipped_count else {},
        files=copies,
        replaces=request.replaces if drops_earlier else None,
    )
