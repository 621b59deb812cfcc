"""The root `inference.py`: a model plays each task once, and standard output gets the log lines and nothing else."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Annotated, Any, Literal

import typer
from pydantic import Field

from nexusgrid import catalogue
from nexusgrid.agents.endpoint import Endpoint
from nexusgrid.agents.llm import OUT_OF_TIME, LlmAgent
from nexusgrid.agents.settings import ModelSettings
from nexusgrid.cli import _options
from nexusgrid.cli._terminal import errors_explained, warn
from nexusgrid.core.spec import Agent, Spec
from nexusgrid.core.tasks import Task
from nexusgrid.evaluation import selection
from nexusgrid.evaluation.players import Player, open_session, play
from nexusgrid.evaluation.statistics import SUCCESS_SCORE
from nexusgrid.evaluation.trace import Step, Trace

DEFAULT_TASKS = 6
BUDGET_S = 1140.0  # with a minute to spare, the whole run stays under 20 minutes

LogFormat = Literal["tick", "step"]
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)


class Settings(ModelSettings):
    episode_seed: int = Field(default=42, ge=0)
    env_url: str | None = None
    time_budget_s: float = Field(default=BUDGET_S, ge=0, allow_inf_nan=False)


@dataclass
class Log:
    """The lines of one episode, in either format."""

    style: LogFormat
    task: Task
    earned: float = 0.0

    def start(self, env: str, model: str, seed: int) -> None:
        if self.style == "tick":
            print(f"[START] task_id={self.task.number} episode_seed={seed}", flush=True)
        else:
            print(f"[START] task={self.task.name} env={env} model={model}", flush=True)

    def step(self, step: Step) -> None:
        self.earned += step.reward
        action = f"action={step.action['action_type']}"
        reward, done = f"reward={_two_places(step.reward)}", f"done={json.dumps(step.done)}"
        if self.style == "tick":
            params = json.dumps({key: _tidy(value) for key, value in step.action.items() if key != "action_type"})
            where = f"task_id={self.task.number} tick={step.step - 1}"
            print(
                f"[STEP] {where} {action} params={params} {reward} score={_two_places(self.earned)} {done}", flush=True
            )
        else:
            # Escaped as JSON would, because an error can quote the model's words, line ends and all.
            error = json.dumps(step.error)[1:-1] if step.error else "null"
            print(f"[STEP] step={step.step} {action} {reward} {done} error={error}", flush=True)

    def end(self, trace: Trace) -> None:
        score, steps = trace.ending.score, len(trace.steps)
        if self.style == "tick":
            print(f"[END] task_id={self.task.number} score={score:.2f} ticks={steps}", flush=True)
        else:
            success, rewards = (
                json.dumps(score >= SUCCESS_SCORE),
                ",".join(_two_places(step.reward) for step in trace.steps),
            )
            print(f"[END] success={success} steps={steps} score={score:.2f} rewards={rewards}", flush=True)


def _two_places(value: float) -> str:
    return f"{value:z.2f}"


def _tidy(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value


class Inference:
    def __init__(self, spec: Spec[Any, Any], settings: Settings, fallback: str, style: LogFormat) -> None:
        self._spec, self._settings, self._fallback, self._style = spec, settings, fallback, style
        self._endpoint = Endpoint(settings) if settings.api_base_url else None
        self._label = Player("llm", settings, fallback).label if self._endpoint else "expert"
        self._ends_at = time.monotonic() + settings.time_budget_s if settings.time_budget_s else None

    def run(self, tasks: Sequence[Task], level: int, options: dict[str, Any]) -> None:
        if self._endpoint:
            warn(f"Playing {self._label} at {self._settings.endpoint}.")
        else:
            warn("API_BASE_URL is not set, so the built-in expert plays instead of a model.")
        traces = [self._play(task, self._agent(tasks[place:]), level, options) for place, task in enumerate(tasks)]
        warn(f"Mean score of {self._label}: {fmean(trace.ending.score for trace in traces):.2f}")
        if cut := [
            trace.header.task for trace in traces if any(said.fallback == OUT_OF_TIME for said in trace.remarks)
        ]:
            warn(
                f"Incomplete: the time budget cut {', '.join(cut)} short, and the fallback played the rest. "
                "Raise --budget, or remove it with --budget 0. An 8B model fits the default only on a GPU."
            )

    def _agent(self, tasks_left: Sequence[Task]) -> Agent:
        """The next task's player. Its share of the time left is its share of the steps left."""
        if self._endpoint is None:
            return self._spec.expert()
        deadline = None
        if self._ends_at is not None:
            now = time.monotonic()
            share_s = (self._ends_at - now) * tasks_left[0].max_steps / sum(task.max_steps for task in tasks_left)
            # The first reply waits for the model to load, which must not be taken for an endpoint that is down.
            loading_s = 0.0 if self._endpoint.answered else self._settings.model_timeout_s
            deadline = min(self._ends_at, now + max(share_s, loading_s))
        seed = self._settings.episode_seed
        return LlmAgent(self._spec, self._endpoint, seed=seed, fallback=self._fallback, deadline=deadline)

    def _play(self, task: Task, agent: Agent, level: int, options: dict[str, Any]) -> Trace:
        log, seed = Log(self._style, task), self._settings.episode_seed
        with open_session(self._spec.name, self._settings.env_url) as session:
            trace = play(
                session,
                agent,
                label=self._label,
                task=task.name,
                level=level,
                seed=seed,
                options=options,
                on_start=lambda _: log.start(self._spec.name, self._label, seed),
                on_step=log.step,
            )
        if self._endpoint and not self._endpoint.answered:
            raise self._endpoint.never_answered()
        log.end(trace)
        warn(f"{task.name}: {trace.ending.score:.2f}{self._fallbacks(trace)}")
        return trace

    def _fallbacks(self, trace: Trace) -> str:
        if self._endpoint is None:
            return ""
        reasons = [said.fallback for said in trace.remarks if said.fallback]
        note = f", {len(reasons)} fallbacks in {len(trace.steps)} steps" + (
            f" (the last: {reasons[-1]})" if reasons else ""
        )
        return (
            note
            + (", assisted" if self._fallback == "expert" else "")
            + (", incomplete" if OUT_OF_TIME in reasons else "")
        )


@app.command()
def main(
    env: _options.Env = "grid",
    tasks: Annotated[
        str | None, typer.Option("--tasks", "--task", help="Such as 1,2 or 6-8, or all.", show_default="the first six")
    ] = None,
    level: _options.Level = 1,
    fallback: _options.Fallback = "wait",
    budget: Annotated[
        float | None,
        typer.Option(
            min=0,
            help="Seconds for the whole run, shared among the tasks; 0 for no limit.",
            show_default=f"{BUDGET_S:.0f}",
        ),
    ] = None,
    log_format: Annotated[LogFormat | None, typer.Option(show_default="tick for grid, else step")] = None,
    grid: _options.Grid = None,
    option: _options.Options = None,
) -> None:
    """Play each task once with the model at API_BASE_URL, or with the expert if that is not set. See .env.example."""
    with errors_explained():
        spec, settings = catalogue.spec(env), Settings.load(time_budget_s=budget)
        chosen = selection.parse_tasks(spec, tasks)[: None if tasks else DEFAULT_TASKS]
        options = selection.parse_options(option or [], grid=grid)
        with open_session(env, settings.env_url) as session:
            arguments = {"seed": settings.episode_seed, "level": level, **options}
            chosen = selection.playable(chosen, session.reset, arguments, warn, named=tasks is not None)
        Inference(spec, settings, fallback, log_format or spec.log_format).run(chosen, level, options)
