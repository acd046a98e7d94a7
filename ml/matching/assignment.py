"""The best one-to-one assignment, and how sure each part of it is."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array, csgraph, csr_array
from scipy.special import softmax

NOBODY = -1
# Keeps rounding from making a cycle of equally good swaps look like a gain.
_FRICTION = 1e-6
# No chain is followed once it has lost this much: its chance is under one in a million.
_HOPELESS_LOG_ODDS = 14.0
_ROWS_AT_ONCE = 128

Options = dict[int, float]


def chances(rows: Sequence[Options]) -> list[Options]:
    """Each row gives log odds for some columns, against taking none. A column serves one row.

    Returns each row's chance for its columns and for `NOBODY`, with its part of the best
    assignment first. An option is weighed by the best whole assignment that contains it.
    """
    options = [{**row, NOBODY: 0.0} for row in rows]
    pairs = [(index, len(rows) + column) for index, row in enumerate(rows) for column in row]
    side = 1 + max((column for _, column in pairs), default=len(rows))
    links = coo_array((np.ones(len(pairs)), np.reshape(pairs, (-1, 2)).T), (side, side))
    groups = csgraph.connected_components(links, directed=False)[1][: len(rows)]
    result: list[Options] = [{} for _ in rows]
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        for member, own in zip(members, _weighed([options[m] for m in members]), strict=True):
            result[member] = own
    return result


def _best(rows: list[Options]) -> list[int]:
    first_spare = 1 + max(max(row) for row in rows)
    ceiling = 1 + max(max(row.values()) for row in rows)
    cells = [
        (ceiling - odds, index, first_spare + index if column == NOBODY else column)
        for index, row in enumerate(rows)
        for column, odds in row.items()
    ]
    costs, indices, columns = zip(*cells, strict=True)
    _, taken = csgraph.min_weight_full_bipartite_matching(coo_array((costs, (indices, columns))))
    return [int(column) if column < first_spare else NOBODY for column in taken]


def _weighed(rows: list[Options]) -> list[Options]:
    """A row that takes another's column sets off a chain of moves, which ends at its own.

    The cheapest such chain is a shortest path among the rows. One more node stands for the
    columns that nobody holds.
    """
    taken, free = _best(rows), len(rows)
    holders = {column: index for index, column in enumerate(taken) if column != NOBODY}
    losses = {(free, index): 0.0 for index in range(len(rows))}
    for index, row in enumerate(rows):
        for column, odds in row.items():
            move = index, holders.get(column, free)
            if column != taken[index]:
                losses[move] = min(losses.get(move, np.inf), row[taken[index]] - odds)
    result = []
    for index, (row, paths) in enumerate(zip(rows, _paths_to_each(losses, free), strict=True)):
        best = row[taken[index]]
        totals = {taken[index]: best} | {
            column: odds - paths[holders.get(column, free)]
            for column, odds in row.items()
            if column != taken[index]
        }
        result.append(dict(zip(totals, softmax([*totals.values()]).tolist(), strict=True)))
    return result


def _paths_to_each(losses: dict[tuple[int, int], float], free: int) -> Iterator[np.ndarray]:
    """For each row, the least loss on the way to it from every node.

    It is Johnson's method, but each search stays near its row, so that thousands of rows take
    neither the square of their number in memory nor in time. Only the free node leads
    everywhere, and the ways through it are found once.
    """
    (starts, ends), weights = np.transpose([*losses]), np.array([*losses.values()]) + _FRICTION
    levels, earlier = np.zeros(free + 1), np.ones(free + 1)
    while (levels < earlier).any():
        earlier = levels.copy()
        np.minimum.at(levels, ends, earlier[starts] + weights)
    # Measured from these levels no move gains, and a round of moves loses what it did.
    weights = (weights + levels[starts] - levels[ends]).clip(min=0)

    def backward(kept: np.ndarray) -> csr_array:
        return csr_array((weights[kept], (ends[kept], starts[kept])), (free + 1, free + 1))

    whole, near = backward(starts >= 0), backward(starts != free)
    to_free, from_free = (csgraph.dijkstra(graph, indices=free) for graph in (whole, whole.T))
    for first in range(0, free, _ROWS_AT_ONCE):
        rows = range(first, min(first + _ROWS_AT_ONCE, free))
        found = csgraph.dijkstra(near, indices=rows, limit=_HOPELESS_LOG_ODDS)
        for row, direct in zip(rows, found, strict=True):
            yield np.minimum(direct, to_free + from_free[row]) + levels[row] - levels
