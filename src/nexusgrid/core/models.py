"""What every environment shows: the common part of an observation, the debrief, and the state."""

from operator import attrgetter
from typing import Any, ClassVar, Self

from openenv.core.env_server import types as openenv
from pydantic import BaseModel, Field


class Incident(BaseModel):
    """One thing that really happened."""

    kind: str
    target: str
    began: int = Field(description="The step at which it began.")
    first_evidence: int = Field(description="The first step whose observation gave a sign of it.")
    story: str = Field(description="What happened, in a sentence or two.")


class Debrief(BaseModel):
    """The hidden truth, told once the episode is over."""

    task_id: int = Field(default=0, description="The task that was played. The environment fills in this and its name.")
    task_name: str = ""
    ending: str = Field(description="Why the episode ended.")
    incidents: list[Incident]
    score_parts: dict[str, float] = Field(description="What the grader made the score from.")
    metrics: dict[str, float | None] = Field(description="Measures of the episode; null where one does not apply.")


class Observation(openenv.Observation):
    """The fields that all environments fill in the same way."""

    ENVIRONMENT: ClassVar[str]
    BULKY_FIELDS: ClassVar[tuple[str, ...]]
    """Left at their empty defaults in the text view."""
    CLOCK: ClassVar[str]
    """The path of the field that counts the steps."""

    reward: float | None = Field(default=None, description="The last step's reward; null after a plain reset.")
    briefing: str = Field(default="", description="The goal.")
    level: int = 1
    reward_breakdown: dict[str, float] = Field(default_factory=dict, description="The parts of `reward`.")
    last_action_error: str | None = Field(default=None, description="Why the last action was impossible.")
    score: float | None = Field(default=None, ge=0, le=1, description="Null until the episode ends.")
    seed: int | None = Field(default=None, description="Null until the episode ends.")
    debrief: Debrief | None = Field(default=None, description="Null until the episode ends.")
    text: str | None = Field(default=None, description='The text view, after `reset(view="text")`.')

    @property
    def is_first(self) -> bool:
        """Whether no step has been played yet."""
        return not attrgetter(self.CLOCK)(self)

    def for_encoding(self) -> dict[str, Any]:
        """The fields in a new dictionary, for msgspec."""
        return vars(self).copy()

    def leave_only(self, text: str) -> Self:
        """Turn this observation into the text view, in place."""
        fields: Any = self.__pydantic_fields__
        for name in self.BULKY_FIELDS:  # FieldInfo.get_default would inspect the factory on every call
            vars(self)[name] = factory() if (factory := fields[name].default_factory) else fields[name].default
        vars(self)["text"] = text
        return self


class State(openenv.State):
    """Bookkeeping that is safe to show while an episode runs."""

    level: int | None = None
    done: bool = False
    total_reward: float = 0.0
    score: float | None = None
