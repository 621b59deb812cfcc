"""Server CPU per step, beside a default OpenEnv server that returns a constant copy of the same observation.

    python benchmarks/served.py [--steps 4500]

Exits non-zero if a target is missed. Both servers get the same client, which waits at every step and offers
compression as OpenEnv's own does. It steps its sessions all at once, as a trainer does, and then one at a time,
which leaves the server's caches cold. Resets are left out of the steps' figures.
"""

import argparse
import json
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from itertools import islice
from statistics import fmean

import httpx
from _hosting import Server, running
from websockets.sync.client import connect

import nexusgrid

ROUNDS = 5  # the cases take turns, so that a busy spell on the machine falls on all of them
EPISODE = {"task_id": "phantom_injection"}
WAITS = 18  # a whole episode, with its grading
WAIT = {"action_type": "advance_tick"}
CONNECTIONS = 50  # reset together, so that the clock's 10 ms grain is spread over many steps
TARGETS = {"full": 1.4, "text": 2.5}


@cache
def seeds() -> list[int]:
    """One for each connection, on which waiting does not end the episode early."""

    def lasts(seed: int) -> bool:
        env.reset(seed=seed, **EPISODE)
        return not any(env.step(WAIT).done for _ in range(WAITS - 1))

    env = nexusgrid.make("grid")
    return list(islice(filter(lasts, range(100 * CONNECTIONS)), CONNECTIONS))


def serve_constant(port: int, seed: int) -> None:
    """The peer: OpenEnv and uvicorn as they come, but for room for the connections. Its reply is of our mean size."""
    import uvicorn
    from openenv.core.env_server import Environment, Observation, State, create_fastapi_app

    env = nexusgrid.make("grid")
    env.reset(seed=seed, **EPISODE)
    replies = [env.step(WAIT).model_dump_json() for _ in range(WAITS)]
    mean_size = fmean(map(len, replies))

    class Plain(Observation, extra="allow"):
        """Plain lists and dictionaries, so that the peer's cost does not depend on our models."""

    observation = Plain.model_validate_json(min(replies, key=lambda reply: abs(len(reply) - mean_size)))

    class Constant(Environment):
        SUPPORTS_CONCURRENT_SESSIONS = True
        state = State()

        def reset(self, *_, **__):
            return observation

        step = reset

    uvicorn.run(
        create_fastapi_app(Constant, env.ACTION, Plain, 2 * CONNECTIONS), port=port, loop="asyncio"
    )  # OpenEnv does not install uvloop


def cpu_per_step_s(server: Server, reset_all: Callable, step_all: Callable, count: int) -> float:
    spent, batches = 0.0, max(1, count // (WAITS * CONNECTIONS))
    for _ in range(batches):
        reset_all()
        before = server.cpu_s()
        for _ in range(WAITS):
            step_all()
        spent += server.cpu_s() - before
    return spent / (batches * WAITS * CONNECTIONS)


def over_websocket(server: Server, view: str, at_once: int, count: int) -> float:
    def ask(kind, payloads):
        for group in (slice(start, start + at_once) for start in range(0, CONNECTIONS, at_once)):
            for socket, data in zip(sockets[group], payloads[group], strict=True):
                socket.send(json.dumps({"type": kind, "data": data}))
            for socket in sockets[group]:
                if "observation" not in (reply := socket.recv())[:30]:
                    raise SystemExit(reply)

    with ExitStack() as stack:
        sockets = [stack.enter_context(connect(server.ws_url(), proxy=None)) for _ in range(CONNECTIONS)]
        reset_all = partial(ask, "reset", [EPISODE | {"seed": seed, "view": view} for seed in seeds()])
        return cpu_per_step_s(server, reset_all, partial(ask, "step", [WAIT] * CONNECTIONS), count)


def over_http(server: Server, count: int) -> float:
    def post_all(path, body_for):
        for seed in seeds():
            http.post(path, json=body_for(seed) | {"episode_id": f"bench-{seed}"}).raise_for_status()

    with httpx.Client(base_url=server.url, trust_env=False) as http:
        reset_all = partial(post_all, "/reset", lambda seed: EPISODE | {"seed": seed})
        return cpu_per_step_s(server, reset_all, partial(post_all, "/step", lambda _: {"action": WAIT}), count)


def compare(steps: int) -> bool:
    with running() as ours, running("--constant", str(seeds()[0]), command=(sys.executable, __file__)) as peer:
        print(f"Start, to the first /health: {ours.cpu_s():.1f} s of CPU, beside the peer's {peer.cpu_s():.1f} s")
        cases = {("HTTP", "peer"): partial(over_http, peer), ("HTTP", "full"): partial(over_http, ours)}
        for load, at_once in (("WebSocket, 50 at once", CONNECTIONS), ("WebSocket, one at a time", 1)):
            cases[load, "peer"] = partial(over_websocket, peer, "full", at_once)
            cases |= {(load, view): partial(over_websocket, ours, view, at_once) for view in TARGETS}
        cost_s = dict.fromkeys(cases, 0.0)
        for _ in range(ROUNDS):
            for name, case in cases.items():
                cost_s[name] += case(steps // ROUNDS) / ROUNDS
    met = True
    for (load, view), seconds in cost_s.items():
        ratio, target = cost_s[load, "peer"] / seconds, TARGETS.get(view) if load != "HTTP" else None
        met &= ratio >= (target or 0)
        print(
            f"{load:25} {view:5} {seconds * 1e6:6.0f} us a step {ratio:5.2f}x cheaper",
            f"(target {target}x)" * bool(target),
        )
    return met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=4500, help="for each case")
    parser.add_argument("--constant", type=int, help=argparse.SUPPRESS)
    parser.add_argument("--port", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.constant is not None:
        serve_constant(arguments.port, arguments.constant)
    else:
        sys.exit(not compare(arguments.steps))
