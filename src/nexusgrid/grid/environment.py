"""The grid as an OpenEnv environment."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from nexusgrid.core.actions import LowerCase
from nexusgrid.core.environment import Environment
from nexusgrid.core.episode import ResetOptions
from nexusgrid.core.errors import list_choices
from nexusgrid.core.tasks import dice
from nexusgrid.grid.actions import GridAction
from nexusgrid.grid.episode import GridEpisode
from nexusgrid.grid.models import GridObservation
from nexusgrid.grid.networks import named_network
from nexusgrid.grid.tasks import LEVELS, TASKS, draw_scenario, has_red
from nexusgrid.grid.tasks.task import GridTask
from nexusgrid.grid.text import render_text

PathText = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, Path) else value)]


class GridOptions(ResetOptions):
    """The arguments of `reset`."""

    grid: PathText | None = Field(None, description="A PGLib name or, in process, a MATPOWER file.")
    twin: Annotated[Literal["real", "fake"], LowerCase] | None = Field(None, description="For `real_or_fake`.")

    @classmethod
    def vet_remote(cls, arguments: dict[str, Any], offered: Mapping[str, str]) -> dict[str, Any]:
        if (name := arguments.get("grid")) is None:
            return arguments
        if not isinstance(name, str) or name not in offered:
            raise ValueError(
                f"grid: this server offers no network {str(name)[:80]!r}; it offers {list_choices(offered)}"
            )
        return arguments | {"grid": offered[name]}


class NexusgridEnvironment(Environment[GridAction, GridObservation]):
    NAME = "grid"
    DESCRIPTION = "Defend a power grid against physical faults and attacks on its SCADA system."
    TASKS = TASKS
    LEVELS = LEVELS
    RULES_VERSION = 1
    ACTION = GridAction
    OBSERVATION = GridObservation
    OPTIONS = GridOptions

    def begin(self, task: GridTask, seed: int, options: GridOptions) -> GridEpisode:
        chance = dice(seed)
        scenario = draw_scenario(task, options.level, chance, named_network(options.grid), options.twin)
        return GridEpisode(task, scenario, chance, red=has_red(task, options.level))

    @staticmethod
    def render_text(observation: GridObservation) -> str:
        return render_text(observation)
