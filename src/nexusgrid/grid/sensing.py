"""State estimation as the control room runs it: on what the meters report."""

from typing import NamedTuple

import numpy as np

from nexusgrid.grid.physics.arrays import Floats, Ints
from nexusgrid.grid.physics.estimation import Fit, Readings, estimate
from nexusgrid.grid.scenario import CONSUMPTION, GENERATION, Status
from nexusgrid.grid.world import World

MAX_SUBGRAPH = 300  # the estimator is dense, and its time grows with the cube of this


class Estimation(NamedTuple):
    tick: int
    nodes: Ints
    fit: Fit

    @property
    def suspect(self) -> int | None:
        """Where in `nodes` the likeliest liar stands, if the readings fail the test."""
        return None if self.fit.consistent else int(self.fit.normalised_residual.argmax())


def readings(world: World) -> Readings:
    _, scenario, state = world
    reported_mw = state.reported_mw[world.tick]
    return Readings(
        closed=state.status == Status.CLOSED,
        metered=scenario.metered,
        flow_mw=state.flow_mw * scenario.line_noise[world.tick],
        generation_mw=reported_mw[GENERATION],
        consumption_mw=reported_mw[CONSUMPTION],
        ignored=~state.trusted,
    )


def run_estimation(world: World, nodes: Ints) -> None:
    state, found = world.state, Estimation(world.tick, nodes, estimate(world.network.wiring, readings(world), nodes))
    state.estimations[:], state.suspected[:] = [found], False
    if (suspect := found.suspect) is not None:
        state.suspected[nodes[suspect]] = True


def shown_power_mw(world: World) -> Floats:
    """(2, nodes): the reported generation and consumption, with estimates in place of quarantined feeds."""
    network, scenario, state = world
    shown_mw: Floats = state.reported_mw[world.tick]
    if np.count_nonzero(state.trusted) == len(state.trusted):
        return shown_mw
    wiring, seen, cut = network.wiring, readings(world), ~state.trusted
    injection_mw = wiring.outflow_mw(seen.flow_mw * seen.metered)
    if (gaps := wiring.touching(cut) & seen.closed & ~seen.metered).any():
        around = np.union1d(wiring.source[gaps], wiring.target[gaps])
        injection_mw[around] = estimate(wiring, seen, around).injection_mw
    expected_load_mw = scenario.demand_mw[world.tick] * state.live * (network.capacity_mw > 0)
    generation_mw = np.clip(injection_mw + expected_load_mw, 0, network.capacity_mw)
    split_mw = np.clip([generation_mw, generation_mw - injection_mw], 0, network.reading_limit_mw)
    return np.where(cut, split_mw, shown_mw)
