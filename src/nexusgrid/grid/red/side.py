"""Red as a player of matches: its action and observation models, its text view, and its built-in agents."""

from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from nexusgrid.core.actions import Action, NotBoolean, Verb, parameter
from nexusgrid.core.chance import pick
from nexusgrid.core.match_red import RedObservation, RedSide
from nexusgrid.grid.actions import Id
from nexusgrid.grid.red import strategy
from nexusgrid.grid.red.moves import BUDGET, COSTS, RETUNE_RANGE_HZ, RedView, Strike


class GridRedAction(Action):
    """One move of the attacker. It takes effect from the defender's next tick."""

    VERBS: ClassVar[dict[str, Verb]] = {
        "inject_phantom": Verb("Throttle a plant while it reports more power than before.", ("node_id",)),
        "replay_telemetry": Verb("Throttle a plant behind its replayed readings.", ("node_id",)),
        "trip_line": Verb("Trip a busy line. The defender can close it again.", ("edge_id",)),
        "retune_resonance": Verb("Move a forced oscillation to another frequency.", ("hz",)),
        "flood_packets": Verb("Slow a node's packets, as a decoy.", ("node_id",)),
        "wait": Verb("Keep the budget for later."),
    }

    node_id: Id | None = parameter("A node, such as NODE_14.")
    edge_id: Id | None = parameter("A line, such as LINE_01.")
    hz: Annotated[float, Field(ge=RETUNE_RANGE_HZ[0], le=RETUNE_RANGE_HZ[1]), NotBoolean] | None = parameter(
        "From 0.2 to 2."
    )

    @property
    def strike(self) -> Strike:
        return Strike(self.action_type, self.node_id or self.edge_id or "", self.hz or 0.0)


class GridRedObservation(RedObservation):
    ENVIRONMENT: ClassVar[str] = "grid"
    CLOCK: ClassVar[str] = "grid.tick"

    grid: RedView


def _as_action(move: Strike) -> GridRedAction:
    values = {"node_id": move.target, "edge_id": move.target, "hz": move.hz}
    return GridRedAction(
        action_type=move.verb, **{name: values[name] for name in GridRedAction.VERBS[move.verb].required}
    )


class BuiltinRed:
    def act(self, observation: GridRedObservation) -> GridRedAction:
        return _as_action(strategy.choose(observation.grid, observation.budget))


def random_action(observation: GridRedObservation, dice: np.random.Generator) -> GridRedAction:
    view = observation.grid
    plants = [plant.node_id for plant in view.plants]
    targets = {
        "trip_line": [line.edge_id for line in view.lines],
        "retune_resonance": [""] * bool(view.forcing_hz),
        "wait": [""],
    }
    verb = pick([verb for verb in observation.affordable() if targets.get(verb, plants)], dice)
    return _as_action(Strike(verb, pick(targets.get(verb, plants), dice), round(dice.uniform(*RETUNE_RANGE_HZ), 2)))


def render_text(observation: GridRedObservation) -> str:
    view = observation.grid
    plants = (f"{plant.node_id} {plant.output_mw:.0f} MW{' examined' * plant.examined}" for plant in view.plants)
    lines = [
        observation.briefing,
        f"Tick {view.tick}/{view.max_ticks}. Frequency {view.frequency_hz:.2f} Hz. Budget {observation.budget}.",
        "Plants in reach: " + (", ".join(plants) or "none"),
        "Lines in reach: " + (", ".join(f"{line.edge_id} {line.loading:.0%}" for line in view.lines) or "none"),
        "Nodes held: " + (", ".join(view.footholds) or "none"),
    ]
    if view.just_quarantined:
        lines.append("The defender has just quarantined a node.")
    if view.forcing_hz:
        lines.append(f"A turbine is driven at {view.forcing_hz:.2f} Hz{', and countered' * view.countered}.")
    if observation.last_action_error:
        lines.append(f"Last move failed: {observation.last_action_error}")
    return "\n".join(lines)


RED = RedSide(
    wait=GridRedAction(action_type="wait"),
    budget=BUDGET,
    costs=COSTS,
    briefing="You attack a power grid. Make its defender score as little as you can.",
    rules="You move after each of the defender's ticks, on a budget. The defender loses score while the frequency is "
    "outside 59.7 to 60.3 Hz, a line is overloaded or a forged node goes unquarantined, and for quarantining a healthy "
    "node. An intrusion slows the node's packets one tick before it begins. Costs: "
    + ", ".join(f"{verb} {cost}" for verb, cost in COSTS.items())
    + ".",
    render_text=render_text,
    random_action=random_action,
    builtin=BuiltinRed,
)
