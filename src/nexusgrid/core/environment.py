"""The rules that every episode follows, as an OpenEnv environment."""

import secrets
import uuid
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic
from weakref import WeakKeyDictionary

from openenv.core.env_server import interfaces as openenv
from openenv.core.env_server.types import EnvironmentMetadata
from pydantic import ValidationError

from nexusgrid import __version__
from nexusgrid.core.curriculum import LEARNERS, Curriculum, is_auto
from nexusgrid.core.episode import ActionT, Episode, ObservationT, Outcome, ResetOptions
from nexusgrid.core.errors import EpisodeError, UnknownSplit, explain, refuse_unknown
from nexusgrid.core.models import State
from nexusgrid.core.tasks import SEED_SPLITS, Task, find_task

FRESH_SEED_BITS = 53  # too many to guess, and still exact in JavaScript

# Kept beside the environments and not in them, so that a copy neither carries a curriculum nor counts towards one.
_OWN_CURRICULUM: WeakKeyDictionary[object, Curriculum] = WeakKeyDictionary()
_COUNTS_TOWARDS: WeakKeyDictionary[object, Curriculum] = WeakKeyDictionary()


@dataclass
class Run(Generic[ActionT, ObservationT]):
    """An episode with its bookkeeping: all that an environment remembers."""

    episode: Episode[ActionT, ObservationT]
    task: Task
    seed: int
    options: ResetOptions
    episode_id: str
    steps: int = 0
    total_reward: float = 0.0
    last: Outcome | None = None

    def play(self, action: ActionT) -> None:
        if self.episode.done:
            raise EpisodeError(f"the episode ended after {self.steps} steps; call reset to start another")
        self.last = self.episode.step(action)
        self.steps += 1
        self.total_reward += sum(self.last.reward_breakdown.values())


