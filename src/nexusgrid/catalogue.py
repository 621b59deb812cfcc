"""The environments by name. Everything that is written once for all of them starts here."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nexusgrid.core.environment import Environment
    from nexusgrid.core.models import Observation
    from nexusgrid.core.spec import Spec

ENVIRONMENTS = ("grid", "secops", "deception")


@cache
def spec(name: str) -> Spec[Any, Any]:
    """What the server, the agents and the evaluation need to know about one environment."""
    key = str(name).strip().lower()
    if key not in ENVIRONMENTS:
        raise ValueError(f"unknown environment {name!r}; choose from {', '.join(ENVIRONMENTS)}")
    found: Spec[Any, Any] = import_module(f"nexusgrid.{key}.spec").SPEC
    return found


def make(name: str = "grid") -> Environment[Any, Any]:
    """A new in-process environment. Call `reset` on it to begin an episode."""
    return spec(name).environment()


def render_text(observation: Observation) -> str:
    """The compact view of an observation that a language model reads."""
    return observation.text or spec(observation.ENVIRONMENT).environment.render_text(observation)
