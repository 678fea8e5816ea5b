"""What is to be loaded."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mfcore.errors import UserError
from mfcore.reading import movielens
from mfcore.reading.api import NEWER
from mfcore.reading.companions import companions
from mfcore.reading.files import File
from mfcore.store.datasets import Dataset, Source
from mfcore.store.home import Store

INSISTS = "insists"
_SMALL_BYTES = 8 * 1024**2


@dataclass(frozen=True)
class Request:
    name: str
    # By role: "ratings", one of SIDE_FILES, or NEWER. Roles left out are looked for beside the
    # ratings, and those set to None are not.
    sources: dict[str, Source | None]
    choices: dict[str, Any] = field(default_factory=dict)
    replaces: str | None = None  # a data set that is dropped for the new one, unless it has runs
    edition: str | None = None  # of MovieLens, to download first
    unused: list[str] = field(default_factory=list)  # files that came along, and have no role
    changed: list[str] = field(default_factory=list)  # side files to add, swap or take away
    insists: bool = False  # on those, however few ids they match
    is_previewed: bool = False  # it waits to be confirmed, even if it is plain

    @classmethod
    def again(cls, store: Store, dataset: Dataset) -> Request:
        """To read a data set's files once more."""
        folder = store.datasets.folder(dataset.id)
        sources = {
            role: each._replace(path=str(folder / each.path)) if each and each.is_copy else each
            for role, each in dataset.origin.sources.items()
        }
        return cls(dataset.name, sources, dataset.origin.choices, dataset.id)

    @classmethod
    def download(cls, store: Store, edition: str) -> Request:
        source = Source(f"{edition}.zip", str(store.scratch / f"{edition}.download"))
        return cls(movielens.EDITIONS[edition].label, {"ratings": source}, edition=edition)

    def with_side_files(self, sources: dict[str, Any]) -> Request:
        return replace(self, sources=self.sources | sources, changed=list(sources))

    def with_newer(self, source: Source) -> Request:
        role = f"{NEWER}{1 + sum(role.startswith(NEWER) for role in self.sources)}"
        name = f"{self.name.partition(' + ')[0]} + {source.name}"
        return replace(self.with_side_files({role: source}), name=name)

    @property
    def adds_newer(self) -> bool:
        return any(role.startswith(NEWER) for role in self.changed)

    def answered(self, keyword: str, answer: Any) -> Request:
        if keyword == INSISTS:
            return replace(self, insists=answer)
        return replace(self, choices=self.choices | {keyword: answer})

    def keeps_ratings_of(self, earlier: Dataset) -> bool:
        only_lists = bool(self.changed) and {*self.changed} <= {"items", "users"}
        return only_lists and self.choices == earlier.origin.choices

    @property
    def files(self) -> dict[str, File]:
        return {role: source.file for role, source in self.sources.items() if source}

    def all_files(self) -> list[File]:
        """With those that lie beside the ratings."""
        return [*(companions(self.files["ratings"]) | self.files).values()]

    def discard_uploads(self, store: Store) -> None:
        for source in filter(None, self.sources.values()):
            if source.is_copy and Path(source.path).parent == store.scratch:
                Path(source.path).unlink(missing_ok=True)


def are_small_text(files: list[File]) -> bool:
    """Packed files don't count as small: they may hold a thousand times their size."""
    try:
        sizes = [file.plain_text_size for file in files]
    except UserError:  # the load itself says what is wrong with it, if it is needed at all
        return False
    return None not in sizes and sum(filter(None, sizes)) <= _SMALL_BYTES
