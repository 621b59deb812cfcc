"""Who plays, and where: any agent by name, in process or against a server."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from inspect import getmodule
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, Protocol

from nexusgrid import catalogue
from nexusgrid.agents import AGENTS, make_agent
from nexusgrid.agents.decision import decide
from nexusgrid.agents.settings import ModelSettings
from nexusgrid.core.models import Observation
from nexusgrid.core.spec import Agent
from nexusgrid.evaluation.trace import Recorder, Step, Trace


class Session(Protocol):
    def reset(self, *, seed: int | None, task_id: str, level: int) -> Observation: ...

    def step(self, action: Any, /) -> Observation: ...


@contextmanager
def open_session(env: str, url: str | None) -> Iterator[Session]:
    """An environment of one's own. A server that cannot be reached, or goes away, raises `ConnectionError`."""
    if url is None:
        yield catalogue.make(env)
        return
    from nexusgrid.client import connect

    with connect(env, url) as client:
        yield _Remote(client)


class _Remote:
    """A client that gives bare observations, as an environment in process does."""

    def __init__(self, client: Any) -> None:
        self._client = client

    def reset(self, **arguments: Any) -> Any:
        return self._client.reset(**arguments).observation

    def step(self, action: Any, /) -> Any:
        return self._client.step(action).observation


@dataclass(frozen=True)
class Player:
    """A recipe for agents, one for each episode. It pickles."""

    name: str
    model: ModelSettings | None = None
    fallback: str = "wait"
    source_file: Path | None = None
    """Where the user's own agent is written."""

    @classmethod
    def named(cls, name: str, *, model: str | None = None, fallback: str = "wait") -> "Player":
        """A built-in agent, or the user's own as `module:Class`. A name that cannot play raises `ValueError`."""
        key = name.strip().lower()
        if key == "llm":
            return cls(key, ModelSettings.load(model_name=model), fallback)
        if model is not None or fallback != "wait":
            raise ValueError("--model and --fallback are for --agent llm")
        if key in AGENTS:
            return cls(key)
        source = getattr(getmodule(_users_class(name.strip())), "__file__", None)
        return cls(name.strip(), source_file=Path(source) if source else None)

    @property
    def label(self) -> str:
        if self.model is None:
            return self.name
        return self.model.model_name + ("+expert-assisted" if self.fallback == "expert" else "")

    def agent(self, env: str, seed: int, *, strict: bool = False) -> Agent:
        """`seed` is for the agent's own dice. A `strict` model raises when a call fails, instead of falling back."""
        if self.model is not None:
            from nexusgrid.agents.endpoint import shared_endpoint
            from nexusgrid.agents.llm import LlmAgent

            endpoint = shared_endpoint(self.model)
            return LlmAgent(catalogue.spec(env), endpoint, seed=seed, fallback=self.fallback, strict=strict)
        return make_agent(self.name, env, seed=seed) if self.name in AGENTS else _users_class(self.name)()


def _users_class(name: str) -> Callable[[], Agent]:
    if ":" not in name:
        raise ValueError(f"unknown agent {name!r}; choose from {', '.join(AGENTS)}, or name your own as module:Class")
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    module, _, attribute = name.rpartition(":")
    try:
        found: Callable[[], Agent] = resolve_name(f"{module.removesuffix('.py').replace('/', '.')}:{attribute}")
    except (ImportError, AttributeError, ValueError) as error:
        raise ValueError(f"agent: cannot load {name}: {error}") from None
    if not callable(found) or (isinstance(found, type) and not hasattr(found, "act")):
        raise ValueError(f"agent: {name} must be a class with an act(observation) method")
    return found


def play(
    session: Session,
    agent: Agent,
    *,
    label: str,
    task: str,
    level: int,
    seed: int | None,
    options: dict[str, Any],
    on_start: Callable[[Observation], None] = lambda _: None,
    on_step: Callable[[Step], None] = lambda _: None,
) -> Trace:
    """Play one episode to its end."""
    observation = session.reset(seed=seed, task_id=task, level=level, **options)
    spec = catalogue.spec(observation.ENVIRONMENT)
    recorder = Recorder(observation, task=task, agent=label, options=options)
    on_start(observation)
    while not observation.done:
        try:
            action, remarks = decide(agent, observation, spec)
        except ConnectionError:
            raise
        except Exception as error:  # a bug in the agent must keep its traceback, and not pass for bad input
            raise RuntimeError(f"the agent failed at step {len(recorder.steps) + 1} of {task}, seed {seed}") from error
        observation = session.step(action)
        on_step(recorder.add(action, observation, remarks))
    return recorder.finish()
