"""`nexusgrid eval`."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nexusgrid.cli import _options
from nexusgrid.cli._players import find_player
from nexusgrid.cli._terminal import FAILED, console, errors_explained, table, warn

if TYPE_CHECKING:
    from nexusgrid.evaluation.summary import Summary

REDRAW_S = 0.1
INTERRUPTED = 130
MAX_ATTEMPTS = 100
Workers = Annotated[
    int | None,
    typer.Option(min=1, help="Episodes at once.", show_default="one per core; 4 for a model; 1 for your own agent"),
]


def main(
    out: Annotated[Path, typer.Option(file_okay=False, help="The results folder. The same command resumes in it.")],
    env: _options.Env = "grid",
    agent: _options.Agent = "expert",
    tasks: _options.Tasks = None,
    level: _options.Level = 1,
    seeds: _options.Seeds = "test",
    attempts: Annotated[int, typer.Option(min=1, max=MAX_ATTEMPTS, help="Plays of each episode, for pass^k.")] = 1,
    model: _options.Model = None,
    fallback: _options.Fallback = "wait",
    url: _options.Url = None,
    workers: Workers = None,
    ray: _options.Ray = None,
    grid: _options.Grid = None,
    option: _options.Options = None,
) -> None:
    """Score an agent over many seeds: a summary with intervals, a trace per episode, and an HTML report."""
    from nexusgrid import catalogue
    from nexusgrid.evaluation import parallel, selection
    from nexusgrid.evaluation.folder import first_fallback
    from nexusgrid.evaluation.players import open_session
    from nexusgrid.evaluation.runner import Evaluation, make_plan

    with errors_explained():
        chosen = selection.parse_tasks(catalogue.spec(env), tasks)
        seed_range, options = selection.parse_seeds(seeds), selection.parse_options(option or [], grid=grid)
        player = find_player(agent, model, fallback)
        with open_session(env, url) as session:
            arguments = {"seed": seed_range[0], "level": level, **options}
            chosen = selection.playable(chosen, session.reset, arguments, warn, named=tasks is not None)
        plan = make_plan(env, player, chosen, level, seed_range, attempts, options)
        backend = parallel.choose_backend(ray, options)
        evaluation = Evaluation(plan, player, out, url)
        kept = plan.size - evaluation.count_missing()
        with _stopping_at_once(), _progress_bar(plan.size) as on_progress:
            summary = evaluation.run(workers, on_progress, backend)
    _show(summary)
    if kept:
        warn(f"{kept} of {plan.size} episodes were in {out} already, and were not played again.")
    if summary.counts.get("fallbacks"):
        warn(f"The first fallback was in {first_fallback(out)}")
    typer.echo(f"Report: {out / 'report.html'}")
    if summary.lost:
        warn(f"{summary.lost} of {plan.size} episodes have no score. The last error: {summary.last_endpoint_error}")
        warn("Run the same command again to play them.")
        raise typer.Exit(FAILED)


@contextmanager
def _stopping_at_once() -> Iterator[None]:
    """On Ctrl-C, do not wait minutes for the threads that are asking a model. A run may be killed at any moment."""
    try:
        yield
    except KeyboardInterrupt:
        warn("Stopped. The same command resumes.")
        os._exit(INTERRUPTED)


@contextmanager
def _progress_bar(total: int) -> Iterator[Callable[[int], None]]:
    """Drawn without a thread of its own, because worker processes are forked while it shows."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn, TimeRemainingColumn

    columns = "Episodes", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TimeRemainingColumn()
    screen = console(stderr=True)
    with Progress(*columns, console=screen, auto_refresh=False, transient=True, disable=not screen.is_terminal) as bar:
        task, drawn = bar.add_task("", total=total), 0.0

        def on_progress(finished: int) -> None:
            nonlocal drawn
            if time.monotonic() - drawn > REDRAW_S:
                bar.update(task, completed=finished, refresh=True)
                drawn = time.monotonic()

        yield on_progress


def _show(summary: Summary) -> None:
    plan = summary.settings
    title = f"{plan.agent} on {plan.env}, level {plan.level}, seeds {plan.seeds[0]}:{plan.seeds[1]}"
    reliability = [f"pass^{plan.attempts}"] if plan.attempts > 1 else []
    shown = table(title, "Task", "Score [95%]", "Success", *reliability, "Invalid", "Fallbacks")
    for name, task in summary.tasks.items():
        if task.score and task.success_rate:
            passes = [f"{task.pass_hat_k[plan.attempts]:.0%}" for _ in reliability if task.pass_hat_k]
            counts = str(task.counts["invalid_actions"]), str(task.counts["fallbacks"])
            shown.add_row(
                name, f"{task.score}", f"{task.success_rate.mean:.0%}", *passes or ["" for _ in reliability], *counts
            )
    if len(summary.tasks) > 1 and summary.score and summary.success_rate:
        shown.add_row("all", f"{summary.score}", f"{summary.success_rate.mean:.0%}", style="bold")
    if summary.episodes:
        console().print(shown)
    for name, task in summary.tasks.items():
        if task.all_variants_succeed:
            variants = ", ".join(value for values in plan.variants[name].values() for value in values)
            typer.echo(f"{name}: every variant ({variants}) was handled on {task.all_variants_succeed:.0%} of seeds")
