"""The rules that every environment keeps, run against each of them."""

import copy
import json
import os
import pickle
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openenv.core.env_server import Environment
from pydantic import ValidationError

import nexusgrid
from nexusgrid import catalogue

SEED = 918_273_645
EVERY_TASK = [
    pytest.param(name, task.name, id=f"{name}-{task.name}")
    for name in catalogue.ENVIRONMENTS
    for task in catalogue.spec(name).environment.TASKS
]
every_task = pytest.mark.parametrize(("name", "task"), EVERY_TASK)
every_environment = pytest.mark.parametrize("name", catalogue.ENVIRONMENTS)


def play(env, agent, observation):
    """The observations up to the end, and the actions between them."""
    observations, actions = [observation], []
    while not observations[-1].done:
        actions.append(agent.act(observations[-1]))
        observations.append(env.step(actions[-1]))
    return observations, actions


def episode(name, agent="expert", **options):
    env = nexusgrid.make(name)
    return play(env, nexusgrid.make_agent(agent, name, seed=5), env.reset(**options))


def dumps(observations):
    return [observation.model_dump_json() for observation in observations]


def last_task(name):
    return catalogue.spec(name).environment.TASKS[-1].name


@every_environment
def test_it_is_an_openenv_environment_with_the_first_task_at_level_one_by_default(name):
    env = nexusgrid.make(name)
    observation = env.reset()
    assert isinstance(env, Environment)
    assert (env.run.task, observation.level, observation.score, observation.done) == (env.TASKS[0], 1, None, False)
    assert observation.briefing


@every_task
@pytest.mark.parametrize("level", [1, 4])
def test_a_copy_a_pickle_and_a_replay_all_continue_identically(name, task, level):
    options = {"seed": SEED, "task_id": task, "level": level}
    observations, actions = episode(name, **options)
    half = len(actions) // 2
    env = nexusgrid.make(name)
    env.reset(seed=1, task_id=last_task(name))  # nothing of it may survive the next reset
    assert env.reset(**options, actions=[action.model_dump() for action in actions[:half]]) == observations[half]
    for branch in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env):
        assert dumps(branch.step(action) for action in actions[half:]) == dumps(observations[half + 1 :])


def test_another_process_with_another_hash_order_gives_the_same_bytes():
    script = f"""
import json, nexusgrid
seen = []
for name, task in {[param.values for param in EVERY_TASK]}:
    env, agent = nexusgrid.make(name), nexusgrid.make_agent("expert", name)
    observation = env.reset(seed={SEED}, task_id=task, level=4)
    while not observation.done:
        observation = env.step(agent.act(observation))
    seen.append(observation.model_dump_json())
print(json.dumps(seen))
"""
    there = subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": "12345"})
    here = [episode(name, seed=SEED, task_id=task, level=4)[0][-1] for name, task in (p.values for p in EVERY_TASK)]
    assert json.loads(there) == dumps(here)


@every_task
def test_nothing_tells_the_seed_or_the_truth_before_the_end(name, task):
    env, agent = nexusgrid.make(name), nexusgrid.make_agent("expert", name)
    observation, shown = env.reset(seed=SEED, task_id=task, level=2), []
    while not observation.done:
        assert (observation.score, observation.seed, observation.debrief, observation.metadata) == (
            None,
            None,
            None,
            {},
        )
        shown += [
            observation.model_dump_json(),
            env.state.model_dump_json(),
            str(nexusgrid.build_messages(observation)),
        ]
        observation = env.step(agent.act(observation))
    for secret in (str(SEED), *(incident.story for incident in observation.debrief.incidents)):
        assert not any(secret in text for text in shown)
    assert observation.seed == SEED
    assert 0 <= observation.score <= 1


@every_task
def test_the_briefing_is_the_same_whatever_the_answer(name, task):
    env = nexusgrid.make(name)
    assert len({env.reset(seed=seed, task_id=task).briefing for seed in range(8)}) == 1


@every_task
def test_the_expert_and_the_prompt_never_read_rewards(name, task):
    observations, actions = episode(name, seed=3, task_id=task)
    agent = nexusgrid.make_agent("expert", name)
    for observation, action in zip(observations, actions, strict=False):
        blind = observation.model_copy(update={"reward": -9.0, "reward_breakdown": {"outcome": -9.0}})
        assert agent.act(blind) == action
        assert nexusgrid.build_messages(blind) == nexusgrid.build_messages(observation)


