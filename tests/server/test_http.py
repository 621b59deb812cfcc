import uuid

import pytest
from openenv.cli._validation import validate_running_environment

import nexusgrid
from nexusgrid import catalogue

PROXIED = {"X-Forwarded-For": "203.0.113.9"}


def reset(http, **options):
    return http.post("/reset", json=options, headers=PROXIED).raise_for_status().json()["episode_id"]


def steps(http, episode_id):
    return http.get("/state", params={"episode_id": episode_id}).raise_for_status().json()["step_count"]


def play_expert(http, spec, **options):
    agent, reply = nexusgrid.make_agent("expert", spec.name), http.post("/reset", json=options).json()
    while not reply["done"]:
        action = agent.act(spec.environment.OBSERVATION.model_validate(reply["observation"])).model_dump()
        reply = http.post("/step", json={"action": action, "episode_id": reply["episode_id"]}).json()
    return reply


def test_an_episode_scores_as_it_does_in_process(http, spec):
    options = {"seed": 11, "task_id": spec.environment.TASKS[1].number}
    env, agent = nexusgrid.make(spec.name), nexusgrid.make_agent("expert", spec.name)
    observation = env.reset(**options)
    while not observation.done:
        observation = env.step(agent.act(observation))
    reply = play_expert(http, spec, **options)
    assert reply["observation"]["score"] == observation.score > 0
    late = http.post("/step", json={"action": spec.wait.model_dump(), "episode_id": reply["episode_id"]})
    assert (late.status_code, "the episode ended" in late.text) == (409, True)


def test_an_action_may_be_wrapped_or_bare_and_episodes_stay_apart(http, wait):
    mine, other = reset(http), reset(http)
    replies = [
        http.post("/step", json={"action": wait, "episode_id": mine, "timeout_s": 5}),
        http.post("/step", json=wait | {"episode_id": mine}),
        http.post("/step", json=wait, params={"episode_id": mine}),
    ]
    assert [reply.json()["episode_id"] for reply in replies] == [mine] * 3
    assert (steps(http, mine), steps(http, other)) == (3, 0)


def test_the_root_shares_its_episodes_with_its_own_name(server_url, http_to):
    root, named = http_to(server_url), http_to(f"{server_url}/{catalogue.ENVIRONMENTS[0]}")
    assert steps(named, reset(root)) == 0


BAD_BODIES = [
    ("/step", b"{", 400, "not valid JSON"),
    ("/step", b"[]", 422, "JSON object"),
    ("/step", b"", 422, "action_type"),
    ("/step", b'{"action": {"action_type": "dance"}}', 422, "action_type: unknown action"),
    ("/step", b'{"action": {"action_type": "x", "power": NaN}}', 422, "power"),
    ("/step", b'{"action": {}, "mw": 1}', 422, "mw: not expected beside action"),
    ("/step", b'{"episode_id": 7}', 422, "episode_id"),
    ("/step", b'{"episode_id": "nobody"}', 404, "no episode 'nobody'"),
    ("/reset", b'{"seed": -1}', 422, "seed"),
    ("/reset", b'{"seed": Infinity}', 422, "seed"),
    ("/reset", b'{"sed": 1}', 422, "sed"),
    ("/reset", b'{"task_id": 99}', 422, "task_id: unknown task"),
    ("/reset", b'{"curriculum": 5}', 422, "curriculum"),
    *[(path, b"[" * 5000, 422, "nested") for path in ("/reset", "/mcp", "/tools/mcp")],
    *[(path, b" " * 2**21, 413, "limit of 1048576 bytes") for path in ("/reset", "/mcp", "/tools/mcp")],
]


def test_bad_requests_name_their_cause_and_leave_the_episode_as_it_was(http, wait):
    episode_id = reset(http, seed=5)
    http.post("/step", json=wait | {"episode_id": episode_id})
    for path, body, status, cause in BAD_BODIES:
        reply = http.post(path, content=body, params={"episode_id": episode_id})
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), (path, body[:50], reply.text)
    assert steps(http, episode_id) == 1


