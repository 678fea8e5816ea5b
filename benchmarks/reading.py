"""Reading speed and memory beside pandas: `python -m benchmarks.reading`.

Each reading runs in a fresh process, so that its peak memory is its own.
"""

import argparse
import resource
import statistics
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import mfcore
from benchmarks.common import data_folder, timed
from benchmarks.generated import generated_ratings
from mfcore.jobs.loading import load
from mfcore.jobs.requests import Request
from mfcore.reading.files import CHUNK_BYTES
from mfcore.store.datasets import Source
from mfcore.store.home import Store


def write_files(folder: Path, count: int) -> None:
    """Generated ratings with times, laid out as MovieLens' ratings.csv and ratings.dat are."""
    ratings = generated_ratings(count)
    columns = {
        "userId": ratings.user_rows + 1,
        "movieId": ratings.item_rows + 1,
        "rating": pa.array([f"{n}.0" for n in range(6)]).take(ratings.values.astype(np.int8)),
        "timestamp": np.random.default_rng(0).integers(8 * 10**8, 17 * 10**8, count),
    }
    options = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    pyarrow.csv.write_csv(pa.table(columns), folder / "csv", options)
    with (folder / "csv").open("rb") as commas, (folder / "colons").open("wb") as colons:
        commas.readline()
        while chunk := commas.read(CHUNK_BYTES):
            colons.write(chunk.replace(b",", b"::"))


def with_pandas(path: Path) -> str:
    return f"{len(pd.read_csv(path)):,} rows"


def with_mfcore(path: Path) -> str:
    return repr(mfcore.read_ratings(path))


def into_store(path: Path) -> str:
    """All that the Data page's job does: read, check, chart and save."""
    with tempfile.TemporaryDirectory(dir=path.parent) as home:
        store, moments = Store(Path(home)), []
        request = Request("generated", {"ratings": Source(path.name, str(path), is_copy=False)})
        dataset_id = load(store, request, lambda *_: moments.append(time.perf_counter())).dataset_id
        assert dataset_id
        loaded = time.perf_counter()
        reopening, _ = timed(lambda: store.datasets.ratings(dataset_id))
    return (
        f"loaded in {loaded - moments[0]:.1f} s, with progress at least every "
        f"{np.diff([*moments, loaded]).max():.1f} s; reopened in {reopening:.2f} s"
    )


def measured(read: Callable[[Path], str], path: Path) -> tuple[float, float, str]:
    seconds, result = timed(lambda: read(path))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024**2, result


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--millions", type=float, default=32)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keeps the generated files between runs")
    options = parser.parse_args()
    small = data_folder() / "ml-100k" / "u.data"
    first = in_fresh_process(measured, with_mfcore, small)[0]
    print(f"u.data: {first:.3f} s at first, then {timed(lambda: with_mfcore(small), 9)[0]:.3f} s")
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        if not (folder / "colons").exists():
            in_fresh_process(write_files, folder, int(options.millions * 10**6))
        peer = None
        for name, read, form in (
            ("pandas.read_csv", with_pandas, "csv"),
            ("read_ratings, commas", with_mfcore, "csv"),
            ("read_ratings, ::", with_mfcore, "colons"),
            ("load into the store and reopen", into_store, "csv"),
        ):
            runs = [in_fresh_process(measured, read, folder / form) for _ in range(options.repeats)]
            runs.sort()
            seconds, peak = statistics.median(run[0] for run in runs), max(run[1] for run in runs)
            peer = peer or seconds
            result = runs[len(runs) // 2][2]
            print(f"{name}: {seconds:.1f} s ({seconds / peer:.2f}×), {peak:.2f} GB; {result}")


if __name__ == "__main__":
    main()
