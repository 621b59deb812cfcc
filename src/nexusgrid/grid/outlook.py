"""What the forecaster and the mode meter show, for one episode or for a batch."""

import numpy as np

from nexusgrid.grid.physics import oscillation
from nexusgrid.grid.physics.arrays import Floats, Ints
from nexusgrid.grid.scenario import Now, Scenario
from nexusgrid.grid.state import State

FORECAST_TICKS = 3
HZ, SWING, DAMPING, NODE = range(4)


def ticks_ahead(span: int) -> Ints:
    """(span, 4): each tick and those that are forecast from it, stopping at the last."""
    return np.asarray(np.minimum(np.arange(span)[:, None] + np.arange(FORECAST_TICKS + 1), span - 1))


def forecast_change_mw(total_mw: Floats, scale: Floats) -> Floats:
    """(..., T) to (..., T, 3): by how much a total is expected to differ, in each of the next ticks, from each tick."""
    ahead = ticks_ahead(total_mw.shape[-1])[:, 1:]
    return np.asarray((total_mw[..., ahead] - total_mw[..., None]) * scale[..., None])


class Forecasts:
    """All that the forecaster will say in one episode. No action changes it, so it is worked out at the start."""

    def __init__(self, scenario: Scenario) -> None:
        held = np.minimum(np.arange(scenario.ticks + 1 + FORECAST_TICKS), scenario.ticks)
        self.demand_mw = scenario.demand_mw[held]
        """(T + 3, nodes); the last tick holds on."""
        self.renewable_mw = scenario.available_mw[held] * scenario.network.renewable
        """Likewise, what sun and wind could give."""
        self.weather = scenario.weather[held[1:]].round(2)
        """At each tick, the next one's."""
        totals_mw = np.array([self.demand_mw, self.renewable_mw])[:, : scenario.ticks + 1].sum(axis=2)
        expected_mw = totals_mw[:, :, None] + forecast_change_mw(totals_mw, scenario.forecast_noise)
        self.totals_mw = expected_mw.round().clip(0).swapaxes(0, 1)
        """(T, 2, 3): of demand, and of sun and wind."""


def spectrum(scenario: Scenario, state: State, now: Now) -> Floats:
    """(batch, peaks, 4), in order of frequency. A peak that is absent, or at a dark node, is a leading row of zeros.

    A forced oscillation does not decay, so it shows no damping until a counter signal adds some.
    """
    peaks: Floats = scenario.peaks[now].copy()
    swing, live = state.swing[now[0]], state.live[now[0]]
    forced = peaks[:, 0]  # holds this tick's errors of measurement
    if not np.count_nonzero(swing) and np.count_nonzero(live) == live.size:
        forced[:] = 0
        return peaks
    forced[:, HZ] += scenario.forcing_hz[now]
    forced[:, SWING] *= swing
    forced[:, DAMPING] = np.abs(forced[:, DAMPING] + oscillation.COUNTER_DAMPING * (swing < scenario.forcing[now]))
    forced[:, NODE] = scenario.forced_node[now[0]]
    rows = np.arange(len(peaks))[:, None]
    peaks[(peaks[:, :, SWING] == 0) | ~live[rows, peaks[:, :, NODE].astype(int)]] = 0
    return np.asarray(peaks[rows, peaks[:, :, HZ].argsort(axis=1)])
