"""Turning files into a stored data set."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from mfcore.data import movielens
from mfcore.data.ratings import Ratings
from mfcore.data.reading.choices import Choices, Question
from mfcore.data.reading.companions import companions
from mfcore.data.reading.files import File
from mfcore.data.reading.reader import Reader
from mfcore.data.reading.report import counted, quoted
from mfcore.data.reading.together import SIDE_FILES, add_side_files
from mfcore.data.reading.understanding import understand
from mfcore.errors import UserError
from mfcore.jobs.context import JobContext
from mfcore.store.datasets import Dataset
from mfcore.store.home import Store

type Step = Callable[[float, str], None]
_QUICK_BYTES = 8 * 1024**2
_READING_SHARE = 0.7


class Source(NamedTuple):
    name: str
    path: str
    is_copy: bool = True  # an upload or a download, which its data set keeps; else the user's own

    @property
    def file(self) -> File:
        return File(self.name, Path(self.path))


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
        return first.with_sources(copies)

    @classmethod
    def download(cls, store: Store, edition: str) -> Request:
        source = Source(f"{edition}.zip", str(store.scratch / f"{edition}.download"))
        return cls(movielens.EDITIONS[edition].label, {"ratings": source}, edition=edition)

    def with_sources(self, sources: dict[str, Any]) -> Request:
        return replace(self, sources=self.sources | sources)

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
    sizes = [file.plain_text_size for file in files]
    return None not in sizes and sum(filter(None, sizes)) <= _QUICK_BYTES


def load_task(context: JobContext, **request: Any) -> dict[str, Any]:
    return asdict(load(context.store, Request(**request), context.step))


def load(store: Store, request: Request, step: Step = lambda share, text: None) -> Outcome:
    source = request.files["ratings"]
    if request.edition:
        text = f"Downloading {request.name}"
        movielens.download(request.edition, Path(str(source.content)), lambda at: step(at, text))
    reader = Reader(source, Choices(**request.choices))
    try:
        ratings = _read(reader, request, step)
    except Question as question:
        understood = asdict(understand(reader))
        return Outcome(None, question.prompt, question.keyword, question.answers, understood)
    except UserError as error:
        return Outcome(problem=str(error), understood=asdict(understand(reader)))
    step(0.9, "Saving")
    dataset = _save(store, request, reader, ratings)
    discard_uploads(store, request)
    if request.replaces:
        store.datasets.remove_if_unused(request.replaces)
    return Outcome(dataset.id)


def discard_uploads(store: Store, request: Request) -> None:
    for source in filter(None, request.sources.values()):
        if source.is_copy and Path(source.path).parent == store.scratch:
            Path(source.path).unlink(missing_ok=True)


def _read(reader: Reader, request: Request, step: Step) -> Ratings:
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
    return add_side_files(ratings, reader, request.files, SIDE_FILES.keys() - request.sources)


def _save(store: Store, request: Request, reader: Reader, ratings: Ratings) -> Dataset:
    sources, copies = dict(request.sources), {}
    for role, source in request.sources.items():
        if source and source.is_copy:
            copies[f"{role}.source"] = Path(source.path)
            sources[role] = source._replace(path=f"{role}.source")
    has_side_file = {
        "items": ratings.item_table,
        "users": ratings.user_table,
        "test": ratings.in_test_file,
    }
    side_files = [role for role in SIDE_FILES if has_side_file[role] is not None]
    names = {role: file.name for role, file in request.files.items()}
    beside = [role for role in side_files if role not in names]
    nearby = {"beside": beside} if beside or reader.source.members else {}
    origin = {
        # read_ratings(file, **keywords) gives the same ratings.
        "file": names.pop("ratings"),
        "keywords": names | nearby | request.choices,
        "sources": sources,
        "choices": request.choices,
        "understood": asdict(understand(reader, ratings)),
        "side_files": side_files,
        "skipped_count": reader.report.skipped_count,
    }
    tables = {"skipped": reader.report.skipped} if reader.report.skipped_count else {}
    return store.datasets.add(ratings, request.name, origin, tables=tables, files=copies)
