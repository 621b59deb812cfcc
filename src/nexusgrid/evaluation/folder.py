"""A results folder: claimed by one plan, locked while it is written, and read back for comparison."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from nexusgrid.core.errors import explain
from nexusgrid.evaluation.files import LOCK, PARTIAL, locked, write_whole
from nexusgrid.evaluation.plan import RESULTS_FORMAT, Plan, Result
from nexusgrid.evaluation.trace import read_trace

SETTINGS, EPISODES, SUMMARY, REPORT = "settings.json", "episodes.jsonl", "summary.json", "report.html"
ENDPOINT_ERRORS = "endpoint_errors.jsonl"


@contextmanager
def claimed(folder: Path, plan: Plan) -> Iterator[None]:
    """Hold a folder that is new, empty, or left by the same plan. Any other is refused and left as it was."""
    _check(folder, plan)
    with locked(folder, "another evaluation is writing to"):
        _check(folder, plan)
        if not (folder / SETTINGS).exists():
            write_whole(folder / SETTINGS, plan.model_dump_json(indent=2) + "\n")
        yield


def _check(folder: Path, plan: Plan) -> None:
    if (folder / SETTINGS).exists():
        there, here = read_plan(folder).model_dump(mode="json"), plan.model_dump(mode="json")
        if changes := [
            f"{name} is {there[name]} there and {here[name]} here" for name in here if there[name] != here[name]
        ]:
            raise ValueError(f"{folder} holds a run with other settings ({'; '.join(changes)}). Choose another --out.")
    elif folder.exists() and any(path.name not in (LOCK, SETTINGS + PARTIAL) for path in folder.iterdir()):
        raise ValueError(f"{folder} holds files that are not from an evaluation. Choose a new or empty --out.")


def read_plan(folder: Path) -> Plan:
    path = folder / SETTINGS
    if not path.exists():
        raise ValueError(f"{folder} is not the folder of an evaluation: it has no {SETTINGS}")
    try:
        plan = Plan.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except ValidationError as error:
        raise ValueError(f"{path}: {explain(error)}") from None
    if plan.format != RESULTS_FORMAT:
        raise ValueError(f"{path} has format {plan.format}, and this version reads {RESULTS_FORMAT}")
    return plan


def read_results(folder: Path) -> Iterator[Result]:
    path = folder / EPISODES
    if not path.exists():
        raise ValueError(f"the evaluation in {folder} has not finished; run its command again")
    with path.open(encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            try:
                if not line.isspace():
                    yield Result.model_validate_json(line)
            except ValidationError as error:
                raise ValueError(f"{path}: line {number}: {explain(error)}") from None


def first_fallback(folder: Path) -> str | None:
    """The first trace in which the agent's own choice could not be played, and why not."""
    traces = (result.trace for result in read_results(folder) if result.counts["fallbacks"])
    reasons = (
        f"{trace}: {said.fallback}" for trace in traces for said in read_trace(folder / trace).remarks if said.fallback
    )
    return next(reasons, None)
