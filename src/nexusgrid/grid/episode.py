"""One grid episode: a simulator with a batch of one, behind ids and typed models."""

from typing import Any

import numpy as np

from nexusgrid.core.episode import Outcome
from nexusgrid.core.errors import ImpossibleAction
from nexusgrid.core.match_red import Contested
from nexusgrid.core.models import Debrief, Incident
from nexusgrid.grid.actions import GridAction
from nexusgrid.grid.commands import Move
from nexusgrid.grid.instruments import Instruments
from nexusgrid.grid.models import GridObservation
from nexusgrid.grid.observe import TELEMETRY_TICKS, observe
from nexusgrid.grid.outlook import Forecasts
from nexusgrid.grid.physics.arrays import Ints
from nexusgrid.grid.physics.frequency import NOMINAL_HZ
from nexusgrid.grid.red import moves
from nexusgrid.grid.red.side import RED, GridRedAction, GridRedObservation
from nexusgrid.grid.reward import Part
from nexusgrid.grid.scenario import NEVER, Scenario
from nexusgrid.grid.simulator import Simulator
from nexusgrid.grid.state import DARK_HZ
from nexusgrid.grid.tasks.task import GridTask
from nexusgrid.grid.world import World

_PART_NAMES = [part.name for part in Part]


class GridEpisode(Contested[GridAction, GridObservation]):
    RED = RED

    def __init__(self, task: GridTask, scenario: Scenario, dice: np.random.Generator, *, red: bool) -> None:
        self.resident_red = RED.builtin() if red else None
        self.task_id = task.number
        self.network = scenario.network
        self.simulator = Simulator([scenario], task.grade)
        self.instruments = Instruments(scenario, dice)
        self.instruments.read(self.world)
        self.forecasts = Forecasts(scenario)
        self._score: float | None = None

    @property
    def world(self) -> World:
        """The truth. It is for graders and debriefs, never for agents."""
        return self.simulator.world(0)

    @property
    def done(self) -> bool:
        return self._score is not None

    def step(self, action: GridAction) -> Outcome:
        orders, error = {}, None
        try:
            if (command := action.command(self.network)).move != Move.WAIT:
                orders[0] = command
        except ImpossibleAction as refusal:
            error = str(refusal)
        tick = self.simulator.step(orders)
        self.instruments.read(self.world)
        if tick.scores is not None:
            self._score = float(tick.scores[0])
        earned = zip(_PART_NAMES, tick.rewards[0].tolist(), strict=True)
        breakdown = {name: round(value, 4) for name, value in earned if value or (name == "outcome" and self.done)}
        self.answer_blue()
        return Outcome(breakdown, tick.errors.get(0, error))

    def apply_red(self, action: GridRedAction) -> None:
        moves.strike(self.world, self.simulator.flow.rows[0], action.strike)

    def describe_for_red(self, **common: Any) -> GridRedObservation:
        return GridRedObservation(grid=moves.look(self.world, self.simulator.flow.rows[0]), **common)

    def observe(self, history: int = TELEMETRY_TICKS, **common: Any) -> GridObservation:
        return observe(self.simulator, self.instruments, self.forecasts, history, task_id=self.task_id, **common)

    def observe_for_text(self, **common: Any) -> GridObservation:
        return self.observe(history=1, **common)

    def score(self) -> float:
        return self._score or 0.0

    def debrief(self) -> Debrief:
        world, record = self.world, self.simulator.record(self.simulator.rows)
        scenario, delays = world.scenario, _delays(world)
        happened = sorted(
            (each for each in scenario.happenings if each.began <= world.tick), key=lambda each: each.began
        )
        return Debrief(
            ending=_ending(world),
            incidents=[Incident(**each._asdict()) for each in happened],
            score_parts={name: round(float(part[0]), 4) for name, part in self.simulator.grader(record).items()},
            metrics={
                "energy_not_served_mwh": round(float(record.energy_not_served_mwh[0]), 1),
                "time_to_detect": float(delays.mean()) if len(delays) else None,
                "false_quarantines": float(record.false_quarantines[0]),
            },
        )


def _delays(world: World) -> Ints:
    """For each spoof, fault and resonance that was answered, the ticks from its start to the answer."""
    _, scenario, state = world
    began = np.concatenate([scenario.forged_from, state.faulted_at, [scenario.forcing.astype(bool).argmax() + 1]])
    answered = np.concatenate([state.quarantined_at, state.isolated_at, [state.damped_at]])
    return np.asarray(np.maximum(answered - began, 0)[(began < NEVER) & (answered < NEVER)])


def _ending(world: World) -> str:
    collapse_hz = float(world.state.collapse_hz)
    if not collapse_hz:
        return f"All {world.tick} ticks were played."
    if collapse_hz == DARK_HZ:
        return f"The grid lost its last running plant at tick {world.tick}, and collapsed."
    side = f"fell below {NOMINAL_HZ - 1:g}" if collapse_hz < 0 else f"rose above {NOMINAL_HZ + 1:g}"
    return f"The frequency {side} Hz at tick {world.tick}, and the grid collapsed."
