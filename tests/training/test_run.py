"""Whole runs, on a model with random weights."""

import json
import zlib

import pytest
from filelock import FileLock

from nexusgrid.core.curriculum import WINDOW, Curriculum
from nexusgrid.core.tasks import SEED_SPLITS
from nexusgrid.training import run
from nexusgrid.training.log import Log, opened
from nexusgrid.training.positions import Position
from nexusgrid.training.settings import Settings

SHORT = {"warm_start_steps": 3, "warm_start_batch": 1, "grpo_steps": 3, "grpo_batch": 1, "reply_tokens": 2}
SHORT |= {"round_steps": 2, "round_episodes": 1}


@pytest.fixture
def short(tiny_model, monkeypatch):
    """Random words are all worth the same, which would teach nothing, so each gets a small bonus of its own."""
    value = Position.value
    monkeypatch.setattr(
        Position, "value", lambda at, text, skill: value(at, text, skill) + zlib.crc32(text.encode()) % 10 / 100
    )
    return lambda *work, **changes: Settings.of(
        "cpu", *work, **SHORT | {"model": tiny_model, "eval_seeds": 0} | changes
    )


def weights(folder):
    return (folder / "adapter_model.safetensors").read_bytes()


def stopping_at(words):
    def say(line):
        if line.startswith(words):
            raise KeyboardInterrupt

    return say


def test_a_run_that_is_stopped_again_and_again_ends_like_one_that_was_not(short, tmp_path, monkeypatch):
    monkeypatch.setattr("nexusgrid.training.trainers.WARM_START_CHECKPOINT_STEPS", 2)
    whole, broken, said = tmp_path / "whole", tmp_path / "broken", []
    expected = run.train(short(), whole)
    for moment in ("Warm start step 3", "GRPO step 2"):
        with pytest.raises(KeyboardInterrupt):
            run.train(short(grpo_steps=2), broken, stopping_at(moment))
    run.train(short(grpo_steps=2), broken)
    resumed = run.train(short(), broken, said.append)
    assert [line.partition(":")[0] for line in said] == ["GRPO step 3 of 3"]
    assert resumed.model_dump(exclude={"cpu_s"}) == expected.model_dump(exclude={"cpu_s"})
    assert weights(broken / "adapter") == weights(whole / "adapter") != weights(whole / "warm_start_adapter")
    assert [path.name for path in broken.glob("checkpoints/*/checkpoint-*")] == ["checkpoint-3"]


@pytest.mark.parametrize(("env", "task"), [("grid", "stuxnet_resonance"), ("secops", "easy_memory_leak")])
def test_grpo_alone_follows_the_curriculum_on_both_players_positions(short, tmp_path, monkeypatch, env, task):
    settings, rounds = short(env, task, warm_start_steps=0, grpo_steps=1, grpo_batch=2, reply_tokens=1), []
    Log(settings=settings, curriculum=Curriculum(environment=env, current_level=2)).save(tmp_path)
    walk = run.walk
    monkeypatch.setattr(run, "walk", lambda lesson, agent: rounds.append(type(agent).__name__) or walk(lesson, agent))
    log = run.train(settings, tmp_path)
    assert rounds[0] == "LlmAgent" != rounds[1]
    assert ([step.level for step in log.grpo], log.curriculum.episodes) == ([2], 1)
    assert all(episode.seed in SEED_SPLITS["train"] for episode in log.played)
    assert not (tmp_path / "warm_start_adapter").exists()


def test_a_model_that_wins_is_promoted(short, tmp_path, monkeypatch):
    from nexusgrid import make_agent

    monkeypatch.setattr("nexusgrid.training.model.LocalModel.agent", lambda _, env: make_agent("expert", env))
    log = run.train(short(warm_start_steps=0, grpo_steps=2, round_steps=1, round_episodes=WINDOW), tmp_path)
    assert [step.level for step in log.grpo] == [1, 2]
    assert 2 in {episode.level for episode in log.played}


