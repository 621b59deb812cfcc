"""The columns of an observation's tables that a network fixes. They are made once, and last as long as it does."""

from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from nexusgrid.grid.network import BASE_MVA, ZONES, Kind, Network
from nexusgrid.grid.physics.arrays import Ints

_TYPES: Any = np.array([kind.name.lower() for kind in Kind], object)


class Nameplates(NamedTuple):
    nodes: tuple[Any, ...]
    """The leading fields of `Node`."""
    edges: tuple[Any, ...]
    """The leading fields of `Edge`."""
    unit_nodes: Ints
    unit_ids: list[str]
    unit_types: list[Any]


_MADE: WeakKeyDictionary[Network, Nameplates] = WeakKeyDictionary()


def nameplates(network: Network) -> Nameplates:
    return _MADE.get(network) or _MADE.setdefault(network, _make(network))


def _make(network: Network) -> Nameplates:
    ids, types, wiring = np.array(network.node_ids, object), _TYPES[network.kind], network.wiring
    sizes = network.capacity_mw, network.peak_load_mw, network.critical, *network.position.T.round(3)
    reactance_pu = (BASE_MVA / wiring.susceptance_mw_per_rad).round(9)
    units = network.capacity_mw.nonzero()[0]
    return Nameplates(
        nodes=(network.node_ids, [ZONES[zone] for zone in network.zone], *(each.tolist() for each in (types, *sizes))),
        edges=(network.line_ids, ids[wiring.source].tolist(), ids[wiring.target].tolist(), reactance_pu.tolist()),
        unit_nodes=units,
        unit_ids=ids[units].tolist(),
        unit_types=types[units].tolist(),
    )
