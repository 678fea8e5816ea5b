"""The items as people know them: by fame, title, genre and year."""

from collections.abc import Iterable
from functools import cached_property
from numbers import Real

import numpy as np
import pandas as pd

from mfcore.data.ratings import Ratings
from mfcore.errors import UserError
from mfcore.numerics.arrays import Array, Rows
from mfcore.numerics.csr import CSR
from mfcore.text import ARTICLES

# With fewer training ratings than this, an item's place among the others is mostly chance.
ENOUGH_RATINGS = 20
# Where hardly any item has that many, this many of the most rated ones stand in.
_LEAST_ESTABLISHED = 50
# This many of the most rated items are taken to be known to most people.
FAMOUS = 300
_MOST_TWINS = 3
_STRAY_YEARS = 0.02


class Catalogue:
    def __init__(self, ratings: Ratings) -> None:
        self._ratings = ratings

    @cached_property
    def by_fame(self) -> Rows:
        """Every item with a training rating, the most rated first."""
        order = np.argsort(-self._ratings.per_item, kind="stable").astype(np.int32)
        return order[: self._ratings.item_count]

    @cached_property
    def established(self) -> Rows:
        """The start of `by_fame`: items that are not rarely rated."""
        counts = self._ratings.per_item
        stand_ins = min(_LEAST_ESTABLISHED, int(np.count_nonzero(counts > counts.max() / 4)))
        return self.by_fame[: max(int(np.count_nonzero(counts >= ENOUGH_RATINGS)), stand_ins)]

    @cached_property
    def years(self) -> Array:
        """Each item's year, or NaN."""
        return np.asarray(self._column("year"), dtype=np.float64)

    @cached_property
    def year_span(self) -> tuple[int, int] | None:
        """None where only a stray few titles end in something like a year."""
        years = self.years[self.by_fame]
        years = years[~np.isnan(years)]
        if len(years) <= _STRAY_YEARS * len(self.by_fame):
            return None
        return int(years.min()), int(years.max())

    @cached_property
    def genres(self) -> list[str]:
        return sorted({genre for mix in self._genre_mixes[1] for genre in mix})

    def genres_of(self, item_rows: Rows) -> list[list[str]]:
        codes, mixes = self._genre_mixes
        return [mixes[code] for code in codes[item_rows]]

    def matching(self, genres: Iterable[str] | str, years: tuple[float, float] | None) -> Array:
        """A mask of the items that may be listed, with any of these genres, and such a year."""
        mask = self._ratings.listable.copy()
        if wanted := {
            genre.casefold() for genre in ([genres] if isinstance(genres, str) else genres)
        }:
            if missing := wanted - {genre.casefold() for genre in self.genres}:
                choices = ", ".join(self.genres) or "none, as no titles file gave any"
                raise UserError(f"There is no genre {min(missing)!r}. The genres are: {choices}.")
            codes, mixes = self._genre_mixes
            mask &= np.array([not wanted.isdisjoint(map(str.casefold, m)) for m in mixes])[codes]
        if years is not None:
            if self.year_span is None:
                raise UserError("These items have no years. Add a titles file that gives them.")
            if np.shape(years) != (2,) or not all(isinstance(year, Real) for year in years):
                raise UserError(f"years must be a pair, such as (1990, 1999), not {years!r}.")
            mask &= (self.years >= years[0]) & (self.years <= years[1])
        return mask

    def search(self, text: str, n: int | None = None, any_item: bool = False) -> Rows:
        """Items with this id, or whose title has every word, whatever its case, accents or article.

        An exact match comes first, and then the best known. `any_item` also finds those that
        nobody has rated.
        """
        counts, wanted = self._ratings.per_item, _plain(pd.Index([text], dtype="str"))[0]
        titles, found = self._plain_titles, np.ones(len(counts), bool)
        for word in wanted.split():
            found &= titles.str.contains(word, regex=False)
        is_id = self._ratings.items.ids.str.lower() == text.lower()
        rows = np.flatnonzero((found | is_id) & ((counts > 0) | any_item)).astype(np.int32)
        is_exact = (
            is_id[rows] | (titles[rows] == wanted) | titles[rows].str.startswith(f"{wanted} (")
        )
        return rows[np.lexsort((-counts[rows], ~is_exact))][:n]

    @cached_property
    def twins(self) -> CSR:
        """For each item, all those of its title and year, itself included. Empty for most."""
        count = len(self._ratings.items)
        rows = np.arange(count if self._ratings.item_table is not None else 0, dtype=np.int32)
        table = pd.DataFrame(
            {"row": rows, "title": self._ratings.titles[rows], "year": self.years[rows]}
        )
        sizes = table.groupby(["title", "year"], dropna=False)["row"].transform("size")
        # A title that many share says no more than "Gift card" does.
        table = table[sizes.between(2, _MOST_TWINS)]
        own, other = (
            table.merge(table, on=["title", "year"])[["row_x", "row_y"]].to_numpy(np.int32).T
        )
        return CSR.of(own.copy(), other.copy(), np.zeros(len(own), np.float32), count)

    @cached_property
    def _plain_titles(self) -> pd.Index:
        return _plain(self._ratings.titles)

    @cached_property
    def _genre_mixes(self) -> tuple[Array, list[list[str]]]:
        """Each item's place in a list of the distinct sets of genres, whose last one is empty."""
        codes, mixes = pd.factorize(self._column("genres"))
        return codes, [*([genre for genre in mix.split("|") if genre] for mix in mixes), []]

    def _column(self, name: str) -> pd.Series:
        table = self._ratings.item_table
        if table is None or name not in table:
            return pd.Series(np.full(len(self._ratings.items), np.nan))
        return table[name]


def _plain(texts: pd.Index) -> pd.Index:
    texts = texts.str.normalize("NFKD").str.replace("[\u0300-\u036f]", "", regex=True).str.lower()
    late = texts.str.replace(rf", (?:{ARTICLES.lower()})( \(|$)", r"\1", regex=True)
    return late.str.replace(rf"^(?:(?:{ARTICLES.lower()}) |l')(.)", r"\1", regex=True)
