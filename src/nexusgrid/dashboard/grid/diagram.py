"""The grid map as a one-line diagram. Places are percentages and symbols are pixels, so it fits any width."""

from pathlib import Path
from typing import Any

from nexusgrid.dashboard.grid import overview, signs
from nexusgrid.dashboard.grid.layout import Lattice
from nexusgrid.dashboard.markup import template
from nexusgrid.dashboard.tab import Moment, Parts
from nexusgrid.grid.models import Edge, GridObservation

MAX_NODES = 25  # more would crowd the symbols, and get the zoomable overview
SHOWN_FLOW = 0.02  # of the rating; below it the meter's noise decides the direction

_DIAGRAM = template(Path(__file__).with_suffix(".html.jinja").read_text(encoding="utf-8"))


def draw(moment: Moment[GridObservation]) -> Parts:
    now, graph = moment.now, moment.now.topology_graph
    if len(graph.nodes) > MAX_NODES:
        return overview.draw(moment)
    lattice, lanes, net_mw = Lattice(graph.nodes), signs.lanes(graph.edges), signs.reported_mw(now)
    live = {node.id for node in graph.nodes if node.live}
    aimed_at = moment.play.actions[moment.cursor - 1].parameters.values() if moment.cursor else ()
    drawn = _DIAGRAM(
        nodes=[
            (node, lattice.place(node.id), net_mw[node.id], signs.describe_node(node, net_mw[node.id]))
            for node in graph.nodes
        ],
        lines=[_line(edge, lattice, lanes[edge.id], edge.source in live) for edge in graph.edges],
        hues=signs.HUES,
        islands=signs.island_keys(now),
        island_of=signs.island_hues(now),
        slow=signs.slow_nodes(now),
        resonating=signs.resonating_nodes(now),
        accused=signs.accused_node(now),
        culprits=moment.culprits,
        acted_on={name for value in aimed_at for name in (value if isinstance(value, list) else [value])},
    )
    return [drawn]


def _line(edge: Edge, lattice: Lattice, lane: int, live: bool) -> dict[str, Any]:
    sender, receiver = signs.flow_ends(edge)
    state = signs.line_state(edge)
    return {
        "edge": edge,
        "state": "dead" if state == "closed" and not live else state,
        "start": lattice.place(sender),
        "mark": lattice.waypoint(sender, receiver, lane),
        "end": lattice.place(receiver),
        "flows": edge.status == "CLOSED" and edge.current_load_mw is not None and edge.loading > SHOWN_FLOW,
        "width": round(1.2 + 3.3 * min(edge.loading, 1), 1),
        "title": signs.describe_line(edge),
    }