class Environment(openenv.Environment[ActionT, ObservationT, State]):
    """Subclasses name their models and tasks, begin an episode, and render it as text."""

    SUPPORTS_CONCURRENT_SESSIONS = True

    NAME: ClassVar[str]
    DESCRIPTION: ClassVar[str]
    TASKS: ClassVar[Sequence[Task]]
    LEVELS: ClassVar[range]
    RULES_VERSION: ClassVar[int]
    """Raised whenever the same seed and actions would play out differently."""
    ACTION: type[ActionT]
    OBSERVATION: type[ObservationT]
    STATE: ClassVar[type[State]] = State
    OPTIONS: ClassVar[type[ResetOptions]] = ResetOptions

    _run: Run[ActionT, ObservationT] | None = None

    @abstractmethod
    def begin(self, task: Any, seed: int, options: Any) -> Episode[ActionT, ObservationT]:
        """A new episode of one of `TASKS`, with `options` an instance of `OPTIONS`."""

    @staticmethod
    @abstractmethod
    def render_text(observation: ObservationT) -> str:
        """The compact view of a full observation. It leaves out rewards, which hint at the truth."""

    @property
    def run(self) -> Run[ActionT, ObservationT]:
        """The current episode, hidden truth included. It is for trusted code in this process, never for agents."""
        if self._run is None:
            raise EpisodeError("no episode is running; call reset first")
        return self._run

    @property
    def curriculum(self) -> Curriculum:
        """The progress of this object's own learner, whom `task_id="auto"` serves when no other is given."""
        return _OWN_CURRICULUM.setdefault(self, Curriculum(environment=self.NAME))

    def reset(self, /, seed: int | None = None, episode_id: str | None = None, **kwargs: Any) -> ObservationT:
        """Begin an episode. Bad arguments raise `ValueError` and leave the running episode as it was.

        The arguments are the fields of `OPTIONS`; `curriculum` may also be a `Curriculum`.
        """
        given = kwargs.pop("curriculum") if isinstance(kwargs.get("curriculum"), Curriculum) else None
        refuse_unknown(kwargs, self.OPTIONS.model_fields, "argument of reset")
        options = self.OPTIONS.model_validate({"seed": seed, "episode_id": episode_id, **kwargs})
        seed = secrets.randbits(FRESH_SEED_BITS) if options.seed is None else options.seed
        if is_auto(options.task_id):
            self._reset_by_curriculum(given, seed, options)
        else:
            self._run = self._begin_run(seed, options)
            _COUNTS_TOWARDS.pop(self, None)
        return self.observe()

    def _reset_by_curriculum(self, given: Curriculum | None, seed: int, options: ResetOptions) -> None:
        name = options.curriculum
        curriculum = given or (LEARNERS.get(self.NAME, name) if name else self.curriculum)
        if curriculum.environment != self.NAME:
            raise ValueError(f"curriculum: it holds progress in {curriculum.environment}, not in {self.NAME}")
        task, level = curriculum.choose(self.TASKS, self.LEVELS, seed)
        level = options.level if "level" in options.model_fields_set else level
        run = self._begin_run(seed, options.model_copy(update={"task_id": task.number, "level": level}))
        if "actions" in options.model_fields_set:  # a branch, even with none to replay
            _COUNTS_TOWARDS.pop(self, None)
        else:
            _COUNTS_TOWARDS[self] = LEARNERS.keep(name, curriculum, replace=False) if name else curriculum
        self._run = run

    def _begin_run(self, seed: int, options: ResetOptions) -> Run[ActionT, ObservationT]:
        try:
            task = find_task(self.TASKS, options.task_id)
        except ValueError as error:
            raise ValueError(f"task_id: {error}") from None
        if options.level not in self.LEVELS:
            raise ValueError(f"level: {self.NAME} has levels {self.LEVELS[0]} to {self.LEVELS[-1]}")
        run = Run(self.begin(task, seed, options), task, seed, options, options.episode_id or uuid.uuid4().hex)
        for index, action in enumerate(options.actions):
            try:
                run.play(self.ACTION.model_validate(action))
            except ValidationError as error:
                raise ValueError(f"actions.{index}: {explain(error)}") from None
            except EpisodeError:
                raise ValueError(f"actions: the episode ends after {index} of them") from None
        return run

    def step(self, action: ActionT | Mapping[str, Any], timeout_s: float | None = None, **kwargs: Any) -> ObservationT:
        """Play one action. A malformed one raises `ValidationError`, and no time passes."""
        self.play(action)
        return self.observe()

    def play(self, action: ActionT | Mapping[str, Any]) -> None:
        """A step without its observation."""
        run = self.run
        run.play(action if isinstance(action, self.ACTION) else self.ACTION.model_validate(action))
        if run.episode.done and (curriculum := _COUNTS_TOWARDS.pop(self, None)):
            curriculum.record(run.options.level, run.episode.score(), self.LEVELS)

    def observe(self) -> ObservationT:
        """The current observation, in the view that `reset` asked for."""
        run = self.run
        common: dict[str, Any] = {"briefing": run.task.briefing, "level": run.options.level}
        if run.last is not None:
            breakdown, error = run.last
            common.update(reward=round(sum(breakdown.values()), 6), reward_breakdown=breakdown, last_action_error=error)
        if run.episode.done:
            debrief = run.episode.debrief().model_copy(update={"task_id": run.task.number, "task_name": run.task.name})
            common.update(done=True, score=run.episode.score(), seed=run.seed, debrief=debrief)
        if run.options.view == "full":
            return run.episode.observe(**common)
        full = run.episode.observe_for_text(**common)
        return full.leave_only(self.render_text(full))

    @property
    def state(self) -> State:
        run = self._run
        if run is None:
            return self.STATE()
        return self.STATE(
            episode_id=run.episode_id,
            step_count=run.steps,
            level=run.options.level,
            done=run.episode.done,
            total_reward=round(run.total_reward, 6),
            score=run.episode.score() if run.episode.done else None,
        )

    def get_metadata(self) -> EnvironmentMetadata:
        return EnvironmentMetadata(name=f"nexusgrid-{self.NAME}", description=self.DESCRIPTION, version=__version__)

    # OpenEnv's task listing. Every split holds the same tasks, and differs in the seeds to play them on.

    def list_splits(self) -> list[str]:
        return list(SEED_SPLITS)

    def list_tasks(self, split: str) -> list[dict[str, Any]]:
        if split not in SEED_SPLITS:
            raise UnknownSplit(f"split: choose from {', '.join(SEED_SPLITS)}")
        seeds = SEED_SPLITS[split]
        return [
            {
                "task_id": task.number,
                "name": task.name,
                "difficulty": task.difficulty,
                "max_steps": task.max_steps,
                "briefing": task.briefing,
                "levels": list(self.LEVELS),
                "seeds": {"start": seeds.start, "stop": seeds.stop},
            }
            for task in self.TASKS
        ]

    def num_tasks(self, split: str) -> int:
        return len(self.list_tasks(split))

    def get_task(self, split: str, index: int) -> dict[str, Any]:
        return self.list_tasks(split)[index]

    def get_task_range(self, split: str, start: int | None = None, stop: int | None = None) -> list[dict[str, Any]]:
        return self.list_tasks(split)[start:stop]
