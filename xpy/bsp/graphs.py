"""Grouping and connecting, in numpy."""

import numpy as np

from xpy.geometry.arrays import Array


def components(count: int, ones: Array, others: Array) -> Array:
    """For each of `count` things, the lowest that those links join it to."""
    labels = np.arange(count)
    while True:
        ones, others = labels[ones], labels[others]
        differ = ones != others
        if not differ.any():
            return labels
        ones, others = ones[differ], others[differ]
        np.minimum.at(labels, np.maximum(ones, others), np.minimum(ones, others))
        while not np.array_equal(above := labels[labels], labels):
            labels = above


def firsts(rows: Array) -> Array:
    """For each row of 64-bit numbers, the index of the first that has the same bits."""
    bits = np.ascontiguousarray(rows).view(np.uint64)
    mixed = np.zeros(len(bits), np.uint64)
    for column in bits.T:
        mixed = (mixed ^ column ^ (column >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    order = np.argsort(mixed)
    starts = run_starts(mixed[order])
    found = np.empty(len(bits), np.intp)
    found[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(bits)))
    if not np.array_equal(bits[found], bits):
        _, first, group = np.unique(bits, axis=0, return_index=True, return_inverse=True)
        found = first[group]
    return found


def welded(points: Array, cell: float) -> Array:
    """For each point, the first that is all but in its place: within a quarter of a cell, or so."""
    cells, count = (points - points.min(0)) / cell, len(points)
    # Two close points share a cell of at least one of four staggered grids.
    alike = [firsts(np.floor(cells + shift / 4)) for shift in range(4)]
    return components(count, np.tile(np.arange(count), 4), np.concatenate(alike))


def run_starts(keys: Array) -> Array:
    """Where each run of equal keys begins."""
    return np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]])[: len(keys)])


def heaviest(groups: Array, weights: Array) -> Array:
    """For each thing, the heaviest in its group. Groups are numbered below the count of things."""
    top = np.full(len(groups), -np.inf)
    np.maximum.at(top, groups, weights)
    leaders, chosen = np.flatnonzero(weights == top[groups]), np.full(len(groups), len(groups))
    np.minimum.at(chosen, groups[leaders], leaders)
    return chosen[groups]


def sums(groups: Array, rows: Array, count: int) -> Array:
    """The sum of the rows of each group."""
    return np.stack([np.bincount(groups, column, count) for column in rows.T], axis=1)


def dots(ones: Array, others: Array) -> Array:
    products: Array = np.einsum("...i,...i->...", ones, others)
    return products
