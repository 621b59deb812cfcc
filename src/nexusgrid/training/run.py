"""A training run from first to last: score, warm start, score, GRPO, score. Each part is skipped once it is logged."""

import json
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from statistics import fmean

import numpy as np

from nexusgrid import catalogue
from nexusgrid.core.chance import pick, shuffled
from nexusgrid.core.curriculum import FIRST_LEVEL, WINDOW
from nexusgrid.core.tasks import SEED_SPLITS
from nexusgrid.evaluation.runner import Evaluation, make_plan
from nexusgrid.training.dataset import Lesson, examples, lessons
from nexusgrid.training.log import STAGE_NAMES, GrpoStep, Log, Played, Stage, opened
from nexusgrid.training.model import LocalModel
from nexusgrid.training.player import LocalPlayer, adapter_player
from nexusgrid.training.positions import Position, walk
from nexusgrid.training.settings import Settings

ADAPTER, WARM_START_ADAPTER, PICTURE = "adapter", "warm_start_adapter", "training_results.png"


def train(settings: Settings, folder: str | Path, say: Callable[[str], None] = print) -> Log:
    """Train into `folder`, or go on with the run that is there. The adapter ends up in its `adapter` folder."""
    if not settings.warm_start_steps + settings.grpo_steps:
        raise ValueError("there is nothing to do: both the warm start and GRPO have 0 steps")
    if settings.model.startswith((".", "/")) and not Path(settings.model).is_dir():
        raise ValueError(f"model: there is no folder {settings.model}")
    with opened(Path(folder), settings) as log:
        _Run(settings, Path(folder), log, LocalModel(settings), say).complete()
    return log


@dataclass
class _Run:
    settings: Settings
    folder: Path
    log: Log
    model: LocalModel
    say: Callable[[str], None]

    def complete(self) -> None:
        from nexusgrid.training.plot import draw

        self.log.save(self.folder)
        self._score("untrained", None)
        if self.settings.warm_start_steps:
            self._warm_start()
            self._score("warm_start", self.folder / WARM_START_ADAPTER)
        self._grpo()
        self.model.save(self.folder / ADAPTER)
        if self.settings.grpo_steps:
            self._score("grpo", self.folder / ADAPTER)
        draw(self.log, self.folder / PICTURE)

    @contextmanager
    def _logged(self, part: str) -> Iterator[None]:
        began = time.process_time()
        yield
        self.log.cpu_s[part] = round(self.log.cpu_s.get(part, 0) + time.process_time() - began, 1)
        self.log.save(self.folder)

    def _score(self, stage: Stage, adapter: Path | None) -> None:
        """Score the model as it stands, which is the model saved in `adapter`."""
        settings, title = self.settings, STAGE_NAMES[stage]
        if stage in self.log.scores or not settings.eval_seeds:
            return
        player = LocalPlayer(adapter_player(adapter).name if adapter else settings.model, source=self.model)
        seeds = SEED_SPLITS["test"][: settings.eval_seeds]
        plan = make_plan(settings.env, player, settings.chosen_tasks(), FIRST_LEVEL, seeds, 1, {})
        name = f"grpo_{settings.grpo_steps}" if stage == "grpo" else stage
        with self._logged(f"scoring {stage}"):
            evaluation = Evaluation(plan, player, self.folder / "eval" / name)
            score = evaluation.run(1, lambda done: self.say(f"{title}: {done} of {plan.size} episodes scored")).score
            assert score is not None  # only an endpoint can lose episodes
            self.log.scores[stage] = score
        self.say(f"{title}: {score}")

    def _warm_start(self) -> None:
        from nexusgrid.training import trainers

        settings, checkpoints = self.settings, self.folder / "checkpoints" / "warm_start"
        if self.log.warm_start_loss:
            self.model.load(self.folder / WARM_START_ADAPTER)
            return
        with self._logged("warm_start"):
            lines = chain.from_iterable(
                map(examples, lessons(settings.env, settings.tasks, [FIRST_LEVEL], SEED_SPLITS["train"]))
            )
            shown = [json.loads(line) for line in islice(lines, settings.warm_start_steps * settings.warm_start_batch)]
            self.log.warm_start_loss = trainers.warm_start(self.model, shown, checkpoints, self.say)
            self.model.save(self.folder / WARM_START_ADAPTER)
        shutil.rmtree(checkpoints)

    def _grpo(self) -> None:
        from nexusgrid.training import trainers

        settings, log, checkpoints = self.settings, self.log, self.folder / "checkpoints" / "grpo"
        if log.grpo:
            self.model.load(trainers.checkpoint(checkpoints, len(log.grpo)))
        while (done := len(log.grpo)) < settings.grpo_steps:
            steps, level = (
                range(done, min(done + settings.round_steps, settings.grpo_steps)),
                log.curriculum.current_level,
            )
            with self._logged("grpo"):
                positions = self._positions(steps)
                skill = fmean(episode.score for episode in log.played[-WINDOW:])
                logged = trainers.grpo_round(self.model, positions, skill, steps, checkpoints, self.say)
                log.grpo += [GrpoStep(reward=step["reward"], loss=step["loss"], level=level) for step in logged]
                log.scores.pop("grpo", None)
            for old in set(checkpoints.glob("checkpoint-*")) - {trainers.checkpoint(checkpoints, steps.stop)}:
                shutil.rmtree(old)

    def _positions(self, steps: range) -> list[Position]:
        """A round's positions: half from the model's own play, which the curriculum judges, and half the expert's."""
        settings, spec = self.settings, catalogue.spec(self.settings.env)
        dice = np.random.Generator(np.random.PCG64([settings.seed, steps.start]))
        wanted = len(steps) * settings.grpo_batch
        own: list[Position] = []
        for _ in range(settings.round_episodes):
            lesson = self._next_lesson(dice)
            positions, score = walk(lesson, self.model.agent(settings.env))
            self.log.curriculum.record(lesson.level, score, spec.environment.LEVELS)
            self.log.played.append(Played(after_steps=steps.start, score=score, **lesson._asdict()))
            own += positions
        chosen = shuffled(own, dice)[: (wanted + 1) // 2]
        return chosen + [
            pick(walk(self._next_lesson(dice), spec.expert())[0], dice) for _ in range(wanted - len(chosen))
        ]

    def _next_lesson(self, dice: np.random.Generator) -> Lesson:
        env, seed = self.settings.env, pick(SEED_SPLITS["train"], dice)
        task, level = self.log.curriculum.choose(
            self.settings.chosen_tasks(), catalogue.spec(env).environment.LEVELS, seed
        )
        return Lesson(env, task.name, level, seed)
