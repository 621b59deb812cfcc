"""From the truth to the observation. Whatever the defender may know passes through `observe`, and nothing else does.

It never reads `ceiling_mw`, `phantom_mw`, `forged_from`, `blows` or the true `power_mw`.
"""

from itertools import compress, repeat
from operator import not_
from typing import Any

import numpy as np

from nexusgrid.grid import models, outlook
from nexusgrid.grid.commands import can_start
from nexusgrid.grid.instruments import Instruments
from nexusgrid.grid.nameplates import Nameplates, nameplates
from nexusgrid.grid.network import ZONES
from nexusgrid.grid.physics import equipment
from nexusgrid.grid.physics.arrays import Bools, Floats
from nexusgrid.grid.physics.frequency import NOMINAL_HZ
from nexusgrid.grid.physics.power_flow import Factorisation
from nexusgrid.grid.scenario import CONSUMPTION, GENERATION, NEVER, Status
from nexusgrid.grid.simulator import Simulator
from nexusgrid.grid.world import World

TELEMETRY_TICKS = 10
SWING_MW = 40.0  # the power that a swing of 1 moves back and forth
WATCHED_LOADING, WATCHED_LINES = 0.8, 2
LEVERS_SHOWN = 4  # of the units that load a watched line, and of those that relieve it

_TENTHS, _HUNDREDTHS, _ZERO = np.array(10.0), np.array(100.0), np.array(0.0)  # NumPy is slower with plain numbers
_STATUSES: Any = np.array(Status.NAMES, object)
_PICKUP_AHEAD = equipment.PICKUP[outlook.ticks_ahead(len(equipment.PICKUP))].T


def observe(
    simulator: Simulator, instruments: Instruments, forecasts: outlook.Forecasts, history: int, **common: Any
) -> models.GridObservation:
    """The view of a batch of one, with `history` ticks of telemetry."""
    network, scenario, state = world = simulator.world(0)
    tick, ids, plates, running = world.tick, network.node_ids, nameplates(network), world.running
    edges, live = _edges(world, plates), state.live.tolist()
    peaks: Any = outlook.spectrum(simulator.scenario, simulator.state, simulator.now)[0].tolist()
    demand_forecast_mw, renewable_forecast_mw = forecasts.totals_mw[tick].tolist()
    return models.GridObservation(
        tick=tick,
        max_ticks=scenario.ticks,
        grid_frequency_hz=round(NOMINAL_HZ + state.main_deviation_hz.item(tick), 3),
        topology_graph=models.Topology(
            list(map(models.Node, *plates.nodes, live, map(not_, state.trusted.tolist()))), edges
        ),
        telemetry_stream=instruments.telemetry(range(max(tick + 1 - history, 0), tick + 1)),
        weather_forecast_matrix=list(map(models.Weather, ZONES, *forecasts.weather[tick].tolist())),
        network_packet_logs=instruments.packets,
        last_state_estimation=_estimation(world),
        units=_units(world, plates, running),
        islands=_islands(world, forecasts, instruments.phase_deg, running),
        demand_forecast_mw=demand_forecast_mw,
        renewable_forecast_mw=renewable_forecast_mw,
        waiting_load_mw={} if all(live) else _waiting_load_mw(world),
        oscillation_spectrum=[
            models.Peak(round(hz, 2), round(SWING_MW * swing, 1), round(damping, 3), ids[int(node)])
            for hz, swing, damping, node in peaks
            if hz
        ],
        counter_signal=_counter_signal(world),
        shift_factors=_shift_factors(world, simulator.flow.rows[0], edges),
        **common,
    )


def _rounded(values: Floats, parts: Floats) -> Any:
    """As a list, to the nearest tenth or hundredth. Adding 0 clears −0.0."""
    return (np.rint(values * parts) / parts + _ZERO).tolist()


def _edges(world: World, plates: Nameplates) -> list[models.Edge]:
    _, scenario, state = world
    tick = world.tick
    flow_mw = _rounded(state.flow_mw * scenario.line_noise[tick], _TENTHS)
    for line in (~scenario.metered).nonzero()[0].tolist():
        flow_mw[line] = None
    repair_tick: list[int | None] = [None] * len(flow_mw)
    broken = [False] * len(flow_mw)
    for line in scenario.repair_tick.nonzero()[0].tolist():
        if (ready := scenario.repair_tick.item(line)) > tick:
            broken[line], repair_tick[line] = (True, None) if ready == NEVER else (False, ready)
    statuses, heat = _STATUSES.take(state.status).tolist(), _rounded(state.heat, _HUNDREDTHS)
    rating_mw = scenario.rating_mw.tolist()
    return list(map(models.Edge, *plates.edges, rating_mw, flow_mw, statuses, heat, broken, repair_tick))


