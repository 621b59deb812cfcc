"""Playing a plan's episodes into a folder. A finished episode is its trace, so a run resumes from what is there."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nexusgrid import catalogue
from nexusgrid.agents import AGENTS
from nexusgrid.core.tasks import Task
from nexusgrid.evaluation import parallel, selection
from nexusgrid.evaluation.cluster import Cluster
from nexusgrid.evaluation.files import write_whole
from nexusgrid.evaluation.fingerprint import file_digest, option_files
from nexusgrid.evaluation.folder import ENDPOINT_ERRORS, claimed
from nexusgrid.evaluation.plan import Plan, Slot
from nexusgrid.evaluation.players import Player, open_session, play
from nexusgrid.evaluation.report import write_report
from nexusgrid.evaluation.summary import Summary, summarise

ROUNDS = 3  # an episode lost to the endpoint is played again, up to twice
LOSSES_IN_A_ROW = 8  # after so many, the endpoint is down and the run stops
CONCURRENT_MODEL_CALLS = 4
ATTEMPT_STRIDE = 1_000_003  # a prime beyond any range of seeds, so that no two attempts share their dice


def make_plan(
    env: str, player: Player, tasks: Sequence[Task], level: int, seeds: range, attempts: int, options: dict[str, Any]
) -> Plan:
    environment = catalogue.spec(env).environment
    return Plan(
        env=environment.NAME,
        rules_version=environment.RULES_VERSION,
        agent=player.label,
        agent_source=file_digest(player.source_file) if player.source_file else None,
        model=player.model.describe() if player.model else None,
        tasks=[task.name for task in sorted(tasks, key=lambda task: task.number)],
        level=level,
        seeds=(seeds.start, seeds.stop),
        attempts=attempts,
        options=options,
        option_files=option_files(options),
        variants={task.name: found for task in tasks if (found := selection.variants(task, options))},
    )


@dataclass(frozen=True)
class Evaluation:
    plan: Plan
    player: Player
    folder: Path
    url: str | None = None

    def run(
        self,
        workers: int | None = None,
        on_progress: Callable[[int], None] = lambda _: None,
        backend: parallel.Backend = "processes",
    ) -> Summary:
        """Play what is missing, and write the summary and the report. `on_progress` gets the episodes finished."""
        if self.player.model and backend == "processes":
            backend = "threads"
        with claimed(self.folder, self.plan):
            self._play_missing(workers or self._default_workers(backend), on_progress, backend)
            summary = summarise(self.folder, self.plan)
            write_report(self.folder, summary)
        return summary

    def _default_workers(self, backend: parallel.Backend) -> int:
        if self.player.model:
            return CONCURRENT_MODEL_CALLS
        if self.player.name in AGENTS or isinstance(backend, Cluster):
            return parallel.capacity(backend)
        return 1  # a user's agent may fill a GPU on its own

    def count_missing(self) -> int:
        return sum(1 for _ in self._missing())

    def _missing(self) -> Iterator[Slot]:
        return (slot for slot in self.plan.slots() if not (self.folder / slot.trace).exists())

    def _play_missing(self, workers: int, on_progress: Callable[[int], None], backend: parallel.Backend) -> None:
        left, losses = self.count_missing(), 0
        on_progress(self.plan.size - left)
        for _ in range(ROUNDS):
            if not left:
                return
            with closing(parallel.spread(self.play_one, self._missing(), min(workers, left), backend)) as outcomes:
                for slot, trace, error in outcomes:
                    if error:
                        self._log(slot, error)
                    else:
                        self._save(slot, trace)
                    left, losses = (left, losses + 1) if error else (left - 1, 0)
                    on_progress(self.plan.size - left)
                    if losses == LOSSES_IN_A_ROW:
                        return

    def play_one(self, slot: Slot) -> tuple[Slot, str, str | None]:
        """An episode's trace, or why it was lost. This may run on a machine that cannot see the folder."""
        plan = self.plan
        agent = self.player.agent(plan.env, slot.seed + slot.attempt * ATTEMPT_STRIDE, strict=True)
        options = plan.options | dict(slot.variant)
        try:
            with open_session(plan.env, self.url) as session:
                trace = play(
                    session, agent, label=plan.agent, task=slot.task, level=plan.level, seed=slot.seed, options=options
                )
        except ConnectionError as error:
            return slot, "", str(error) or type(error).__name__
        return slot, trace.dumps(), None

    def _save(self, slot: Slot, trace: str) -> None:
        path = self.folder / slot.trace
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, trace)

    def _log(self, slot: Slot, error: str) -> None:
        with (self.folder / ENDPOINT_ERRORS).open("a", encoding="utf-8") as log:
            log.write(json.dumps({"format": self.plan.format, "trace": slot.trace, "error": error}) + "\n")
