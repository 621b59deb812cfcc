"""The moments of an episode at which a model must choose, and what each choice is worth."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from nexusgrid import catalogue
from nexusgrid.agents.baselines import IdleAgent
from nexusgrid.agents.decision import decide
from nexusgrid.agents.parsing import parse_action
from nexusgrid.agents.prompt import Turn, build_messages
from nexusgrid.core.actions import Action
from nexusgrid.core.environment import Environment
from nexusgrid.core.models import Observation
from nexusgrid.core.spec import Agent
from nexusgrid.training.dataset import Lesson

STEP_DISCOUNT = 0.99  # of two ways to the same score the shorter is better, so putting a job off is never free
LEAST_SKILL = 0.2  # or a model that has never scored would get no credit for a first step
BAD_REPLY_COST = 0.25  # a reply that cannot be played passes time as waiting does, and must be worth less than that


@dataclass(frozen=True)
class Position:
    """A prompt, with the episode as it stood and an expert that has followed it up to this observation."""

    messages: list[dict[str, str]]
    env: Environment[Any, Any]
    observation: Observation
    expert: Agent

    def value(self, reply: str, skill: float = 1.0) -> float:
        """The score to expect once the reply is played, in a copy of the episode, by a model of this mean score.

        Such a model is taken to play on as the expert does with chance `skill`, and otherwise only to wait. Evidence
        is thus worth what it leads to, and yet a weak model cannot leave all the work to the expert. One that waits
        where the expert would act will see much the same prompt again, so its chance is halved.
        """
        spec, env = catalogue.spec(self.env.NAME), deepcopy(self.env)
        try:
            action, readable = parse_action(reply, env.NAME), True
        except ValueError:
            action, readable = spec.wait, False
        observation = env.step(action)
        playable = readable and observation.last_action_error is None
        chance = max(skill, LEAST_SKILL)
        if (action == spec.wait or not playable) and deepcopy(self.expert).act(self.observation) != spec.wait:
            chance /= 2
        at_best = _played_on(deepcopy(env), observation, self.expert_after(action))
        worth = chance * at_best + (1 - chance) * _played_on(env, observation, IdleAgent(spec))
        return worth if playable else worth - BAD_REPLY_COST

    def expert_after(self, action: Action) -> Agent:
        """A copy of the expert. It remembers its own choice as played, so it may choose only if it agrees."""
        agreeing = deepcopy(self.expert)
        return agreeing if agreeing.act(self.observation) == action else deepcopy(self.expert)


def _played_on(env: Environment[Any, Any], observation: Observation, agent: Agent) -> float:
    """The final score, discounted for each step that it takes to get there."""
    discount = 1.0
    while not observation.done:
        observation = env.step(agent.act(observation))
        discount *= STEP_DISCOUNT
    return (observation.score or 0.0) * discount


def walk(lesson: Lesson, agent: Agent) -> tuple[list[Position], float]:
    """Let `agent` play an episode. Returns the position before each of its steps, and its score."""
    spec = catalogue.spec(lesson.env)
    env, expert = spec.environment(), spec.expert()
    observation = env.reset(seed=lesson.seed, task_id=lesson.task, level=lesson.level)
    history: list[Turn] = []
    positions = []
    while not observation.done:
        positions.append(Position(build_messages(observation, history), deepcopy(env), observation, expert))
        action, remarks = decide(agent, observation, spec)
        expert, observation = positions[-1].expert_after(action), env.step(action)
        history.append(Turn(action, observation.last_action_error, remarks.note if remarks else None))
    return positions, observation.score
