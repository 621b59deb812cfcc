"""`nexusgrid replay`."""

from pathlib import Path
from typing import Annotated

import typer

from nexusgrid.cli import _options, _story
from nexusgrid.cli._terminal import FAILED, errors_explained


def main(
    file: Annotated[Path, typer.Argument(help="A trace from eval, run or the dashboard.")],
    show: Annotated[bool, typer.Option("--show", help="Go through the recorded steps.")] = False,
    view: _options.View = False,
    grid: Annotated[
        str | None, typer.Option(help="Where the trace's network is on this machine.", show_default="as recorded")
    ] = None,
) -> None:
    """Play a trace again: confirm it, or name the first step that differs (exit 1). Prints the debrief."""
    from nexusgrid import catalogue
    from nexusgrid.evaluation.replay import first_difference
    from nexusgrid.evaluation.trace import read_trace

    with errors_explained():
        if file.is_dir():
            raise ValueError(
                f"{file} is a folder; name one trace, such as {next(file.rglob('seed*.jsonl'), 'a.jsonl')}"
            )
        trace = read_trace(file)
        if grid:
            trace.header.options["grid"] = grid
        difference = first_difference(trace)
    header = trace.header
    _story.say(f"{header.agent} on {header.env}: {header.task}, level {header.level}", bold=True)
    if view:
        _story.tell_view(header.seen)
    for step in trace.steps if show or view else ():
        _story.tell_step(step, view=view)
    _story.tell_ending(trace)
    if difference is None:
        _story.say(f"\nConfirmed: all {len(trace.steps)} steps replay as recorded.", colour="green")
        return
    _story.say(f"\nNot confirmed: {difference}", colour="red")
    if (rules := catalogue.spec(header.env).environment.RULES_VERSION) != header.rules_version:
        _story.say(f"It was recorded under version {header.rules_version} of the rules, and this is version {rules}.")
    raise typer.Exit(FAILED)
