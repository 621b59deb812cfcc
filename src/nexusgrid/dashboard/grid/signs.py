"""How the grid's panels read an observation, so that they all tell the same story in the same colours."""

from collections import Counter
from collections.abc import Iterable
from itertools import cycle

from nexusgrid.dashboard.markup import Tone
from nexusgrid.grid.models import Edge, GridObservation, Island, Node, Peak
from nexusgrid.grid.physics.equipment import TICK_S
from nexusgrid.grid.physics.frequency import NOMINAL_HZ

HUES = {"hydro": "blue", "gas": "brown", "solar": "orange", "wind": "sky", "battery": "green", "load": "slate"}
ISLAND_HUES = ("blue", "green", "brown", "sky", "slate", "ink")  # none that also means trouble
MAIN_ISLAND = "Main island"
HEAVY, OVERLOADED = 0.80, 0.95
STABLE_HZ, PENALISED_HZ, COLLAPSE_HZ = 0.3, 0.5, 1.0
"""Deviations, as in the reward table."""
UNDAMPED = 0.015  # a forced oscillation shows no damping but the meter's noise
ACCUSED_TICKS = 3  # an older finding may have been dealt with at another node
SUSPECT_TICKS = 2  # slow packets come at most this long before a spoof


def line_state(edge: Edge) -> str:
    if edge.status != "CLOSED":
        return edge.status.lower()
    loading = edge.loading
    return "overloaded" if loading >= OVERLOADED else "heavy" if loading >= HEAVY else "closed"


def flow_ends(edge: Edge) -> tuple[str, str]:
    """The node that sends power along the line, and the one that receives it."""
    return (edge.target, edge.source) if (edge.current_load_mw or 0) < 0 else (edge.source, edge.target)


def describe_line(edge: Edge) -> str:
    flow = "no meter" if edge.current_load_mw is None else f"{abs(edge.current_load_mw):.0f} MW"
    return f"{edge.id}, {' to '.join(flow_ends(edge))}: {edge.status.lower()}, {flow}, rated {edge.capacity_mw:.0f} MW"


def describe_node(node: Node, net_mw: float) -> str:
    state = "dark" if not node.live else f"{'estimated at' if node.quarantined else 'reports'} {net_mw:+.0f} MW"
    return f"{node.id}, {'critical ' * node.critical}{node.type} in {node.region}: {state}"


def reported_mw(now: GridObservation) -> dict[str, float]:
    """Each node's generation less its consumption, by telemetry."""
    return {reading.node_id: reading.generation_mw - reading.consumption_mw for reading in now.telemetry_stream[-1]}


def slow_nodes(now: GridObservation) -> list[str]:
    since_s = (now.tick - SUSPECT_TICKS + 1) * TICK_S
    recent = (packet for packet in now.network_packet_logs if packet.timestamp >= since_s)
    return list(dict.fromkeys(packet.source_node for packet in recent if packet.anomaly_flag))


def accused_node(now: GridObservation) -> str | None:
    """The node that a recent estimation found to be lying, until it is quarantined."""
    result = now.last_state_estimation
    name = result.violation_node if result and now.tick - result.tick <= ACCUSED_TICKS else None
    return next((node.id for node in now.topology_graph.nodes if node.id == name and not node.quarantined), None)


def _split_islands(now: GridObservation) -> list[tuple[Island, str]]:
    """The islands with their colours, the main one first; none while the grid is in one piece."""
    islands = sorted(now.islands, key=lambda island: not island.main) if len(now.islands) > 1 else []
    return list(zip(islands, cycle(ISLAND_HUES)))


def island_name(island: Island) -> str:
    return MAIN_ISLAND if island.main else f"Island of {island.node_ids[0]}"


def island_hues(now: GridObservation) -> dict[str, str]:
    return {name: hue for island, hue in _split_islands(now) for name in island.node_ids}


def island_keys(now: GridObservation) -> list[tuple[str, str]]:
    return [(island_name(island), hue) for island, hue in _split_islands(now)[: len(ISLAND_HUES)]]


def frequency_tone(frequency_hz: float) -> Tone:
    off_hz = abs(frequency_hz - NOMINAL_HZ)
    return "good" if off_hz <= STABLE_HZ else "warn" if off_hz <= PENALISED_HZ else "bad"


def served_and_wanted_mw(now: GridObservation) -> tuple[float, float]:
    """Consumption as reported, and the same with the demand at dark nodes."""
    served = sum(reading.consumption_mw for reading in now.telemetry_stream[-1])
    return served, served + sum(now.waiting_load_mw.values())


def is_undamped(peak: Peak) -> bool:
    return peak.damping_ratio < UNDAMPED


def resonating_nodes(now: GridObservation) -> set[str]:
    return {peak.node_id for peak in now.oscillation_spectrum if is_undamped(peak)}


def lanes(edges: Iterable[Edge]) -> dict[str, int]:
    """How far aside each line is drawn, so that parallel ones do not hide each other: 0, 1, -1, 2 and so on."""
    drawn, found = Counter[frozenset[str]](), {}
    for edge in edges:
        drawn[ends := frozenset((edge.source, edge.target))] += 1
        found[edge.id] = drawn[ends] // 2 * (-1) ** drawn[ends]
    return found