def _units(world: World, plates: Nameplates, running: Bools) -> list[models.Unit]:
    network, scenario, state = world
    units = plates.unit_nodes
    books = [state.set_point_mw, state.scheduled_mw, scenario.available_mw[world.tick], network.ramp_mw, state.trim_mw]
    *figures, trim_mw, charge_mwh = _rounded(np.array([*books, state.charge_mwh]).take(units, axis=1), _TENTHS)
    states: Any = repeat("running")
    if np.count_nonzero(running) < len(running):
        asleep = np.where(can_start(network, state), "startable", "dark")
        states = np.where(running, "running", np.where(state.live, "cranking", asleep)).take(units).tolist()
    marked = state.trim_limit_mw.take(units).tolist()
    trims = [mw if limit else None for mw, limit in zip(trim_mw, marked, strict=True)]
    charges = [mwh if kind == "battery" else None for mwh, kind in zip(charge_mwh, plates.unit_types, strict=True)]
    return list(map(models.Unit, plates.unit_ids, plates.unit_types, states, *figures, trims, charges))


def _islands(world: World, forecasts: outlook.Forecasts, phase_deg: Floats, running: Bools) -> list[models.Island]:
    network, scenario, state = world
    tick = world.tick
    coming = slice(tick, tick + outlook.FORECAST_TICKS + 1)
    load_mw = forecasts.demand_mw[coming] * _PICKUP_AHEAD.take(state.age, axis=1)
    net_load_mw = load_mw - np.minimum(forecasts.renewable_mw[coming], state.set_point_mw)
    governing, error = np.logical_and(running, scenario.available_mw[tick]), scenario.forecast_noise.item(tick)
    islands = []
    for root in sorted(set(compress(state.island.tolist(), state.live.tolist()))):
        inside = state.island == root
        now_mw, *coming_mw = net_load_mw.dot(inside).tolist()
        islands.append(
            models.Island(
                node_ids=list(compress(network.node_ids, inside.tolist())),
                main=inside.item(state.main.item()),
                frequency_hz=round(NOMINAL_HZ + state.deviation_hz.item(root), 3),
                phase_deg=round(phase_deg.item(root), 1),
                surplus_mw=float(round(state.surplus_mw.item(root))),
                response_mw_per_hz=float(round(scenario.governor_mw_per_hz.dot(governing & inside).item())),
                net_load_change_mw=[float(round((mw - now_mw) * error)) for mw in coming_mw],
            )
        )
    return islands


def _waiting_load_mw(world: World) -> dict[str, float]:
    network, scenario, state = world
    nodes = zip(network.node_ids, scenario.demand_mw[world.tick].tolist(), state.live.tolist(), strict=True)
    return {name: round(mw) for name, mw, live in nodes if mw and not live}


def _estimation(world: World) -> models.StateEstimation | None:
    if not world.state.estimations:
        return None
    (estimation,) = world.state.estimations
    fit, subgraph = estimation.fit, [world.network.node_ids[node] for node in estimation.nodes]
    test = fit.consistent, round(fit.chi_square, 2), round(fit.threshold, 2), fit.degrees_of_freedom
    if (suspect := estimation.suspect) is None:
        return models.StateEstimation(estimation.tick, subgraph, *test)
    reported_mw = world.state.reported_mw[estimation.tick, :, estimation.nodes[suspect]]
    return models.StateEstimation(
        estimation.tick,
        subgraph,
        *test,
        violation_node=subgraph[suspect],
        estimated_true_mw=round(float(fit.injection_by_others_mw[suspect]), 1),
        reported_mw=round(float(reported_mw[GENERATION] - reported_mw[CONSUMPTION]), 1),
    )


def _counter_signal(world: World) -> models.CounterSignal | None:
    state = world.state
    if state.counter_until.item() <= world.tick:
        return None
    node_id = world.network.node_ids[state.counter_node]
    return models.CounterSignal(node_id, float(state.counter_hz), int(state.counter_until) - world.tick)


def _shift_factors(world: World, flows: Factorisation, edges: list[models.Edge]) -> list[models.ShiftFactors]:
    """For the most loaded lines. Governors take up the change, as they would."""
    network, scenario, state = world
    nearly = np.maximum(np.abs(state.flow_mw) / scenario.rating_mw, state.heat) > WATCHED_LOADING**3
    heavy = [line for line in nearly.nonzero()[0].tolist() if edges[line].loading >= WATCHED_LOADING]
    watched = []
    for line in sorted(heavy, key=lambda line: -edges[line].loading)[:WATCHED_LINES]:
        inside = world.island_of(network.wiring.source[line]) & world.running
        factor, governor = flows.sensitivity(line), scenario.governor_mw_per_hz * inside + 1e-9
        factor = (factor - factor @ governor / governor.sum()) * np.sign(state.flow_mw[line])
        units = (inside & (network.capacity_mw > 0)).nonzero()[0]
        ranked = units[factor[units].argsort(kind="stable")].tolist()
        levers = ranked[:LEVERS_SHOWN] + ranked[LEVERS_SHOWN:][-LEVERS_SHOWN:]
        by_id = {network.node_ids[node]: round(float(factor[node]), 2) + 0.0 for node in levers}
        watched.append(models.ShiftFactors(edges[line].id, by_id))
    return watched