def test_the_command_scores_each_stage_draws_its_log_and_uploads_nothing(command, tiny_model, tmp_path, monkeypatch):
    from nexusgrid.training.plot import draw

    monkeypatch.setattr("nexusgrid.training.hub.HfApi", None)
    changes = [word for name, value in (SHORT | {"grpo_steps": 1}).items() for word in ("--set", f"{name}={value}")]
    result = command("train", "--preset", "cpu", "--model", tiny_model, "--eval-seeds", 2, *changes, "--out", tmp_path)
    assert result.exit_code == 0
    log = Log.load(tmp_path)
    for stage, folder in {"untrained": "untrained", "warm_start": "warm_start", "grpo": "grpo_1"}.items():
        summary = json.loads((tmp_path / "eval" / folder / "summary.json").read_text())
        assert summary["score"] == log.scores[stage].model_dump()
        assert summary["settings"]["seeds"][0] == SEED_SPLITS["test"][0]
    assert (tmp_path / "training_results.png").read_bytes().startswith(b"\x89PNG")
    panels = {panel.get_label(): panel for panel in draw(log, tmp_path / "again.png").axes}
    assert list(panels["imitation"].lines[0].get_ydata()) == log.warm_start_loss
    assert list(panels["reward"].lines[0].get_ydata()) == [step.reward for step in log.grpo]
    assert [bar.get_height() for bar in panels["scores"].patches] == [score.mean for score in log.scores.values()]

    scoring = "eval", "--env", "deception", "--task", "easy", "--seeds", "test:1", "--out", tmp_path / "scored"
    assert command(*scoring, "--agent", tmp_path / "warm_start_adapter").exit_code == 0
    (tmp_path / "adapter" / "adapter_model.safetensors").write_bytes(b"other weights")
    assert "other settings" in command(*scoring, "--agent", tmp_path / "adapter").output


def test_a_push_makes_a_private_repository_and_sends_only_the_adapter(command, tiny_model, tmp_path, monkeypatch):
    from unittest.mock import create_autospec

    from huggingface_hub import HfApi

    made = create_autospec(HfApi)
    monkeypatch.setattr("nexusgrid.training.hub.HfApi", made)
    monkeypatch.setattr("nexusgrid.training.hub.get_token", lambda: "token")
    steps = "--warm-start-steps", 1, "--grpo-steps", 0, "--eval-seeds", 0
    command("train", "--preset", "cpu", "--model", tiny_model, *steps, "--out", tmp_path, "--push-to-hub", "me/mine")
    made.return_value.create_repo.assert_called_once_with("me/mine", private=True, exist_ok=True)
    assert made.return_value.upload_folder.call_args.kwargs["folder_path"] == tmp_path / "adapter"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--env", "moon"], "unknown environment"),
        (["--env", "grid", "--task", "smoke_test"], "nothing to teach"),
        (["--set", "rank"], "KEY=VALUE"),
        (["--set", "rnak=4"], "rnak: there is no such setting; choose from model"),
        (["--model", "./nope"], "no folder ./nope"),
        (["--set", "env=grid"], "follows from --env"),
        (["--set", "grpo_rate=nan"], "grpo_rate"),
        (["--grpo-steps", -1], "grpo_steps"),
        (["--grpo-steps", 0, "--warm-start-steps", 0], "nothing to do"),
        (["--push-to-hub", "me/mine"], "HF_TOKEN"),
        (["--push-to-hub", "not/a/name"], "not/a/name"),
    ],
)
def test_bad_options_are_refused_before_any_work(train_extra, command, tmp_path, monkeypatch, words, cause):
    monkeypatch.setattr("nexusgrid.training.hub.get_token", lambda: None)
    result = command("train", "--preset", "cpu", *words, "--out", tmp_path / "run")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert cause in result.output


def test_without_the_extra_the_command_says_how_to_get_it(command, tmp_path, monkeypatch):
    monkeypatch.setattr("nexusgrid.training.model.find_spec", lambda _: None)
    assert "Install the train extra" in command("train", "--out", tmp_path).output


def test_a_folder_that_is_not_this_runs_is_left_alone(tmp_path):
    settings = Settings.of("cpu")
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ValueError, match="not from a training run"), opened(tmp_path, settings):
        pass
    Log(settings=settings, curriculum=Curriculum(environment=settings.env)).save(tmp_path)
    with pytest.raises(ValueError, match="rank was 16, not 8"), opened(tmp_path, Settings.of("cpu", rank=8)):
        pass
    with FileLock(tmp_path / ".lock"), pytest.raises(ValueError, match="another run is"), opened(tmp_path, settings):
        pass
