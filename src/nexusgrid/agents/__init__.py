"""The built-in players. They know observations and actions, and nothing else."""

from nexusgrid import catalogue
from nexusgrid.agents.baselines import ExpertAgent, IdleAgent, RandomAgent
from nexusgrid.core.spec import Agent

AGENTS = ("idle", "random", "expert", "llm")


def make_agent(name: str, env: str = "grid", *, seed: int = 0) -> Agent:
    """A player for the environment named `env`. `seed` is for its own dice; `llm` is set up from the environment."""
    spec = catalogue.spec(env)
    match name.strip().lower():
        case "idle":
            return IdleAgent(spec)
        case "random":
            return RandomAgent(spec, seed)
        case "expert":
            return ExpertAgent(spec)
        case "llm":  # imported here, because the OpenAI client is slow to load and most callers never need it
            from nexusgrid.agents.endpoint import shared_endpoint
            from nexusgrid.agents.llm import LlmAgent
            from nexusgrid.agents.settings import ModelSettings

            return LlmAgent(spec, shared_endpoint(ModelSettings.load()), seed=seed)
    raise ValueError(f"unknown agent {name!r}; choose from {', '.join(AGENTS)}")
