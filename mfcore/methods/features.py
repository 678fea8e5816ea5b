"""What is known about a user or an item before looking at any rating's value."""

import numpy as np
import pandas as pd

from mfcore.arrays import Array, Floats
from mfcore.compiled import in_parallel, kernel
from mfcore.lanes import LANES, load, padded_table, store
from mfcore.methods.neighbours import Neighbours

X = dict(nf=64, iters=2, pw=0.5, ipw=0.0, sv=1.0, rff=0, bw=1.0, norm=0, time=0, cnt=1, rd=16, lap=0, ks=0.5, pop=0, lin=1, join=0, skip=0)


def sum_neighbours(neighbours: Neighbours, vectors: Array) -> Floats:
    table = padded_table(*vectors.shape)
    table[:, : vectors.shape[1]] = vectors
    sums = padded_table(len(neighbours.starts) - 1, vectors.shape[1])
    parts = neighbours.parts()
    in_parallel(lambda p: _sum_neighbours(neighbours.of(parts[p]), table, sums[parts[p]]), len(parts))
    return sums[:, : vectors.shape[1]]


@kernel
def _sum_neighbours(neighbours: Neighbours, table: Floats, sums: Floats) -> None:
    for row in range(len(sums)):
        for other in neighbours.others[neighbours.starts[row] : neighbours.starts[row + 1]]:
            for column in range(0, table.shape[1], LANES):
                store(sums, row, column, load(sums, row, column) + load(table, other, column))


def _orthonormal(vectors):
    strengths, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    kept = np.flatnonzero(strengths > 1e-6 * strengths[-1])[::-1]
    return vectors @ (axes[:, kept] / np.sqrt(strengths[kept])).astype(np.float32), np.sqrt(strengths[kept])


def company(own: Neighbours, other: Neighbours, random):
    counts, other_counts = np.diff(own.starts), np.diff(other.starts)
    weights = (np.maximum(counts, 1) ** -X["pw"]).astype(np.float32)[:, None]
    ow = (np.maximum(other_counts, 1) ** -X["ipw"]).astype(np.float32)[:, None]
    vectors = random.standard_normal((len(counts), X["nf"]), dtype=np.float32)
    for _ in range(X["iters"]):
        basis, _ = _orthonormal(ow * sum_neighbours(other, weights * vectors))
        vectors, strengths = _orthonormal(weights * sum_neighbours(own, ow * basis))
    return vectors * (strengths ** X["sv"]).astype(np.float32)


def attributes(table):
    columns = []
    for name, column in table.items():
        if name == "title":
            continue
        if pd.api.types.is_numeric_dtype(column):
            ranks = column.rank(pct=True).to_numpy(dtype=float, na_value=np.nan)
            columns.append(np.nan_to_num(np.maximum(0, 1 - 4 * np.abs(ranks[:, None] - np.linspace(0, 1, 5)))))
        else:
            codes, distinct = pd.factorize(column)
            if len(distinct) > 0.5 * len(column):
                continue
            flags = pd.Series(distinct).astype(str).str.get_dummies("|").to_numpy()
            columns.append(np.vstack([flags, np.zeros(flags.shape[1])])[codes])
    return columns


def features(own, other, table, random, rows=None, times=None):
    counts = np.diff(own.starts)
    rated = counts > 0
    def std(b):
        b = b - b[rated].mean(0)
        return b / (np.sqrt((b[rated] ** 2).mean()) + 1e-9)
    c = company(own, other, random)
    lc = np.log(np.maximum(counts, 1))[:, None]
    blocks = [std(lc), std(c)]
    if X["cnt"] > 1:
        blocks.append(std(attributes(pd.DataFrame({"c": counts}))[0]))
    if X["rff"]:
        e = c[:, X["skip"] : X["rd"]]
        e = e / (np.linalg.norm(e, axis=1, keepdims=True) + 1e-9)
        if X["join"] and table is not None:
            e = np.hstack([e] + [X["join"] * b / np.sqrt((b**2).sum(1).mean()) for b in attributes(table)])
        e = e - e.mean(0)
        e /= np.sqrt((e**2).sum(1).mean())
        centres = e[random.choice(len(e), min(X["rff"], len(e)), replace=False)]
        d = (e**2).sum(1)[:, None] + (centres**2).sum(1) - 2 * e @ centres.T
        k = std(np.exp(-d / X["bw"]))
        if X["lap"]:
            k = std(np.exp(-np.sqrt(np.maximum(d, 0)) / X["bw"]))
        v, s = _orthonormal(k)
        blocks.append(std(v * s**X["ks"]))
    if X["norm"]:
        blocks.append(std(c / (np.linalg.norm(c, axis=1, keepdims=True) + 1e-9)))
    if X["pop"]:
        m = sum_neighbours(own, np.log(np.maximum(np.diff(other.starts), 1))[:, None]) / np.maximum(counts, 1)[:, None]
        blocks.append(std(m))
    if X["lin"] == 0:
        del blocks[1]
    if X["time"] and times is not None:
        t = pd.Series(times).groupby(rows)
        blocks += [std(b) for b in attributes(pd.DataFrame({"a": t.mean(), "b": t.std(), "c": t.min()}).reindex(range(len(counts))))]
    if table is not None:
        blocks += [std(b) for b in attributes(table)]
    out = np.hstack([np.ones((len(counts), 1)), *blocks], dtype=np.float32)
    return out, np.repeat(np.arange(len(blocks) + 1), [1] + [b.shape[1] for b in blocks])
