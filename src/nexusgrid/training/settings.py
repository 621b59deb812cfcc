"""All that decides a training run, and the two presets."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from nexusgrid import catalogue
from nexusgrid.core.errors import refuse_unknown
from nexusgrid.core.tasks import SEED_SPLITS, Task, find_task
from nexusgrid.evaluation.selection import parse_tasks

Preset = Literal["gpu", "cpu"]
PROPOSALS = 4  # the actions proposed for each observation: GRPO's group
# What each preset plays unless an environment is named. A CPU would need days for the grid's long prompts.
USUAL_WORK: dict[Preset, tuple[str, str]] = {"gpu": ("grid", "all"), "cpu": ("deception", "easy")}
PRESETS: dict[Preset, dict[str, Any]] = {
    "gpu": {
        "model": "Qwen/Qwen2.5-7B-Instruct",
        "four_bit": True,
        "warm_start_steps": 100,
        "warm_start_rate": 2e-4,
        "grpo_steps": 100,
        "grpo_rate": 1e-5,
        "round_steps": 10,
        "round_episodes": 4,
        "reply_tokens": 128,
        "eval_seeds": 5,
    },
    "cpu": {
        "model": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "four_bit": False,
        "warm_start_steps": 200,
        "warm_start_rate": 2e-3,
        "grpo_steps": 12,
        "grpo_rate": 5e-5,
        "round_steps": 4,
        "round_episodes": 2,
        "reply_tokens": 48,
        "eval_seeds": 10,
    },
}


class Settings(BaseModel):
    """Build one with `Settings.of`."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    env: str
    rules_version: int
    tasks: list[str]
    model: str
    four_bit: bool
    rank: int = Field(default=16, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**31)
    warm_start_steps: int = Field(ge=0)
    warm_start_batch: int = Field(default=4, ge=1, description="Examples in a step.")
    warm_start_rate: float = Field(gt=0)
    grpo_steps: int = Field(ge=0)
    grpo_batch: int = Field(default=2, ge=1, description="Observations in a step.")
    grpo_rate: float = Field(gt=0)
    round_steps: int = Field(ge=1, description="GRPO steps from one checkpoint to the next.")
    round_episodes: int = Field(ge=1, description="Episodes that the model plays before each round.")
    reply_tokens: int = Field(ge=1)
    eval_seeds: int = Field(ge=0, le=len(SEED_SPLITS["test"]), description="Test seeds on which each stage is scored.")

    @classmethod
    def of(cls, preset: Preset, env: str | None = None, tasks: str | None = None, /, **changes: Any) -> Self:
        """A preset, with any changes that are not None. `tasks` is written as on the command line."""
        if preset not in PRESETS:
            raise ValueError(f"preset: choose from {', '.join(PRESETS)}")
        if env is None:
            env, tasks = USUAL_WORK[preset][0], tasks or USUAL_WORK[preset][1]
        spec = catalogue.spec(env)
        earned = [task.name for task in parse_tasks(spec, tasks) if task.audited]
        if not earned:
            raise ValueError(f"tasks: {tasks} only checks the wiring, so it has nothing to teach")
        fixed = {"env": spec.name, "rules_version": spec.environment.RULES_VERSION, "tasks": earned}
        given = {name: value for name, value in changes.items() if value is not None}
        if clash := sorted(given.keys() & fixed.keys()):
            raise ValueError(f"{clash[0]}: it follows from --env and --tasks, and cannot be set apart from them")
        refuse_unknown(given, [name for name in cls.model_fields if name not in fixed], "setting")
        return cls.model_validate(PRESETS[preset] | given | fixed)

    def chosen_tasks(self) -> list[Task]:
        return [find_task(catalogue.spec(self.env).environment.TASKS, name) for name in self.tasks]