def test_a_body_of_undeclared_length_is_limited_too(http):
    assert http.post("/reset", content=iter([b" " * 2**19] * 3)).status_code == 413


def test_a_body_saved_on_windows_reads_like_a_clean_one(http):
    assert http.post("/reset", content=b'\xef\xbb\xbf{\r\n"level": 0\r\n}\r\n').json()["observation"]["level"] == 0


def test_an_abandoned_episode_is_gone(http):
    query = {"episode_id": reset(http)}
    assert http.delete("/episode", params=query).json() == query
    assert http.get("/state", params=query).status_code == 404


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "X-Real-IP", "X-Forwarded-Proto", "Via"])
def test_a_forwarded_call_is_told_to_send_its_id(server_url, http_to, header):
    http = http_to(server_url, headers={header: "127.0.0.1"})
    for path in ("/state", "/curriculum/summary"):
        reply = http.get(path)
        assert (reply.status_code, "episode_id" in reply.text) == (400, True)


def test_a_named_learner_can_be_watched_saved_and_restored(server_url, http_to, http, spec):
    root, name, heir = http_to(server_url), uuid.uuid4().hex, uuid.uuid4().hex
    score = play_expert(http, spec, task_id="auto", curriculum=name, seed=1)["observation"]["score"]
    summary = root.get("/curriculum/summary", params={"curriculum": name}).json()
    assert (summary["environment"], summary["current_level"], summary["recent_scores"]) == (spec.name, 1, [score])
    assert root.get("/curriculum/summary", params={"curriculum": heir}).json()["episodes"] == 0
    assert root.get("/curriculum/progress", params={"curriculum": heir}).status_code == 404

    saved = http.get("/curriculum/progress", params={"curriculum": name}).content
    assert root.put("/curriculum/progress", params={"curriculum": heir}, content=saved).json() == summary
    refused = root.put("/curriculum/progress", params={"curriculum": heir}, json={"version": 2})
    assert (refused.status_code, "version" in refused.text) == (422, True)
    assert http.get("/curriculum/summary", params={"curriculum": heir}).json() == summary


def test_a_remote_learner_with_no_name_goes_by_its_episode_id(http, spec):
    http.headers.update(PROXIED)
    episode_id = play_expert(http, spec, task_id="auto", seed=1)["episode_id"]
    play_expert(http, spec, task_id="auto", seed=2, episode_id=episode_id)
    stranger = reset(http, task_id="auto")
    counts = [http.get(f"/curriculum/summary?episode_id={one}").json()["episodes"] for one in (episode_id, stranger)]
    assert counts == [2, 0]


def test_tasks_are_listed_in_openenvs_way(server_url, http_to, http, spec):
    root = http_to(server_url)
    assert spec.name in root.get("/list_environments").json()
    for client in (root, http):
        tasks = client.post(f"/{spec.name}/tasks", json={"split": "test"}).json()["tasks"]
        assert [task["name"] for task in tasks] == [task.name for task in spec.environment.TASKS]
        as_curl = {"content": '{"split": "test"}', "headers": {"content-type": "application/x-www-form-urlencoded"}}
        assert client.post(f"/{spec.name}/tasks", **as_curl).json()["tasks"] == tasks
        assert client.post(f"/{spec.name}/tasks", json={"split": "other"}).status_code == 422


def test_openenvs_validator_passes(server_url, spec):
    report = validate_running_environment(f"{server_url}/{spec.name}", timeout_s=30)
    assert (report["summary"]["failed_criteria"], report["mode"]) == ([], "simulation")


@pytest.mark.parametrize("path", ["/", "/dashboard"])
def test_the_front_door_leads_to_the_dashboard(server_url, http_to, path):
    assert http_to(server_url).get(path).headers["location"] == "/web/"
