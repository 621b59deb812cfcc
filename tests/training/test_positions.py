import json
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nexusgrid
from nexusgrid import catalogue
from nexusgrid.training.dataset import Lesson
from nexusgrid.training.positions import BAD_REPLY_COST, STEP_DISCOUNT, walk

LESSONS = [("grid", "phantom_injection"), ("secops", "easy_memory_leak"), ("deception", "hard")]


def walked(env, task, agent="expert", seed=0):
    return walk(Lesson(env, task, 1, seed), nexusgrid.make_agent(agent, env, seed=seed))


@pytest.mark.parametrize(("env", "task"), LESSONS)
def test_the_experts_own_action_is_worth_the_score_that_it_leads_to(env, task):
    positions, score = walked(env, task)
    expert = nexusgrid.make_agent("expert", env)
    for step, position in enumerate(positions):
        reply = expert.act(position.observation).model_dump_json()
        assert position.value(reply) == pytest.approx(score * STEP_DISCOUNT ** (len(positions) - 1 - step))


def test_looking_first_is_worth_more_than_a_guess_although_it_pays_later():
    positions, _ = walked("secops", "easy_memory_leak")
    first = positions[0]
    services = [line.split()[0] for line in nexusgrid.render_text(first.observation).splitlines() if " > " in line][1:]
    looks = [json.dumps({"action_type": "query_logs", "service": name}) for name in services]
    guess = {"action_type": "submit_diagnosis", "label": "infra_failure:memory_leak"}
    guesses = [first.value(json.dumps(guess | {"service": name})) for name in services]
    assert min(map(first.value, looks)) > max(guesses) > 0
    assert min(first.value(look, skill=0) for look in looks) > fmean(guesses)


@pytest.mark.parametrize("seed", range(3))
def test_a_weak_model_cannot_leave_the_work_to_the_expert(seed):
    positions, score = walked("deception", "easy", seed=seed)
    assert all(position.value('{"action_type": "observe"}', skill=0.3) <= 0.3 for position in positions)
    report = positions[-1].expert.act(positions[-1].observation).model_dump_json()
    assert positions[-1].value(report, skill=0.3) == pytest.approx(score)


@pytest.mark.parametrize("seed", range(3))
def test_the_expert_does_not_take_its_own_choice_for_played(seed):
    positions, score = walked("secops", "easy_memory_leak", seed=seed)
    aside = '{"action_type": "inspect_metrics", "service": "gateway"}'
    assert min(position.value(aside) for position in positions) > score - 0.15


@pytest.mark.parametrize("seed", range(6))
def test_waiting_costs_half_the_score_once_the_log_holds_proof_and_nothing_before(seed):
    (*early, due), score = walked("deception", "easy", seed=seed)
    wait = '{"action_type": "observe"}'
    assert due.value(wait) == pytest.approx(score / 2, abs=0.05)
    assert [position.value(wait) for position in early] == pytest.approx([score] * len(early), abs=0.05)


@pytest.mark.parametrize("reply", ["I would wait.", '{"action_type": "block_ip", "ip": "10.9.9.9"}'])
def test_a_reply_that_cannot_be_played_is_worth_less_than_waiting(reply):
    position = walked("deception", "hard")[0][0]
    assert position.value(reply) == pytest.approx(position.value('{"action_type": "observe"}') - BAD_REPLY_COST)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(lesson=st.sampled_from(LESSONS), seed=st.integers(0, 999), text=st.text(max_size=40))
def test_valuing_leaves_a_position_as_it_was_wherever_poor_play_has_led(lesson, seed, text):
    positions, _ = walked(*lesson, agent="random", seed=seed)
    position = positions[len(positions) // 2]
    wait = catalogue.spec(lesson[0]).wait.model_dump_json()
    before = position.value(wait)
    assert -BAD_REPLY_COST <= position.value(text) <= 1
    assert position.value(wait) == before
    assert position.env.observe() == position.observation
