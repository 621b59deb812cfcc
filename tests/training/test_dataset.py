import json
import subprocess
import sys

import pytest

import nexusgrid
from nexusgrid import catalogue
from nexusgrid.agents.baselines import IdleAgent
from nexusgrid.agents.endpoint import Completion
from nexusgrid.agents.llm import LlmAgent
from nexusgrid.deception.expert import Expert


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


class Parrot:
    """An endpoint that answers from a dataset, and only the very prompt that the dataset holds."""

    def __init__(self, rows):
        self.rows = list(rows)

    def ask(self, messages, *_):
        row = self.rows.pop(0)
        assert messages == row["prompt"]
        return Completion(row["completion"][0]["content"], "", False, 0, 0)


@pytest.mark.parametrize(("env", "task"), [("grid", "3"), ("secops", "medium_ddos_cascade"), ("deception", "hard")])
def test_examples_are_the_llm_agents_prompts_with_replies_that_win(command, tmp_path, env, task):
    out = tmp_path / "new" / "examples.jsonl"
    result = command("dataset", "--env", env, "--task", task, "--seeds", 3, "--workers", 1, "--out", out)
    assert f"{len(rows_of(out))} examples from 1 episodes" in result.output
    parrot, world = Parrot(rows_of(out)), nexusgrid.make(env)
    agent, observation = LlmAgent(catalogue.spec(env), parrot), world.reset(seed=3, task_id=task)
    while not observation.done:
        observation = world.step(agent.act(observation))
    assert (parrot.rows, agent.fallbacks) == ([], 0)
    assert observation.score >= 0.75


def test_the_file_is_the_same_for_any_number_of_workers(command, tmp_path):
    for workers in (1, 2):
        options = "--env", "deception", "--levels", "1,4", "--seeds", "train:6", "--workers", workers
        command("dataset", *options, "--out", tmp_path / f"{workers}.jsonl")
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()
    assert {(row["seed"], row["level"]) for row in rows_of(tmp_path / "2.jsonl")} >= {(0, 1), (5, 4)}


def test_episodes_that_the_expert_loses_are_left_out(command, tmp_path, monkeypatch):
    monkeypatch.setattr(Expert, "act", lambda _, seen: IdleAgent(catalogue.spec("deception")).act(seen))
    result = command("dataset", "--env", "deception", "--seeds", 0, "--workers", 1, "--out", tmp_path / "none.jsonl")
    assert "leaving out 3" in result.output
    assert rows_of(tmp_path / "none.jsonl") == []


@pytest.mark.parametrize("seeds", ["test", "validation:5", "999999:1000001"])
def test_only_training_seeds_are_played(command, tmp_path, seeds):
    result = command("dataset", "--env", "deception", "--seeds", seeds, "--out", tmp_path / "leak.jsonl")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "training seeds only" in result.output


def test_a_file_is_replaced_only_when_asked(command, tmp_path):
    out = tmp_path / "mine.jsonl"
    out.write_text("mine")
    words = "dataset", "--env", "deception", "--seeds", 0, "--workers", 1, "--out", out
    assert (command(*words).exit_code, out.read_text()) == (2, "mine")
    assert command(*words, "--overwrite").exit_code == 0
    assert rows_of(out)


def test_the_commands_and_the_dataset_load_no_torch():
    code = (
        "import sys, nexusgrid.cli, nexusgrid.training.dataset, nexusgrid.training.run; print('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"


def test_trl_loads_the_file_as_it_is_and_learns_only_the_reply(command, tmp_path, tiny_model):
    from datasets import load_dataset
    from trl import SFTConfig, SFTTrainer

    out = tmp_path / "examples.jsonl"
    command("dataset", "--env", "secops", "--task", "easy_memory_leak", "--seeds", 0, "--workers", 1, "--out", out)
    dataset = load_dataset("json", data_files=str(out), split="train", cache_dir=tmp_path / "cache")
    config = SFTConfig(tmp_path / "sft", max_length=None, use_cpu=True, bf16=False, report_to="none")
    trainer = SFTTrainer(tiny_model, args=config, train_dataset=dataset)
    labels = trainer.data_collator([trainer.train_dataset[0]])["labels"]
    learnt = trainer.processing_class.decode(labels[labels >= 0], skip_special_tokens=True)
    assert learnt.strip() == rows_of(out)[0]["completion"][0]["content"]


def test_an_interrupted_file_leaves_nothing_behind(command, tmp_path, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr("nexusgrid.training.dataset.examples", interrupt)
    assert command("dataset", "--seeds", "0:2", "--workers", 1, "--out", tmp_path / "a.jsonl").exit_code == 130
    assert not list(tmp_path.iterdir())
