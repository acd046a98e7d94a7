"""The best one-to-one assignment, and how sure each part of it is."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_array, csgraph
from scipy.special import softmax

NOBODY = -1
# Keeps rounding from making a cycle of equally good swaps look like a gain.
_FRICTION = 1e-6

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
    weights = np.array([*losses.values()]) + _FRICTION
    paths = csgraph.johnson(coo_array((weights, np.transpose([*losses])), (free + 1, free + 1)))
    result = []
    for index, row in enumerate(rows):
        best = row[taken[index]]
        totals = {taken[index]: best} | {
            column: odds - paths[holders.get(column, free), index]
            for column, odds in row.items()
            if column != taken[index]
        }
        result.append(dict(zip(totals, softmax([*totals.values()]).tolist(), strict=True)))
    return result
