import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nexusgrid
from nexusgrid import catalogue
from nexusgrid.server.wire import encode


@pytest.mark.parametrize("name", catalogue.ENVIRONMENTS)
@settings(max_examples=25, deadline=None, derandomize=True)
@given(data=st.data(), seed=st.integers(0, 999), level=st.integers(0, 4), agent=st.sampled_from(["random", "expert"]))
def test_an_encoded_observation_is_pydantics_own_dump_and_reads_back_equal(name, data, seed, level, agent):
    env, player = nexusgrid.make(name), nexusgrid.make_agent(agent, name, seed=seed)
    observation = env.reset(seed=seed, level=level, task_id=data.draw(st.sampled_from(env.TASKS)).name)
    while not observation.done:
        observation = env.step(player.act(observation))
        envelope = json.loads(encode(observation))
        fields = envelope.pop("observation") | envelope
        assert fields == observation.model_dump(mode="json")
        assert env.OBSERVATION.model_validate(fields) == observation


def test_nothing_done_to_one_observation_reaches_the_next():
    def second_after(meddle):
        env = nexusgrid.make("grid")
        meddle(env.reset(seed=1, task_id="phantom_injection"))
        return encode(env.step({"action_type": "advance_tick"}))

    def meddle(observation):
        with pytest.raises(AttributeError):
            observation.telemetry_stream[0][0].generation_mw = 0
        for rows in (observation.telemetry_stream, observation.network_packet_logs, observation.topology_graph.nodes):
            rows.clear()

    assert second_after(meddle) == second_after(lambda _: None)


def test_a_dump_can_pick_fields_inside_rows():
    observation = nexusgrid.make("grid").reset(seed=1)
    wanted = {"units": {0: {"node_id", "charge_mwh"}}, "telemetry_stream": {0: {1: {"node_id"}}}}
    picked = {"units": [{"node_id": "NODE_01"}], "telemetry_stream": [[{"node_id": "NODE_02"}]]}
    assert observation.model_dump(include=wanted, exclude_none=True) == picked
