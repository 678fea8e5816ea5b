"""One Gibbs draw of each row of a table, given the other table.

A row is [K tastes, bias, trust], where trust is the square root of the row's noise precision.
"""

import numpy as np

from mfcore.arrays import Array, Floats
from mfcore.compiled import kernel
from mfcore.lanes import LANES, load, padded_table, repeated, store, total
from mfcore.methods.neighbours import Neighbours

_BATCH = 96  # neighbours gathered at a time: they stay in the fastest cache


def draw_rows(
    table, others, neighbours, precision, pulls, strengths, noise, typical, overshoot
):
    rows, width = table.shape
    means = np.empty_like(pulls)
    misses, doubts = np.empty((2, rows), dtype=np.float32)
    scratch = tuple(padded_table(height, width) for height in (_BATCH, width, width, 3))
    _draw_rows(table, others, neighbours, precision, pulls, strengths, noise, typical, np.float32(overshoot), scratch, means, misses, doubts)
    return means, misses, doubts


@kernel
def _draw_rows(table, others, neighbours, precision, pulls, strengths, noise, typical, overshoot, scratch, means, misses, doubts):
    gathered, gram, root, vectors = scratch
    size, width = pulls.shape[1], table.shape[1]
    fresh = np.sqrt(np.float32(1) - overshoot * overshoot)
    inverse = np.empty(size, dtype=np.float32)
    for row in range(len(table)):
        start, stop = neighbours.starts[row], neighbours.starts[row + 1]
        _sum_products(others, neighbours, start, stop, size, gathered, gram)
        weight, strength = table[row, size] * table[row, size], strengths[row]
        doubt = np.float32(0)
        for a in range(size):
            precision[a, size] = pulls[row, a]
        for a in range(size):
            first = a // LANES * LANES
            for column in range(first, width, LANES):
                taken = repeated(0)
                for b in range(a):
                    taken += repeated(root[b, a]) * load(root, b, column)
                lanes = repeated(weight) * load(gram, a, column) + repeated(strength) * load(precision, a, column)
                store(root, a, column, lanes - taken)
            inverse[a] = np.float32(1) / np.sqrt(max(root[a, a], np.float32(1e-3)))
            doubt += typical[a] * inverse[a] * inverse[a]
            for column in range(first, width, LANES):
                store(root, a, column, repeated(inverse[a]) * load(root, a, column))
        vectors[:] = 0
        vectors[2, size] = -1
        miss = gram[size, size]
        for a in range(size - 1, -1, -1):
            mean = (root[a, size] - _tail_dot(root, a, vectors, 0)) * inverse[a]
            offset = (noise[row, a] - _tail_dot(root, a, vectors, 1)) * inverse[a]
            drawn = mean + overshoot * (mean - table[row, a]) + fresh * offset
            miss += drawn * (np.float32(2) * _tail_dot(gram, a, vectors, 2) + gram[a, a] * drawn)
            vectors[0, a], vectors[1, a], vectors[2, a] = mean, offset, drawn
            means[row, a], table[row, a] = mean, drawn
        misses[row], doubts[row] = max(miss, 0), doubt


@kernel
def _tail_dot(matrix, a, vectors, vector):
    products = repeated(0)
    for column in range(a // LANES * LANES, matrix.shape[1], LANES):
        products += load(matrix, a, column) * load(vectors, vector, column)
    return total(products)


@kernel
def _sum_products(others, neighbours, start, stop, size, gathered, gram):
    width = others.shape[1]
    gram[: (size + 8) // 8 * 8] = 0
    for batch in range(start, stop, _BATCH):
        count = min(_BATCH, stop - batch)
        for place in range(count):
            other = neighbours.others[batch + place]
            trust = others[other, size]
            for column in range(0, width, LANES):
                store(gathered, place, column, repeated(trust) * load(others, other, column))
            gathered[place, size - 1] = trust
            gathered[place, size] = trust * (neighbours.targets[batch + place] - others[other, size - 1])
        for a in range(0, size + 1, 8):
            for column in range(a // LANES * LANES, width, LANES):
                _add_tile(gathered, count, gram, a, column)


@kernel
def _add_tile(gathered, count, gram, a, column):
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = repeated(0)
    for place in range(count):
        lanes = load(gathered, place, column)
        s0 += lanes * repeated(gathered[place, a])
        s1 += lanes * repeated(gathered[place, a + 1])
        s2 += lanes * repeated(gathered[place, a + 2])
        s3 += lanes * repeated(gathered[place, a + 3])
        s4 += lanes * repeated(gathered[place, a + 4])
        s5 += lanes * repeated(gathered[place, a + 5])
        s6 += lanes * repeated(gathered[place, a + 6])
        s7 += lanes * repeated(gathered[place, a + 7])
    for offset, sums in enumerate((s0, s1, s2, s3, s4, s5, s6, s7)):
        store(gram, a + offset, column, load(gram, a + offset, column) + sums)
