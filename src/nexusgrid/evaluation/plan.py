"""What an evaluation plays, and what is kept of each episode."""

from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple, Self

from pydantic import BaseModel

from nexusgrid.evaluation.trace import Trace

RESULTS_FORMAT = 1


class Slot(NamedTuple):
    """One episode of a plan."""

    task: str
    seed: int
    variant: tuple[tuple[str, str], ...]
    attempt: int

    @property
    def trace(self) -> str:
        """Where its trace lies, within the results folder."""
        parts = [f"seed{self.seed}", *(value for _, value in self.variant)]
        return f"traces/{self.task}/{'-'.join(parts + [f'attempt{self.attempt + 1}'] * (self.attempt > 0))}.jsonl"


class Plan(BaseModel):
    """Everything that decides an evaluation's results. It is stored as settings.json."""

    format: int = RESULTS_FORMAT
    env: str
    rules_version: int
    agent: str
    agent_source: str | None = None
    """The SHA-256 of the module that holds the user's own agent."""
    model: dict[str, Any] | None = None
    tasks: list[str]
    level: int
    seeds: tuple[int, int]
    """The first seed, and the one after the last."""
    attempts: int = 1
    options: dict[str, Any] = {}
    option_files: dict[str, str] = {}
    """The SHA-256 of each file that an option names."""
    variants: dict[str, dict[str, tuple[str, ...]]] = {}
    """For a task, the reset options whose values are each played on every seed."""

    def slots_of(self, task: str, seed: int) -> list[Slot]:
        choices = [[(name, value) for value in values] for name, values in self.variants.get(task, {}).items()]
        return [Slot(task, seed, variant, attempt) for variant in product(*choices) for attempt in range(self.attempts)]

    def slots(self) -> Iterator[Slot]:
        """Seed by seed, so that a run stopped early has played every task about equally often."""
        for seed, task in ((seed, task) for seed in range(*self.seeds) for task in self.tasks):
            yield from self.slots_of(task, seed)

    @property
    def size(self) -> int:
        return len(range(*self.seeds)) * sum(len(self.slots_of(task, 0)) for task in self.tasks)


class Result(BaseModel):
    """One line of episodes.jsonl."""

    format: int = RESULTS_FORMAT
    task: str
    seed: int
    variant: dict[str, str]
    attempt: int
    score: float
    total_reward: float
    ending: str
    counts: dict[str, int]
    metrics: dict[str, float | None]
    score_parts: dict[str, float]
    trace: str

    @classmethod
    def of(cls, slot: Slot, trace: Trace) -> Self:
        remarks, debrief = trace.remarks, trace.ending.debrief
        return cls(
            task=slot.task,
            seed=slot.seed,
            variant=dict(slot.variant),
            attempt=slot.attempt,
            score=trace.ending.score,
            total_reward=trace.total_reward,
            ending=debrief.ending,
            counts={
                "steps": len(trace.steps),
                "invalid_actions": sum(step.error is not None for step in trace.steps),
                "fallbacks": sum(said.fallback is not None for said in remarks),
                "prompt_tokens": sum(said.prompt_tokens for said in remarks),
                "completion_tokens": sum(said.completion_tokens for said in remarks),
            },
            metrics=debrief.metrics,
            score_parts=debrief.score_parts,
            trace=slot.trace,
        )
