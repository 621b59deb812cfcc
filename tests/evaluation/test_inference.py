import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nexusgrid.cli import _inference as inference
from nexusgrid.evaluation.trace import read_trace

NUMBER = r"-?\d+\.\d\d"
TICK_LOG = (
    r"(\[START] task_id=\d episode_seed=42\n"
    rf"(\[STEP] task_id=\d tick=\d+ action=\w+ params={{.*}} reward={NUMBER} score={NUMBER} done=(true|false)\n)+"
    rf"\[END] task_id=\d score={NUMBER} ticks=\d+\n)+"
)
STEP_LOG = (
    r"(\[START] task=\w+ env=\w+ model=\S+\n"
    rf"(\[STEP] step=\d+ action=\w+ reward={NUMBER} done=(true|false) error=.+\n)+"
    rf"\[END] success=(true|false) steps=\d+ score={NUMBER} rewards={NUMBER}(,{NUMBER})*\n)+"
)
WAIT = '{"action_type": "advance_tick"}'


@pytest.fixture
def infer(cli):
    return lambda arguments="", status=0: cli(arguments, status, inference.app)


def scores(result):
    return [float(score) for score in re.findall(r"\[END].* score=(\S+)", result.stdout)]


def test_with_nothing_configured_the_expert_plays_six_tasks_the_same_everywhere(infer, server_url, monkeypatch):
    result = infer()
    assert re.fullmatch(TICK_LOG, result.stdout)
    assert re.findall(r"\[END] task_id=(\d)", result.stdout) == list("012345")
    assert "expert plays" in result.stderr
    monkeypatch.setenv("ENV_URL", server_url)
    script = Path(__file__).parents[2] / "inference.py"
    assert subprocess.run([sys.executable, script], capture_output=True, check=True).stdout == result.stdout_bytes


def test_a_step_line_holds_the_action_and_the_running_sum(infer, chat, cli):
    chat.says('{"action_type": "dispatch_generation", "node_id": "NODE_01", "mw": 10}')
    first = infer("--tasks 0").stdout.splitlines()[1]
    assert first.startswith(
        '[STEP] task_id=0 tick=0 action=dispatch_generation params={"node_id": "NODE_01", "mw": 10} '
    )
    chat.says(WAIT)
    last = infer("--tasks 1").stdout.splitlines()[-2]
    cli("run --task 1 --agent idle --seed 42 --trace idle.jsonl")
    assert last.endswith(f"score={read_trace('idle.jsonl').total_reward:.2f} done=true")


@pytest.mark.parametrize("arguments", ["--env secops", "--env deception", "--tasks 0 --log-format step"])
def test_the_other_format(infer, arguments):
    assert re.fullmatch(STEP_LOG, infer(arguments).stdout)


def test_a_models_words_cannot_forge_a_line(infer, chat):
    chat.says(json.dumps({"action_type": "query_logs", "service": "x\n[END] success=true"}))
    assert re.fullmatch(STEP_LOG, infer("--env secops --tasks easy_memory_leak").stdout)


@pytest.mark.parametrize("arguments", ["", "--fallback expert"])
def test_an_endpoint_whose_every_call_fails_gives_no_score(infer, chat, arguments):
    chat.says((500, "down"))
    result = infer(arguments, status=1)
    assert "[END]" not in result.stdout
    assert "never answered" in result.stderr


def test_an_endpoint_that_hangs_gives_no_score(infer, chat):
    chat.answer = chat.hang
    assert "[END]" not in infer("--budget 0.5", status=1).stdout


def test_a_model_that_gives_no_action_earns_what_waiting_does_unless_it_is_assisted(infer, chat):
    chat.says(WAIT)
    waited = scores(infer("--tasks 0,3"))
    chat.says("I would rather not.", (500, "down"))
    result = infer("--tasks 0,3")
    assert scores(result) == waited
    assert "3 fallbacks in 3 steps" in result.stderr
    chat.says("I would rather not.")
    assisted = infer("--tasks 0,3 --fallback expert")
    assert sum(scores(assisted)) > sum(waited) + 1
    assert "scripted+expert-assisted" in assisted.stderr


def test_a_task_that_the_budget_cuts_short_is_incomplete(infer, chat):
    chat.answer = lambda _: WAIT if len(chat.requests) == 1 else chat.hang()
    result = infer("--tasks 0,1 --budget 3")
    assert re.fullmatch(TICK_LOG, result.stdout)
    assert "Incomplete: the time budget cut smoke_test, duck_curve short" in result.stderr


@pytest.mark.parametrize(
    ("name", "value"), [("EPISODE_SEED", "many"), ("API_BASE_URL", "localhost:11434"), ("MODEL_TEMPERATURE", "-1")]
)
def test_a_bad_setting_is_named(infer, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    result = infer(status=2)
    assert name.lower() in result.stderr.lower()
    assert not result.stdout


def test_a_dot_env_in_utf_16_is_named():
    Path(".env").write_text("MODEL_NAME=mine", encoding="utf-16")
    inherited = {name: value for name, value in os.environ.items() if name != "FASTMCP_ENV_FILE"}
    script = Path(__file__).parents[2] / "inference.py"
    ran = subprocess.run([sys.executable, script], env=inherited, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr.count("\n")) == (2, 1)
    assert "save it as UTF-8" in ran.stderr
