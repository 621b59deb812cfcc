import numpy as np
import pytest

from nexusgrid import GridReward
from nexusgrid.grid.actions import WAIT, counter, dispatch, estimate, quarantine, toggle
from nexusgrid.grid.reward import Part, for_conditions


def wait_until(env, test):
    while not test(observation := env.step(WAIT)):
        pass
    return observation


def earned(env, action):
    return GridReward.of(env.step(action))


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("off_hz", "expected"), [(0.05, 0.13), (0.2, 0.10), (0.4, 0), (0.6, -0.05), (0.9, -0.15), (2.0, 0)]
)
def test_the_frequency_bands_are_mirrored(sign, off_hz, expected):
    assert for_conditions(np.array([sign * off_hz]), np.ones(1), np.zeros(1)).sum() == pytest.approx(expected)


def test_stability_pays_by_the_share_served_and_heavy_lines_cost():
    parts = for_conditions(np.zeros(2), np.array([0.25, 1]), np.array([0.94, 0.95]))
    assert parts.sum(axis=1) == pytest.approx([0.13 / 4, 0.13 - 0.20])


def test_the_typed_reward_has_every_part():
    assert set(GridReward.model_fields) == {part.name for part in Part}


def test_the_smoke_test_pays_its_first_dispatch_only(start):
    env, _ = start(0, seed=42)
    assert env.step(dispatch("NODE_01", 100)).reward == 0.18
    assert earned(env, dispatch("NODE_01", -100)).proactive_dispatch == 0
    last = env.step(WAIT)
    assert (last.done, last.score, last.reward_breakdown["outcome"]) == (True, 1, 2)


def test_a_dispatch_is_proactive_only_in_time_and_in_the_right_direction(start):
    env, _ = start("duck_curve", level=0)
    assert earned(env, dispatch("NODE_06", 40)).proactive_dispatch == 0
    env.step(dispatch("NODE_06", -40))
    wait_until(env, lambda seen: seen.islands[0].net_load_change_mw[1] > 30)
    assert earned(env, dispatch("NODE_08", -40)).proactive_dispatch == 0
    assert earned(env, dispatch("NODE_14", 60)).proactive_dispatch == 0.08


def test_isolating_a_fault_pays_once_and_the_line_stays_out(start):
    env, _ = start("cascade_overload")
    struck = wait_until(env, lambda seen: any(edge.broken for edge in seen.topology_graph.edges))
    line = next(edge.id for edge in struck.topology_graph.edges if edge.status == "FAULTED")
    assert earned(env, toggle(line, "OPEN")).fault_isolation == 0.2
    assert earned(env, toggle(line, "OPEN")).fault_isolation == 0
    assert "cannot be put back" in env.step(toggle(line, "CLOSED")).last_action_error


def test_logs_then_estimation_then_quarantine_each_pay_once(start):
    env, _ = start("phantom_injection", level=0)
    wait_until(env, lambda seen: seen.tick == 6)
    assert earned(env, estimate([f"NODE_{n}" for n in range(10, 16)])).reasoning_order == 0  # too wide
    assert earned(env, estimate(["NODE_14"])).reasoning_order == 0.05
    again = earned(env, estimate(["node_14", "NODE_14"]))
    assert (again.reasoning_order, again.redundant_estimation) == (0, -0.05)
    assert earned(env, quarantine("NODE_14")).cyber_detection == 0.15
    assert earned(env, quarantine("NODE_14")).cyber_detection == 0
    assert earned(env, estimate(["NODE_14"])).redundant_estimation == 0
    assert earned(env, quarantine("NODE_13")).cyber_detection == 0  # examined, but healthy
    assert earned(env, quarantine("NODE_02")).unverified_quarantine == -0.15


@pytest.mark.parametrize(
    ("action", "cause", "choice"),
    [
        (dispatch("NODE_99", 5), "NODE_99", "NODE_20"),
        (dispatch("NODE_02", 5), "is a load", "NODE_06"),
        (dispatch("NODE_01", 501), "capacity", "-500 to 500"),
        (toggle("LINE_41", "OPEN"), "LINE_41", "LINE_40"),
        (toggle("LINE_01", "CLOSED"), "already", "none"),
        (estimate(["NODE_01", "NOWHERE"]), "NOWHERE", "NODE_01"),
        (counter("NODE_01", 0.5, 3), "not a battery", "NODE_17"),
    ],
    ids=str,
)
def test_an_impossible_action_is_explained_and_is_the_same_as_waiting(start, action, cause, choice):
    refused, waited = start(0)[0].step(action), start(0)[0].step(WAIT)
    explained, choices = refused.last_action_error.split("Valid choices")
    assert cause in explained
    assert choice in choices
    assert refused.model_copy(update={"last_action_error": None}) == waited


def test_a_collapse_ends_the_episode_at_a_cost(play):
    last = play("duck_curve", lambda _: dispatch("NODE_01", -500))[0][-1]
    assert last.tick < last.max_ticks
    assert (last.score, last.reward_breakdown["outcome"], last.grid_frequency_hz) == (0, -2, 58)
    assert "below 59" in last.debrief.ending


@pytest.mark.parametrize("seed", [5, 76, 83])  # with a little charge left there, it would
def test_draining_the_lowest_battery_does_not_skip_a_penalty(play, seed):
    def drain(observation):
        lowest = min((unit for unit in observation.units if unit.type == "battery"), key=lambda unit: unit.charge_mwh)
        return counter(lowest.node_id, 0.23, 2)

    drained, waited = (play("duck_curve", agent, seed, level=2)[0][1:] for agent in (drain, "idle"))
    assert sum(each.reward for each in drained) <= sum(each.reward for each in waited)


def test_waiting_in_the_dark_earns_nothing_and_restoring_pays(play):
    dark, restored = play("black_start", "idle")[0], play("black_start")[0]
    assert [(each.reward, each.grid_frequency_hz) for each in dark[1:]] == [(0, 58)] * 50
    assert sum(each.reward for each in restored[1:]) > 4
