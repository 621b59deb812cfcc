"""One episode of a batch, and what happens to its lines."""

from typing import NamedTuple

import numpy as np

from nexusgrid.grid.network import Network
from nexusgrid.grid.physics.arrays import Bools
from nexusgrid.grid.physics.equipment import ARC_HEATING
from nexusgrid.grid.scenario import NEVER, Blow, Scenario, Status
from nexusgrid.grid.state import State

MAX_SLIP_HZ = 0.067  # the synchroniser's limit: one slip cycle in 15 seconds


class World(NamedTuple):
    """One episode of a batch. Its arrays are views into the batch."""

    network: Network
    scenario: Scenario
    state: State

    @property
    def tick(self) -> int:
        return self.state.tick.item()

    @property
    def running(self) -> Bools:
        """The nodes that have had power for long enough to generate."""
        return self.state.age > self.network.cranking_ticks

    def island_of(self, node: int) -> Bools:
        return np.asarray(self.state.island == self.state.island[node])


def land(world: World, blow: Blow) -> None:
    """Let a scenario's sudden event happen."""
    state, lines = world.state, list(blow.lines)
    if blow.foothold is not None and not state.trusted[blow.foothold]:
        return
    if blow.rating_mw is not None:
        world.scenario.rating_mw[lines] = blow.rating_mw
        return
    for line in lines:
        if state.status[line] == Status.CLOSED:
            state.status[line] = blow.status
        if blow.status == Status.FAULTED:
            world.scenario.repair_tick[line] = NEVER
            if state.status[line] == Status.FAULTED:
                state.faulted_at[line] = world.tick
                _trace_arcs(world)


def close_breaker(world: World, line: int) -> None:
    """Close a line. Between two live islands that are out of step, it trips again and takes the weaker one down."""
    state, wiring = world.state, world.network.wiring
    ends = [int(wiring.source[line]), int(wiring.target[line])]
    if state.live[ends].all() and np.ptp(state.deviation_hz[ends]) > MAX_SLIP_HZ:
        spinning_mw = world.network.capacity_mw * world.network.forming * world.running
        state.live[min(map(world.island_of, ends), key=lambda island: spinning_mw @ island)] = False
        state.status[line] = Status.TRIPPED
    else:
        state.status[line] = Status.CLOSED


def open_breaker(world: World, line: int) -> None:
    state = world.state
    was_faulted, state.status[line] = state.status[line] == Status.FAULTED, Status.OPEN
    if was_faulted:
        state.isolated_at[line] = world.tick
        _trace_arcs(world)


def _trace_arcs(world: World) -> None:
    wiring, faulted = world.network.wiring, world.state.status == Status.FAULTED
    ends = np.zeros(wiring.nodes, bool)
    ends[wiring.source[faulted]] = ends[wiring.target[faulted]] = True
    world.state.arc[:] = ARC_HEATING * wiring.touching(ends)
