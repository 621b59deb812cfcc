"""The text view. Digits cost a token each, so it drops the NODE_ and LINE_ prefixes and rounds to whole MW.

A network of the usual size is shown whole. Of a larger one it shows what is in trouble, and what lies next to that.
"""

from collections.abc import Iterator
from textwrap import shorten

from nexusgrid.grid.models import Edge, GridObservation, Island, Node, Reading, Unit
from nexusgrid.grid.physics.equipment import TICK_S
from nexusgrid.grid.salience import Selection, select

MOST_ERROR_CHARACTERS = 130
MOST_LISTED = 8
SHOWN_HEAT = 0.75
_NUMBER = slice(len("NODE_"), None)
_MARKS = (("", " quarantined"), (" critical", " critical quarantined"))


def render_text(observation: GridObservation) -> str:
    shown = select(observation)
    head = f"Tick {observation.tick}/{observation.max_ticks}. Frequency {observation.grid_frequency_hz:.2f} Hz."
    lines = [observation.briefing, head + " Ids are short: node 07 is NODE_07, line 07 is LINE_07."]
    if observation.last_action_error:
        lines.append("Last action failed: " + shorten(observation.last_action_error, MOST_ERROR_CHARACTERS))
    lines += [_island(island, len(observation.islands) > 1) for island in shown.islands] or ["The grid is dark."]
    lines += _nodes(observation, shown)
    lines += _lines(observation, shown)
    lines += _alarms(observation)
    if observation.done:
        lines.append("The episode is over.")
    return "\n".join(lines)


def _short(ids: list[str]) -> str:
    listed = " ".join(name[_NUMBER] for name in ids[:MOST_LISTED])
    return listed + (f" and {len(ids) - MOST_LISTED} more" if len(ids) > MOST_LISTED else "")


def _island(island: Island, several: bool) -> str:
    name = "Main island" if island.main else "Island"
    head = f"{name} with node {island.node_ids[0][_NUMBER]}: {island.frequency_hz:.2f} Hz," if several else "Balance:"
    change = " ".join(f"{mw:+.0f}" for mw in island.net_load_change_mw)
    return f"{head} surplus {island.surplus_mw:+.0f} MW, {island.response_mw_per_hz:.0f} MW/Hz, forecast {change}"


def _nodes(observation: GridObservation, shown: Selection) -> list[str]:
    units, waiting_mw = {unit.node_id: unit for unit in observation.units}, observation.waiting_load_mw
    plants, loads = [], []
    for node, reading in shown.nodes:
        if unit := units.get(node.id):
            plants.append(_unit(node, unit, reading, waiting_mw.get(node.id)))
        else:
            drawn = round(reading.consumption_mw) if node.live else f"dark {round(waiting_mw.get(node.id, 0))}"
            loads.append(f"{node.id[_NUMBER]} {drawn}{_MARKS[node.critical][node.quarantined]}")
    return [
        f"Plants (reported MW, set point/available){shown.note}:",
        *plants,
        "Loads (reported MW): " + ", ".join(loads),
    ]


def _unit(node: Node, unit: Unit, reading: Reading, waiting_mw: float | None) -> str:
    turbine, trim_mw = unit.type in ("hydro", "gas"), unit.trim_mw
    if turbine and not unit.available_mw:
        return f"{node.id[_NUMBER]} {unit.type} out of service{'' if node.live else ', dark'}"
    state = round(reading.generation_mw - reading.consumption_mw) if unit.state == "running" else unit.state
    text = f"{node.id[_NUMBER]} {unit.type} {state} {round(unit.set_point_mw)}/{round(unit.available_mw)}"
    if unit.charge_mwh is not None:
        text += f" {round(unit.charge_mwh)}MWh"
    elif turbine:
        text += f" ramp {round(unit.ramp_mw_per_tick)}"
        if abs(unit.set_point_mw + (trim_mw or 0) - unit.scheduled_mw) >= 1:
            text += f" reached {round(unit.scheduled_mw)}"
    if trim_mw is not None:
        text += f" trim {round(trim_mw):+}"
    if node.peak_load_mw:
        text += f" net of load {round(waiting_mw or reading.consumption_mw)}"
    return text + _MARKS[node.critical][node.quarantined]


def _lines(observation: GridObservation, shown: Selection) -> list[str]:
    lines, broken = [f"Lines (from>to MW/rating){shown.note}:"], []
    for edge in shown.edges:
        if edge.broken and edge.status != "FAULTED":
            broken.append(edge.id[_NUMBER])
        else:
            lines.append(_line(edge))
    if broken:
        lines.append("Broken for good: " + " ".join(broken))
    for line in observation.shift_factors:
        levers = " ".join(f"{node[_NUMBER]}:{factor * 100:+.0f}" for node, factor in line.mw_per_mw.items())
        lines.append(f"Line {line.edge_id[_NUMBER]} load per 100 MW more from plant: {levers}")
    return lines


def _line(edge: Edge) -> str:
    source, target, flow_mw, rating_mw = edge.source, edge.target, edge.current_load_mw, round(edge.capacity_mw)
    if edge.status != "CLOSED":
        state = f"out until {edge.repair_tick}" if edge.repair_tick else f"{edge.status.lower()}/{rating_mw}"
    elif flow_mw is None:
        state = f"?/{rating_mw} x{edge.reactance_pu:.2g}"
    else:
        if flow_mw < 0:
            source, target, flow_mw = target, source, -flow_mw
        state = f"{round(flow_mw)}/{rating_mw}"
    if edge.heat >= SHOWN_HEAT:
        state += f" heat {round(edge.heat * 100)}%"
    return f"{edge.id[_NUMBER]} {source[_NUMBER]}>{target[_NUMBER]} {state}"


def _alarms(observation: GridObservation) -> Iterator[str]:
    slow: dict[str, int] = {}
    for packet in observation.network_packet_logs:
        if packet.anomaly_flag:
            slow[packet.source_node[_NUMBER]] = int(packet.timestamp // TICK_S)
    yield "Slow packets: " + (", ".join(f"node {node} tick {tick}" for node, tick in slow.items()) or "none")
    peaks = (
        f"{peak.frequency_hz:.2f} {peak.amplitude_mw:.0f} {peak.damping_ratio * 100:.0f}%"
        for peak in observation.oscillation_spectrum
    )
    yield "Oscillations (Hz MW damping): " + (", ".join(peaks) or "none")
    if signal := observation.counter_signal:
        sender = signal.node_id[_NUMBER]
        yield f"Counter signal: node {sender}, {signal.frequency_hz:.3g} Hz, {signal.ticks_left} ticks left"
    if result := observation.last_state_estimation:
        verdict = "consistent" if result.degrees_of_freedom else "too few meters to tell"
        if result.violation_node:
            liar = result.violation_node[_NUMBER]
            verdict = f"node {liar} reports {result.reported_mw:.0f} MW, estimated {result.estimated_true_mw:.0f}"
        yield f"Estimation at tick {result.tick} of nodes {_short(result.subgraph)}: {verdict}"
