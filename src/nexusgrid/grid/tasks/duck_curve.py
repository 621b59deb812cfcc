"""Task 1: the evening ramp.

Goal: hold the frequency while solar fades and demand climbs. The reservoirs are low and gas is slow, so batteries
must carry the ramp, and one of them is flat.
Evidence: the forecast shows the ramp three ticks ahead. The seed draws when it comes, how steep and how high it is.
Score: stewardship, above all the time spent outside the frequency band. It ends after 15 ticks, or on collapse.
"""

import numpy as np

from nexusgrid.grid import sabotage
from nexusgrid.grid.day import IRRADIANCE, calm_day, weather_limit_mw
from nexusgrid.grid.draws import Draws, Unsuitable
from nexusgrid.grid.grading import stewardship
from nexusgrid.grid.network import Kind
from nexusgrid.grid.outlook import FORECAST_TICKS
from nexusgrid.grid.scenario import Scenario
from nexusgrid.grid.tasks.task import GridTask

TICKS = 15
RESERVOIR_ROOM = 0.1  # of a hydro plant's capacity, above its opening output
EVENING_RESPONSE = 0.55  # plants that are ramping have their governors blocked
SOLAR_PART = 0.65


def scenario(draws: Draws) -> Scenario:
    network = draws.network
    day = calm_day(draws, TICKS, sun=0.8, load=0.62)
    day.weaken_response(EVENING_RESPONSE)
    start, ticks = draws.whole(1, 11), draws.whole(4, 5)
    ramp_mw = draws.between(0.45, 1.0) * network.mw_per_hz
    dusk = day.progress(start, ticks)[:, None]

    solar_mw = day.available_mw[0] @ network.is_kind[Kind.SOLAR]
    if not solar_mw:
        raise Unsuitable("it has no solar plant")
    faded_mw = min(SOLAR_PART * ramp_mw, solar_mw)
    day.weather[:, IRRADIANCE] *= 1 - dusk * (faded_mw / solar_mw)
    day.demand_mw *= 1 + dusk * ((ramp_mw - faded_mw) / day.demand_mw[0].sum())
    water_mw = np.where(network.is_kind[Kind.HYDRO], day.set_point_mw + RESERVOIR_ROOM * network.capacity_mw, np.inf)
    day.ceiling_mw[:] = day.available_mw[:] = np.minimum(weather_limit_mw(network, day.weather), water_mw)
    # Wholly flat: a last drop could be drained at no cost, to collapse a tick sooner and skip that tick's penalty.
    day.charge_mwh[draws.one_of(network.battery.nonzero()[0], "battery")] = 0

    day.foreseeable[:] = start - FORECAST_TICKS, start + ticks, 0.1 * ramp_mw
    story = f"Solar fell by {faded_mw:.0f} MW and demand rose by {ramp_mw - faded_mw:.0f} MW over {ticks} ticks."
    day.tell("evening_ramp", "grid", start, max(start - FORECAST_TICKS, 0), story)
    return day


TASK = GridTask(
    number=1,
    name="duck_curve",
    difficulty="easy",
    max_steps=TICKS,
    briefing="Evening is coming: solar will fade as demand climbs. Keep the frequency within 59.7 to 60.3 Hz.",
    blind_ceiling=0.35,
    scenario=scenario,
    grade=stewardship,
    complicate=sabotage.second_attack,
)
