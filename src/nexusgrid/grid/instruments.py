"""The control room's instruments that no rule reads: voltmeters, phase meters and the packet log.

They are kept out of the simulator, so that a batch does not pay for them.
"""

from typing import Any

import numpy as np

from nexusgrid.core.rows import Table
from nexusgrid.grid.models import Packet, Reading
from nexusgrid.grid.physics.arrays import Bools
from nexusgrid.grid.physics.equipment import TICK_S
from nexusgrid.grid.physics.frequency import NOMINAL_HZ
from nexusgrid.grid.scenario import CONSUMPTION, GENERATION, Scenario
from nexusgrid.grid.sensing import shown_power_mw
from nexusgrid.grid.state import DARK_HZ
from nexusgrid.grid.world import World

NOMINAL_KV = 345.0
VOLTAGE_SAG = 0.04  # at a node that draws all that its meter can show
CONTROL_CENTRE = "CONTROL_CENTRE"
PACKETS_KEPT, PACKETS_PER_TICK = 20, 4
USUAL_LATENCY_MS, SLOW_LATENCY_MS = (8.0, 60.0), (180.0, 480.0)
_NOMINAL = np.array([[NOMINAL_KV], [NOMINAL_HZ]])
_SPREAD = np.array([[0.01 * NOMINAL_KV], [0.004]])  # of a voltmeter, and of a frequency meter in Hz
_WHEN_DARK = np.array([[0], [NOMINAL_HZ + DARK_HZ]])
_DIGITS = np.array([[10.0], [1000.0], [10.0], [10.0]])


class Instruments:
    """All their noise is drawn before the first tick, so that it cannot depend on the agent's actions."""

    def __init__(self, scenario: Scenario, dice: np.random.Generator) -> None:
        span, nodes = scenario.demand_mw.shape
        self._node_ids = scenario.network.node_ids
        self._readings = np.zeros((span, 4, nodes))
        """Voltage, frequency, generation and consumption. Ticks to come hold the nominal values, with their errors."""
        self._readings[:, :2] = _NOMINAL + _SPREAD * dice.standard_normal((span, 2, nodes))
        self._frames: dict[int, Table[Reading]] = {}
        self._lift_kv_per_mw = NOMINAL_KV * VOLTAGE_SAG / np.maximum(scenario.network.reading_limit_mw.sum(axis=0), 1)
        turns, latency = dice.random((2, span, nodes))
        self._polled, self._latency = turns.argsort(axis=1)[:, :PACKETS_PER_TICK].copy(), latency.copy()
        self.phase_deg = np.zeros(nodes)
        self.packets: list[Packet] = []

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_frames": {}}  # they are quicker to make again than to copy

    def read(self, world: World) -> None:
        """Take this tick's readings."""
        _, scenario, state = world
        tick = world.tick
        frame, lag = self._readings[tick], scenario.replay_lag[tick]
        frame[2:] = power_mw = shown_power_mw(world)
        frame[0] += self._lift_kv_per_mw * (power_mw[GENERATION] - power_mw[CONSUMPTION])
        frame[1] += state.deviation_hz
        if np.count_nonzero(state.live) < len(state.live):
            np.copyto(frame[:2], _WHEN_DARK, where=~state.live)
        for node in lag.nonzero()[0].tolist():
            frame[:2, node] = self._readings[tick - lag[node], :2, node]
        self.phase_deg = (self.phase_deg.take(state.island) + 360 * TICK_S * state.deviation_hz) % 360
        self._log_packets(tick, scenario.flagged[tick])

    def telemetry(self, ticks: range) -> list[Table[Reading]]:
        """What was reported at these ticks. The frames are kept for the next call, which will want most of them."""
        self._frames = {tick: self._frames.get(tick) or self._frame(tick) for tick in ticks}
        return list(self._frames.values())

    def _frame(self, tick: int) -> Table[Reading]:
        columns: Any = (np.rint(self._readings[tick] * _DIGITS) / _DIGITS).tolist()
        return Table(map(Reading, self._node_ids, *columns))

    def _log_packets(self, tick: int, flagged: Bools) -> None:
        """Every slow link is logged, and routine polls fill the rest of the tick's entries."""
        slow_links = flagged.nonzero()[0].tolist()
        polled = [node for node in self._polled[tick].tolist() if node not in slow_links]
        entries = []
        for node in slow_links + polled[: max(PACKETS_PER_TICK - len(slow_links), 0)]:
            slow, share = node in slow_links, self._latency.item(tick, node)
            least, most = SLOW_LATENCY_MS if slow else USUAL_LATENCY_MS
            moment = (share * 1000) % 1  # later digits of the same draw, which tell nothing about the latency
            latency_ms = round((least + (most - least) * share) * 10) / 10
            entries.append((tick * TICK_S + int(moment * TICK_S), node, latency_ms, slow))
        entries.sort()
        for timestamp, node, latency_ms, slow in entries:
            self.packets.append(Packet(timestamp, self._node_ids[node], CONTROL_CENTRE, latency_ms, slow))
        del self.packets[:-PACKETS_KEPT]
