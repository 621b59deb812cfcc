"""The map of a large network: a zoomable figure in which only what needs attention stands out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from html import escape
from math import dist
from typing import Any, NamedTuple

from nexusgrid.dashboard import charts
from nexusgrid.dashboard.grid import signs
from nexusgrid.dashboard.markup import legend, remark, words
from nexusgrid.dashboard.tab import Moment, Parts
from nexusgrid.grid.models import Edge, GridObservation, Node

MAX_MARKS = 150  # of each kind; every one is an element that the browser must redraw
LABEL_GAP = 0.15  # of the map's width
LANE = 0.2  # of a line's length
LINE_STYLES = {
    "closed": ("wire", 0.8, "solid"),
    "open": ("wire", 1.0, "dot"),
    "heavy": ("orange", 2.5, "solid"),
    "overloaded": ("red", 3.0, "solid"),
    "tripped": ("red", 2.0, "dash"),
    "faulted": ("red", 3.0, "dot"),
}
SIGNS = {  # colour, Plotly's symbol, size, and the legend's shape
    "Tripped or faulted": ("red", "x", 13, "box x"),
    "Under attack or quarantined": ("purple", "diamond", 15, "box diamond"),
    "Slow packets": ("orange", "circle-open", 18, "ring"),
    "Dark": ("ink", "square", 6, "box"),
}


class Spot(NamedTuple):
    """A node, or the middle of a line."""

    name: str
    x: float
    y: float
    title: str


def draw(moment: Moment[GridObservation]) -> Parts:
    now, graph = moment.now, moment.now.topology_graph
    nodes, net_mw = {node.id: node for node in graph.nodes}, signs.reported_mw(now)
    lanes = signs.lanes(graph.edges)

    def spots(chosen: Iterable[Node | Edge]) -> list[Spot]:
        return [_spot(each, nodes, lanes, net_mw) for each in list(chosen)[:MAX_MARKS]]

    by_size = sorted(graph.nodes, key=lambda node: -node.capacity_mw - node.peak_load_mw)
    slow, caught = signs.slow_nodes(now), {signs.accused_node(now), *signs.resonating_nodes(now), *moment.culprits}
    trouble = (
        spots(edge for state in ("FAULTED", "TRIPPED") for edge in graph.edges if edge.status == state),
        spots(node for node in by_size if node.quarantined or node.id in caught),
        spots(nodes[name] for name in slow),
        spots(node for node in by_size if not node.live),
    )
    data = [
        _marks(spots(sorted(graph.edges, key=lambda edge: -edge.loading)), size=8, opacity=0),
        _marks(spots(by_size), **_node_styles(by_size[:MAX_MARKS])),
        *(
            _marks(marked, color=charts.colour(hue), symbol=symbol, size=size, line={"width": 2 * ("open" in symbol)})
            for marked, (hue, symbol, size, _) in zip(trouble, SIGNS.values(), strict=True)
        ),
    ]
    frame = {"visible": False, "range": [-0.04, 1.04]}
    figure = charts.figure(
        data,
        460,
        xaxis=frame,
        yaxis=frame,
        margin=dict.fromkeys("lrtb", 4),
        shapes=list(_wires(now, nodes, lanes)),
        annotations=list(_labels(spot for marked in trouble[:-1] for spot in marked)),
        uirevision=moment.play.run.episode_id,
    )
    return [figure, _legend(now), remark(_caption(len(nodes), len(graph.edges)))]


def _spot(thing: Node | Edge, nodes: dict[str, Node], lanes: dict[str, int], net_mw: dict[str, float]) -> Spot:
    if isinstance(thing, Node):
        return Spot(thing.id, thing.x, thing.y, signs.describe_node(thing, net_mw[thing.id]))
    return Spot(thing.id, *_middle(thing, nodes, lanes[thing.id]), signs.describe_line(thing))


def _middle(edge: Edge, nodes: dict[str, Node], lane: int) -> tuple[float, float]:
    start, end = (nodes[name] for name in sorted((edge.source, edge.target)))
    aside = LANE * lane
    return (start.x + end.x) / 2 + aside * (end.y - start.y), (start.y + end.y) / 2 - aside * (end.x - start.x)


def _node_styles(nodes: list[Node]) -> dict[str, Any]:
    return {
        "color": [charts.colour(signs.HUES[node.type]) for node in nodes],
        "symbol": ["star" if node.critical else "square" if node.type == "load" else "circle" for node in nodes],
        "size": [5 if node.type == "load" and not node.critical else 10 for node in nodes],
        "opacity": 1,
    }


def _marks(spots: list[Spot], **marker: Any) -> dict[str, Any]:
    return charts.marks([(spot.x, spot.y, spot.name, spot.title) for spot in spots], **marker)


def _wires(now: GridObservation, nodes: dict[str, Node], lanes: dict[str, int]) -> Iterator[dict[str, Any]]:
    """One path for all the lines of a style. As a trace, each line would be an element of its own."""
    island_of, strokes = signs.island_hues(now), defaultdict(list)
    for edge in now.topology_graph.edges:
        state, start, end = signs.line_state(edge), nodes[edge.source], nodes[edge.target]
        hue, width, dash = LINE_STYLES[state]
        hue = island_of.get(edge.source, hue) if state == "closed" else hue
        bend = "L{:.4f},{:.4f}".format(*_middle(edge, nodes, lanes[edge.id])) if lanes[edge.id] else ""
        strokes[width, hue, dash].append(f"M{start.x:.4f},{start.y:.4f}{bend}L{end.x:.4f},{end.y:.4f}")
    for (width, hue, dash), path in sorted(strokes.items()):
        pen = {"color": charts.colour(hue), "width": width, "dash": dash}
        yield {"type": "path", "layer": "below", "path": "".join(path), "line": pen}


def _labels(spots: Iterable[Spot]) -> Iterator[dict[str, Any]]:
    """The names of those that are far enough from an earlier one to be read."""
    taken: list[tuple[float, float]] = []
    for name, x, y, _ in spots:
        if all(dist((x, y), other) > LABEL_GAP for other in taken):
            taken.append((x, y))
            style = {"font": {"color": charts.colour("ink"), "weight": 600}, "bgcolor": charts.colour("card")}
            yield {"x": x, "y": y, "text": escape(name), "showarrow": False, "yshift": -19 if y > 0.9 else 19} | style


def _legend(now: GridObservation) -> str:
    return legend(
        [
            *((words(kind), hue, "box circle" if kind != "load" else "box") for kind, hue in signs.HUES.items()),
            *(
                (words(state), LINE_STYLES[state][0], LINE_STYLES[state][2])
                for state in ("open", "heavy", "overloaded")
            ),
            *((label, hue, shape) for label, (hue, _, _, shape) in SIGNS.items()),
            *((label, hue, "solid") for label, hue in signs.island_keys(now)),
        ]
    )


def _caption(nodes: int, lines: int) -> str:
    marked = f", with the {MAX_MARKS} largest nodes marked" if nodes > MAX_MARKS else ""
    return f"{nodes:,} nodes and {lines:,} lines{marked}. Stars are critical. Drag to zoom; double-click to see all."
