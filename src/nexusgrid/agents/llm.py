"""The agent that asks a language model."""

import time

from nexusgrid.agents.baselines import ExpertAgent
from nexusgrid.agents.decision import Remarks
from nexusgrid.agents.endpoint import Endpoint, EndpointError
from nexusgrid.agents.parsing import Reply, parse_reply
from nexusgrid.agents.prompt import Side, Turn, messages_for, reply_schema
from nexusgrid.core.actions import Action
from nexusgrid.core.models import Observation
from nexusgrid.core.spec import Spec

FAILURES_BEFORE_GIVING_UP = 3
OUT_OF_TIME = "the time budget ran out"
CUT_OFF = "the reply was cut off before it held an action; raise MODEL_MAX_TOKENS"
SEEDS_PER_EPISODE = 1009  # more than any episode has steps
SEED_LIMIT = 2**31  # every provider takes a seed below this


class LlmAgent:
    """Plays what the model says. When it says nothing usable, a fallback plays, and `remarks.fallback` says why.

    A failed call is a fallback too, unless the endpoint has never answered, or `strict` is set: then `act` raises
    `EndpointError`. `deadline` is a time on the `time.monotonic` clock after which the model is no longer asked.
    """

    def __init__(
        self,
        side: Side,
        endpoint: Endpoint,
        *,
        seed: int = 0,
        fallback: str = "wait",
        strict: bool = False,
        deadline: float | None = None,
    ) -> None:
        if fallback != "wait" and not (fallback == "expert" and isinstance(side, Spec)):
            raise ValueError("fallback: choose wait, or expert for a side that has one")
        self.deadline = deadline
        self.remarks = Remarks()
        self.fallbacks = 0
        self._side = side
        self._endpoint = endpoint
        self._seed = seed
        self._strict = strict
        self._expert = ExpertAgent(side) if fallback == "expert" and isinstance(side, Spec) else None
        self._history: list[Turn] = []

    def act(self, observation: Observation) -> Action:
        if observation.is_first:
            self._history.clear()
        if self._history:
            self._history[-1] = self._history[-1]._replace(error=observation.last_action_error)
        # The expert follows every step, so that it knows the episode when its turn comes.
        spare: Action = self._expert.act(observation) if self._expert else self._side.wait
        self.remarks = Remarks()
        action, self.remarks.note = self._ask(observation) or (spare, None)
        self.fallbacks += self.remarks.fallback is not None
        self._history.append(Turn(action, note=self.remarks.note))
        return action

    def _ask(self, observation: Observation) -> Reply | None:
        if self._time_left_s() == 0:
            self.remarks.fallback = OUT_OF_TIME
            return None
        seed = (self._seed * SEEDS_PER_EPISODE + len(self._history)) % SEED_LIMIT
        messages = messages_for(self._side, observation, self._history)
        try:
            said = self._endpoint.ask(messages, reply_schema(type(self._side.wait)), seed, self._time_left_s())
        except EndpointError as error:
            if self._strict:
                raise
            if not self._endpoint.answered and self.fallbacks + 1 >= FAILURES_BEFORE_GIVING_UP:
                raise self._endpoint.never_answered() from error
            self.remarks.fallback = OUT_OF_TIME if self._time_left_s() == 0 else str(error)
            return None
        self.remarks = Remarks(
            reply=said.text,
            thinking=said.thinking or None,
            prompt_tokens=said.prompt_tokens,
            completion_tokens=said.completion_tokens,
        )
        try:
            return parse_reply(said.text, type(self._side.wait))
        except ValueError as error:
            self.remarks.fallback = CUT_OFF if said.cut_off else str(error)
            return None

    def _time_left_s(self) -> float | None:
        return None if self.deadline is None else max(0.0, self.deadline - time.monotonic())
