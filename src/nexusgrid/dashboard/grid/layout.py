"""Where the one-line diagram puts things: nodes on a lattice, so that no two overlap, and lines clear of them."""

from collections.abc import Collection, Sequence
from math import ceil, gcd, hypot

import numpy as np
from scipy.optimize import linear_sum_assignment

from nexusgrid.grid.models import Node

COLUMNS = 5  # what a phone has room for
LEFT, WIDTH, TOP, HEIGHT = 0.09, 0.82, 0.09, 0.80
MARK_AT = 0.6  # how far down a line its mark stands: clear of the upper node's caption
BEND, LANE = 0.3, 0.18  # of the distance between nodes

Cell = tuple[int, int]
Point = tuple[float, float]
"""Shares of the diagram's width and height."""


class Lattice:
    """Each node takes the free cell that is nearest, on the whole, to its true place."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        rows = max(ceil(len(nodes) / COLUMNS), 2)
        self._last = COLUMNS - 1, rows - 1
        cells = [(column, row) for row in range(rows) for column in range(COLUMNS)]
        true = np.array([(node.x, -node.y) for node in nodes])
        true = (true - true.min(axis=0)) / np.maximum(np.ptp(true, axis=0), 1e-9) * self._last
        _, chosen = linear_sum_assignment(((true[:, None] - np.array(cells)) ** 2).sum(axis=2))
        self._cells = {node.id: cells[cell] for node, cell in zip(nodes, chosen, strict=True)}

    def place(self, name: str) -> Point:
        return self._point(*self._cells[name])

    def waypoint(self, source: str, target: str, lane: int = 0) -> Point:
        """Where a line bears its mark. One that would run through a third node bends there, to go round it."""
        upper, lower = sorted((self._cells[source], self._cells[target]), key=lambda cell: cell[::-1])
        across, down = lower[0] - upper[0], lower[1] - upper[1]
        blocked = _runs_through(upper, across, down, self._cells.values())
        share = 0.5 if blocked or not down else MARK_AT
        aside = (BEND * blocked + LANE * lane) / hypot(across, down)
        return self._point(upper[0] + share * across + aside * down, upper[1] + share * down - aside * across)

    def _point(self, column: float, row: float) -> Point:
        return LEFT + WIDTH * column / self._last[0], TOP + HEIGHT * row / self._last[1]


def _runs_through(start: Cell, across: int, down: int, taken: Collection[Cell]) -> bool:
    hops = gcd(across, down)
    return any((start[0] + across * hop // hops, start[1] + down * hop // hops) in taken for hop in range(1, hops))
