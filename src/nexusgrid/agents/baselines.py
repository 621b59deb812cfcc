"""The three players that any score is measured against."""

from typing import Generic

import numpy as np

from nexusgrid.core.episode import ActionT, ObservationT
from nexusgrid.core.spec import Spec


class IdleAgent(Generic[ActionT, ObservationT]):
    """Only waits."""

    def __init__(self, spec: Spec[ActionT, ObservationT]) -> None:
        self._wait = spec.wait

    def act(self, observation: ObservationT) -> ActionT:
        return self._wait


class RandomAgent(Generic[ActionT, ObservationT]):
    """Plays valid actions at random."""

    def __init__(self, spec: Spec[ActionT, ObservationT], seed: int) -> None:
        self._draw = spec.random_action
        # Jumped ahead, so that an agent given the episode's seed does not repeat the scenario's draws.
        self._dice = np.random.Generator(np.random.PCG64(seed).jumped())

    def act(self, observation: ObservationT) -> ActionT:
        return self._draw(_full(observation), self._dice)


class ExpertAgent(Generic[ActionT, ObservationT]):
    """The environment's expert, and a fresh one whenever an episode begins, since it remembers what it has seen."""

    def __init__(self, spec: Spec[ActionT, ObservationT]) -> None:
        self._fresh = spec.expert
        self._expert = spec.expert()

    def act(self, observation: ObservationT) -> ActionT:
        if observation.is_first:
            self._expert = self._fresh()
        action: ActionT = self._expert.act(_full(observation))
        return action


def _full(observation: ObservationT) -> ObservationT:
    if observation.text is not None:
        raise ValueError('this agent reads the fields that view="text" leaves empty; reset with view="full"')
    return observation
