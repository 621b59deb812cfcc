"""Errors that callers cause, and the wording they share."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

MAX_CHOICES_LISTED = 40
MAX_FAULTS_LISTED = 10


class EpisodeError(RuntimeError):
    """A call that the episode cannot take now, such as a step before reset or after the end."""


class UnknownSplit(ValueError):
    """A name that is not one of the seed ranges."""


class ImpossibleAction(Exception):
    """A well-formed action that the world does not allow. It costs its step, and the text tells the agent why."""

    def __init__(self, cause: str, choices: Iterable[str]) -> None:
        super().__init__(f"{cause}. Valid choices: {list_choices(choices)}.")


def list_choices(choices: Iterable[str], most: int = MAX_CHOICES_LISTED) -> str:
    """Names for an error message, cut short where a large world has hundreds."""
    names = list(choices)
    listed = ", ".join(names[:most]) or "none at present"
    return listed if len(names) <= most else f"{listed} and {len(names) - most} more"


def refuse_unknown(given: Iterable[str], known: Collection[str], what: str) -> None:
    for name in given:
        if name not in known:
            raise ValueError(f"{name}: there is no such {what}; choose from {list_choices(known)}")


def explain(error: ValidationError) -> str:
    """One line that names each faulty field and what is wrong with it."""
    return explain_faults(error.errors(include_url=False, include_input=False))


def explain_faults(faults: Sequence[Mapping[str, Any]]) -> str:
    return "; ".join(
        ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, "))))
        for fault in faults[:MAX_FAULTS_LISTED]
    )
