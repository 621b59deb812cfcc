"""The llm agent against a scripted endpoint, and against a real Ollama."""

import os
from pathlib import Path

import pytest

import nexusgrid
from nexusgrid.agents.endpoint import EndpointError
from nexusgrid.agents.llm import CUT_OFF
from nexusgrid.agents.settings import ModelSettings
from nexusgrid.evaluation.trace import read_trace

LOOK = '{"note": "suspect the api", "action_type": "query_logs", "service": "api"}'


@pytest.fixture
def seen():
    return nexusgrid.make("secops").reset(seed=1)


def model():
    return nexusgrid.make_agent("llm", "secops")


def test_it_asks_for_a_constrained_reply_without_thinking(chat, seen):
    chat.says(LOOK)
    assert model().act(seen).parameters == {"service": "api"}
    (request,) = chat.requests
    assert request["messages"] == nexusgrid.build_messages(seen)
    assert request["response_format"]["type"] == "json_schema"
    assert (request["reasoning_effort"], request["temperature"], request["max_tokens"]) == ("none", 0, 256)
    assert chat.keys == {"Bearer ollama"}


def test_it_remembers_its_actions_their_errors_and_its_note(chat):
    chat.says(LOOK.replace('"api"', '"nowhere"'))
    env, agent = nexusgrid.make("secops"), model()
    agent.act(env.step(agent.act(env.reset(seed=1))))
    prompt = chat.requests[1]["messages"][1]["content"]
    assert "query_logs(nowhere) failed" in prompt
    assert "Your last note: suspect the api" in prompt
    agent.act(env.reset(seed=1))
    assert chat.requests[2] == chat.requests[0]


def test_a_url_that_lacks_v1_is_pointed_out(chat, seen, monkeypatch):
    monkeypatch.setenv("API_BASE_URL", chat.url.removesuffix("/v1"))
    chat.says((404, "page not found"))
    agent = model()
    agent.act(seen)
    assert "does the URL end in /v1?" in agent.remarks.fallback


def test_it_backs_off_on_429_and_5xx(chat, seen):
    chat.says((429, "slow down"), (503, "busy"), LOOK)
    agent = model()
    assert agent.act(seen).action_type == "query_logs"
    assert (len(chat.requests), agent.fallbacks) == (3, 0)


@pytest.mark.parametrize(
    ("parameter", "complaint"),
    [
        ("response_format", "response_format is not supported"),
        ("reasoning_effort", "Unknown parameter: reasoning_effort"),
        ("max_tokens", "Use max_completion_tokens instead of max_tokens"),
        ("response_format", "bad request"),
    ],
)
def test_a_parameter_that_is_refused_is_left_out_from_then_on(chat, seen, parameter, complaint):
    chat.answer = lambda request: (400, complaint) if parameter in request else LOOK
    assert model().act(seen).action_type == "query_logs"
    asked = len(chat.requests)
    assert model().act(seen).action_type == "query_logs"
    assert len(chat.requests) == asked + 1
    assert chat.requests[-1].keys() & {"max_tokens", "max_completion_tokens"}
    assert chat.requests[-1]["temperature"] == 0


def test_one_bad_request_does_not_cost_the_schema(chat, seen):
    chat.says((400, "the prompt is too long"))
    model().act(seen)
    chat.says(LOOK)
    model().act(seen)
    assert "response_format" in chat.requests[-1]


def test_thinking_is_recorded_and_running_out_of_tokens_is_explained(chat, seen, monkeypatch):
    monkeypatch.setenv("MODEL_THINKING", "true")
    chat.says({"content": "", "reasoning": "Hmm", "finish_reason": "length"}, f"<think>Aha</think>{LOOK}")
    agent = model()
    assert agent.act(seen).model_dump() == {"action_type": "inspect_metrics"}
    assert (agent.remarks.thinking, agent.remarks.fallback) == ("Hmm", CUT_OFF)
    assert agent.act(seen).action_type == "query_logs"
    assert (agent.remarks.thinking, agent.fallbacks) == ("Aha", 1)
    assert "reasoning_effort" not in chat.requests[0]
    assert chat.requests[0]["max_tokens"] == 4096


@pytest.mark.parametrize(
    "failure", [(500, "down"), (401, "bad key sk-secret"), (200, "<html>"), (200, '{"choices": []}')]
)
def test_an_endpoint_that_never_answers_is_an_error_that_keeps_the_key_secret(chat, seen, monkeypatch, failure):
    monkeypatch.setenv("API_KEY", "sk-secret")
    chat.says(failure)
    agent = model()
    assert agent.act(seen) == agent.act(seen) == nexusgrid.make_agent("idle", "secops").act(seen)
    with pytest.raises(EndpointError, match="never answered") as caught:
        agent.act(seen)
    assert "sk-secret" not in str(caught.value)


def test_a_dot_env_saved_on_windows_reads_like_a_clean_one():
    clean = "API_BASE_URL=http://127.0.0.1:1/v1\nMODEL_NAME=tiny\nHF_TOKEN=hf_x\n"
    Path(".env").write_text(clean)
    expected = ModelSettings.load()
    assert (expected.model_name, expected.key) == ("tiny", "hf_x")
    Path(".env").write_bytes((clean + "API_KEY=\nOTHER=1").replace("\n", " \r\n\r\n").encode("utf-8-sig"))
    assert ModelSettings.load() == expected
    Path(".env").write_bytes(clean.encode("utf-16"))
    with pytest.raises(ValueError, match="save it as UTF-8"):
        ModelSettings.load()


def test_the_example_settings_are_the_defaults():
    example = ModelSettings(_env_file=Path(__file__).parents[2] / ".env.example")
    assert example.api_base_url is not None
    assert example.describe() == ModelSettings.load().describe()


@pytest.mark.parametrize("arguments", ["--env grid --task 0", "--env deception --task easy"])
def test_a_real_model_gives_well_formed_actions_through_ollama(need, cli, monkeypatch, arguments):
    url = os.environ.get("NEXUSGRID_TEST_OLLAMA_URL")
    need(url, "Ollama with SmolLM2; run the tests under .ci/ollama")
    monkeypatch.setenv("API_BASE_URL", url)
    monkeypatch.setenv("MODEL_TIMEOUT_S", "600")
    cli(f"run {arguments} --agent llm --model smollm2 --seed 42 --trace trace.jsonl")
    remarks = read_trace("trace.jsonl").remarks
    assert any(said.fallback is None for said in remarks)
    assert all(said.reply.lstrip().startswith("{") and 500 < said.prompt_tokens <= 2800 for said in remarks)
    cli("replay trace.jsonl")