@every_task
def test_the_text_view_is_the_full_view_rendered(name, task):
    observations, actions = episode(name, seed=4, task_id=task, level=2)
    env = nexusgrid.make(name)
    texts = [env.reset(seed=4, task_id=task, level=2, view="text"), *(env.step(action) for action in actions)]
    for full, text in zip(observations, texts, strict=True):
        wired = type(full).model_validate_json(full.model_dump_json())
        assert text.text == nexusgrid.render_text(full) == nexusgrid.render_text(wired)
        assert (text.reward, text.score) == (full.reward, full.score)
        for field in full.BULKY_FIELDS:
            assert getattr(text, field) == type(full).model_fields[field].get_default(call_default_factory=True)


@every_environment
def test_a_fresh_seed_is_reported_at_the_end_and_replays(name):
    observations, actions = episode(name, task_id=last_task(name))
    again = nexusgrid.make(name).reset(seed=observations[-1].seed, task_id=last_task(name), actions=actions)
    assert again == observations[-1]
    assert episode(name, "idle")[0][-1].seed != observations[-1].seed


@every_environment
def test_steps_before_reset_and_after_the_end_are_refused(name):
    env, wait = nexusgrid.make(name), catalogue.spec(name).wait
    with pytest.raises(nexusgrid.EpisodeError, match="reset"):
        env.step(wait)
    play(env, nexusgrid.make_agent("idle", name), env.reset(seed=1))
    with pytest.raises(nexusgrid.EpisodeError, match="ended"):
        env.step(wait)


@every_environment
@pytest.mark.parametrize(
    "bad",
    [{"seed": -1}, {"seed": "x"}, {"task_id": 99}, {"level": 5}, {"view": "3d"}, {"actions": [{}]}, {"colour": "red"}],
    ids=str,
)
def test_a_refused_reset_names_the_argument_and_leaves_the_episode(name, bad):
    env = nexusgrid.make(name)
    env.reset(seed=2)
    before = env.step(catalogue.spec(name).wait)
    with pytest.raises(ValueError, match=next(iter(bad))):
        env.reset(**bad)
    assert (env.observe(), env.state.step_count) == (before, 1)


@every_environment
def test_a_malformed_action_names_the_field_and_takes_no_time(name):
    env, wait = nexusgrid.make(name), catalogue.spec(name).wait.model_dump()
    before = env.reset(seed=2)
    for action, field in [({}, "action_type"), ({"action_type": "dance"}, "action_type"), (wait | {"tip": 1}, "tip")]:
        with pytest.raises(ValidationError, match=field):
            env.step(action)
    assert (env.observe(), env.state.step_count) == (before, 0)


@every_task
def test_nesting_case_spaces_and_quoted_numbers_do_not_matter(name, task):
    for action in episode(name, "random", seed=6, task_id=task)[1]:
        sloppy = {
            key.upper(): value if isinstance(value, list) else f" {value} ".swapcase()
            for key, value in action.parameters.items()
        }
        assert type(action).model_validate({"Action_Type": action.action_type.upper(), "parameters": sloppy}) == action
        assert action.model_dump() == {"action_type": action.action_type, **action.parameters}


@every_environment
@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(data=st.data(), seed=st.integers(0, 2**64 - 1), level=st.integers(0, 4))
def test_random_play_is_always_possible_and_its_rewards_add_up(name, data, seed, level):
    task = data.draw(st.sampled_from(catalogue.spec(name).environment.TASKS))
    observations, _ = episode(name, "random", seed=seed, task_id=task.name, level=level)
    assert len(observations) <= task.max_steps + 1
    for observation in observations[1:]:
        assert observation.last_action_error is None
        assert observation.reward == pytest.approx(sum(observation.reward_breakdown.values()), abs=1e-5)


@every_environment
def test_an_expert_that_is_used_again_plays_as_a_fresh_one(name):
    env, veteran = nexusgrid.make(name), nexusgrid.make_agent("expert", name)
    for task in catalogue.spec(name).environment.TASKS[:4]:
        options = {"seed": SEED, "task_id": task.name, "level": 2}
        assert play(env, veteran, env.reset(**options))[1] == episode(name, **options)[1]


@every_environment
@pytest.mark.parametrize("agent", ["expert", "random"])
def test_an_agent_that_needs_the_full_view_says_so(name, agent):
    with pytest.raises(ValueError, match='reset with view="full"'):
        episode(name, agent, view="text")


@every_environment
@pytest.mark.parametrize("argument", ["task", "self"])
def test_an_unknown_argument_of_reset_is_answered_with_the_known_ones(name, argument):
    with pytest.raises(ValueError, match=rf"^{argument}: .* task_id, level"):
        nexusgrid.make(name).reset(**{argument: 1})
