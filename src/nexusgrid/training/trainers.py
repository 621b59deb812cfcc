"""The two TRL trainers, each set up for one stretch of training."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import PrinterCallback, TrainerCallback
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from nexusgrid.training.model import LocalModel, has_gpu, precision
from nexusgrid.training.positions import Position
from nexusgrid.training.settings import PROPOSALS

WARM_START_CHECKPOINT_STEPS = 10
RAMP_SHARE = 0.05  # of the warm start, over which the learning rate rises
Say = Callable[[str], None]


def warm_start(model: LocalModel, examples: list[dict[str, Any]], checkpoints: Path, say: Say) -> list[float]:
    """Imitate the examples, going on from the last whole checkpoint if there is one. Returns each step's loss."""
    settings = model.settings
    at_once = 1 if has_gpu() else settings.warm_start_batch  # a GPU is short of memory; a CPU shares the prefix
    config = SFTConfig(
        **_common(model, checkpoints),
        **precision(generating=False),
        max_steps=settings.warm_start_steps,
        save_steps=WARM_START_CHECKPOINT_STEPS,
        save_total_limit=2,
        learning_rate=settings.warm_start_rate,
        warmup_steps=RAMP_SHARE,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=settings.warm_start_batch // at_once,
        max_length=None,  # the default cuts a long example's end off, and with it the action
    )
    dataset = Dataset.from_list([{key: example[key] for key in ("prompt", "completion")} for example in examples])
    trainer = SFTTrainer(model.network, args=config, train_dataset=dataset, processing_class=model.tokenizer)
    whole = [state.parent for state in checkpoints.glob("checkpoint-*/trainer_state.json") if state.stat().st_size]
    last = max(whole, key=lambda path: int(path.name.rpartition("-")[2]), default=None)
    return [step["loss"] for step in _train(model, trainer, last, _Progress("Warm start", config.max_steps, say))]


def grpo_round(
    model: LocalModel, positions: Sequence[Position], skill: float, steps: range, checkpoints: Path, say: Say
) -> list[dict[str, float]]:
    """Take `steps`, from the checkpoint at their start to one at their end. Returns what TRL logged at each."""
    settings = model.settings

    def value(completions: list[list[dict[str, str]]], position: list[int], **_: object) -> list[float]:
        proposals = zip(completions, position, strict=True)
        return [positions[at].value(reply[0]["content"], skill) for reply, at in proposals]

    config = GRPOConfig(
        **_common(model, checkpoints),
        **precision(),
        max_steps=steps.stop,
        save_steps=settings.round_steps,
        ignore_data_skip=True,  # each round has positions of its own
        learning_rate=settings.grpo_rate,
        lr_scheduler_type="constant",
        num_generations=PROPOSALS,
        per_device_train_batch_size=PROPOSALS,
        steps_per_generation=1,
        gradient_accumulation_steps=settings.grpo_batch,
        max_completion_length=settings.reply_tokens,
        scale_rewards="none",  # or a step saved would weigh as much as an episode won
    )
    dataset = Dataset.from_list([{"prompt": found.messages, "position": at} for at, found in enumerate(positions)])
    trainer = GRPOTrainer(
        model.network, reward_funcs=value, args=config, train_dataset=dataset, processing_class=model.tokenizer
    )
    last = checkpoint(checkpoints, steps.start) if steps.start else None
    return _train(model, trainer, last, _Progress("GRPO", settings.grpo_steps, say))[steps.start :]


def checkpoint(checkpoints: Path, steps: int) -> Path:
    return checkpoints / f"checkpoint-{steps}"


def _common(model: LocalModel, checkpoints: Path) -> dict[str, Any]:
    quiet = {"report_to": "none", "disable_tqdm": True, "dataloader_pin_memory": False}
    return {"output_dir": str(checkpoints), "seed": model.settings.seed, "logging_steps": 1, **quiet}


def _train(model: LocalModel, trainer: Any, last: Path | None, progress: "_Progress") -> list[dict[str, float]]:
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(progress)
    model.set_training(True)
    model.keep_full_precision()
    trainer.train(resume_from_checkpoint=str(last) if last else None)
    trainer.accelerator.unwrap_model(model.network, keep_fp32_wrapper=False)  # the next trainer wraps it again
    return [step for step in trainer.state.log_history if "loss" in step]


class _Progress(TrainerCallback):  # type: ignore[misc]
    def __init__(self, title: str, steps: int, say: Say) -> None:
        self._title, self._steps, self._say = title, steps, say

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **_: object) -> None:
        if "loss" in logs:
            figures = ", ".join(f"{name} {logs[name]:.3f}" for name in ("reward", "loss") if name in logs)
            self._say(f"{self._title} step {state.global_step} of {self._steps}: {figures}")
