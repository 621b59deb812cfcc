"""What an environment brings to the dashboard: its panels, and the valid targets of its actions."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Generic, NamedTuple

from nexusgrid.agents.prompt import spell_action
from nexusgrid.core.actions import Action
from nexusgrid.core.curriculum import Curriculum, is_auto
from nexusgrid.core.episode import ObservationT
from nexusgrid.core.models import Debrief
from nexusgrid.dashboard.markup import some
from nexusgrid.dashboard.playthrough import Keeping, Playthrough
from nexusgrid.dashboard.scoreboard import Scoreboard

Figure = dict[str, Any]
"""Plotly's `data` and `layout`, as plain JSON: its Python classes take longer to check a figure than to draw it."""
Parts = Sequence[str | Figure]
"""A panel's content from top to bottom, as HTML from `markup.template` and figures. With none, the panel is hidden."""


class Choice(NamedTuple):
    """A valid value of a field. Picking it puts `fills` into the other fields."""

    value: str
    label: str = ""
    fills: Mapping[str, str | float] = {}


Targets = Mapping[tuple[str, str], Sequence[Choice]]
"""By verb and field."""


@dataclass(frozen=True)
class Panel:
    name: str
    title: str
    draw: Callable[["Moment[Any]"], Parts]
    columns: int = 4
    """Of the 12 that a wide screen has."""
    rows: int = 1


@dataclass(frozen=True, kw_only=True)
class Tab:
    title: str
    first_task: str
    panels: Sequence[Panel]
    targets: Callable[[Any], Targets]
    typed_fields: frozenset[str] = frozenset()
    """Fields whose targets are only suggestions."""
    phrases: Mapping[str, str | tuple[str, ...]] = field(default_factory=dict)
    """For each verb, its use in plain words, as a format string; of several, the first whose parameters were given."""
    clock: str = "step"
    keeping: Keeping = field(default_factory=Keeping)

    def phrase(self, action: Action, error: str | None) -> str:
        if error:
            return f"tried {spell_action(action)}"
        given = {
            name: some(value, 5) if isinstance(value, list) else value for name, value in action.parameters.items()
        }
        phrases = self.phrases.get(action.action_type, ())
        for phrase in [phrases] if isinstance(phrases, str) else phrases:
            with suppress(KeyError):
                return phrase.format_map(given)
        return spell_action(action)


@dataclass(frozen=True)
class Moment(Generic[ObservationT]):
    """What a panel draws: an episode as far as it has been played, and the step that the visitor is looking at."""

    tab: Tab
    play: Playthrough[ObservationT]
    cursor: int
    scoreboard: Scoreboard
    curriculum: Curriculum
    address: str

    @property
    def now(self) -> ObservationT:
        return self.play.observations[self.cursor]

    @property
    def so_far(self) -> list[ObservationT]:
        return self.play.observations[: self.cursor + 1]

    @property
    def debrief(self) -> Debrief | None:
        """None until the episode ends. No panel may show any of the truth before then."""
        return self.play.last.debrief

    @property
    def culprits(self) -> set[str]:
        """The targets of the incidents that had begun by now, once they may be told."""
        return {each.target for each in self.debrief.incidents if each.began <= self.cursor} if self.debrief else set()

    @property
    def may_name_episode(self) -> bool:
        """Whether the visitor knows the task and the seed, by having chosen them or because the episode is over."""
        return self.play.last.done or ("seed" in self.play.asked and not is_auto(self.play.asked["task_id"]))


def tab_for(environment: str) -> Tab:
    tab: Tab = import_module(f"nexusgrid.dashboard.{environment}").TAB
    return tab
