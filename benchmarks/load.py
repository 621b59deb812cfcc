"""A trainer's load on a real server, on loopback. It ends by itself, and exits non-zero if a check fails.

python benchmarks/load.py crowd vanish      # 1,000 sessions at once; clients that drop without a word
python benchmarks/load.py memory            # 100,000 episodes
python benchmarks/load.py stall --grid case2869_pegase
"""

import argparse
import asyncio
import json
import resource
import sys
import time
from statistics import median

from _hosting import Server, running
from websockets.asyncio.client import ClientConnection, connect

import nexusgrid
from nexusgrid import catalogue

CROWD_MEMORY_MB = 1024
FLAT_GROWTH_MB = 10  # from the end of the first tenth of the episodes to the end of the last
STALL_SHARE = 0.5  # of a large step: the most that it may add to the usual small one
WAIT = {"action_type": "advance_tick"}


async def dial(server: Server, environment: str = "grid") -> ClientConnection:
    return await connect(server.ws_url(environment), proxy=None, ping_interval=None, open_timeout=120, max_size=None)


async def ask(socket: ClientConnection, kind: str, data: dict) -> str:
    await socket.send(json.dumps({"type": kind, "data": data}))
    reply = await socket.recv()
    if "error" in reply[:20]:
        raise SystemExit(reply)
    return reply


def alone(environment: str, seed: int, agent: str = "expert") -> tuple[dict, list[dict], float]:
    """An episode played in process: its reset arguments, its actions and its score."""
    env, player = nexusgrid.make(environment), nexusgrid.make_agent(agent, environment, seed=seed)
    options = {"seed": seed, "task_id": env.TASKS[seed % len(env.TASKS)].number}
    observation, actions = env.reset(**options), []
    while not observation.done:
        actions.append(player.act(observation).model_dump())
        observation = env.step(actions[-1])
    return options, actions, observation.score


async def crowd(server: Server, arguments: argparse.Namespace) -> bool:
    episodes = [alone("grid", seed) for seed in range(arguments.sessions)]
    sockets = await asyncio.gather(*(dial(server) for _ in episodes))
    await asyncio.gather(*(ask(socket, "reset", one[0]) for socket, one in zip(sockets, episodes, strict=True)))
    memory_mb = [server.memory_mb()]

    async def play(socket, episode):
        for action in episode[1]:
            reply = await ask(socket, "step", action)
        memory_mb.append(server.memory_mb())
        return json.loads(reply)["data"]["observation"]["score"] == episode[2]

    same = await asyncio.gather(*map(play, sockets, episodes))
    await asyncio.gather(*(socket.close() for socket in sockets))
    print(f"crowd: {sum(same)} of {len(same)} sessions scored as they do alone, in {max(memory_mb):.0f} MB")
    return all(same) and max(memory_mb) < CROWD_MEMORY_MB


async def vanish(server: Server, arguments: argparse.Namespace) -> bool:
    """Fill every place, cut the connections, and fill every place again. `ask` exits if one is refused."""
    for _ in range(2):
        sockets = await asyncio.gather(*(dial(server, "deception") for _ in range(arguments.sessions)))
        await asyncio.gather(*(ask(socket, "reset", {}) for socket in sockets))
        for socket in sockets:
            socket.transport.abort()
        await asyncio.sleep(1)
    print(f"vanish: all {arguments.sessions} places were free again a second after their clients dropped")
    return True


async def memory(server: Server, arguments: argparse.Namespace) -> bool:
    """Each environment in turn, a new seed every time, and a new connection for every 100 episodes."""
    per_connection, memory_mb = 100, []
    for block in range(arguments.episodes // per_connection):
        spec = catalogue.spec(catalogue.ENVIRONMENTS[block % len(catalogue.ENVIRONMENTS)])
        task, actions = spec.environment.TASKS[0].number, alone(spec.name, 0)[1]  # the first task is the shortest
        async with await dial(server, spec.name) as socket:
            for seed in range(block * per_connection, (block + 1) * per_connection):
                await ask(socket, "reset", {"seed": seed, "task_id": task, "view": "text"})
                for action in actions + [spec.wait.model_dump()] * spec.environment.TASKS[0].max_steps:
                    if (await ask(socket, "step", action)).endswith('"done":true}}'):
                        break
        memory_mb.append(server.memory_mb())
    early_mb, late_mb = memory_mb[len(memory_mb) // 10], memory_mb[-1]
    print(f"memory: {early_mb:.1f} MB after a tenth of {arguments.episodes} episodes, {late_mb:.1f} MB after all")
    return late_mb - early_mb < FLAT_GROWTH_MB


async def stall(server: Server, arguments: argparse.Namespace) -> bool:
    """Time a small session's steps while another resets and steps a large network."""

    async def timed_episode(socket, **options):
        began = time.perf_counter()
        await ask(socket, "reset", {"seed": 0, "task_id": "duck_curve", "view": "text", **options})
        times = [time.perf_counter()]
        for _ in range(5):
            await ask(socket, "step", WAIT)
            times.append(time.perf_counter())
        return [later - earlier for earlier, later in zip([began, *times], times, strict=False)]

    async def large_play():
        return [s for _ in range(10) for s in await timed_episode(large, grid=arguments.grid, view="full")]

    async with await dial(server) as small, await dial(server) as large:
        quiet_s, busy_s = [s for _ in range(50) for s in await timed_episode(small)], []
        playing = asyncio.create_task(large_play())
        while not playing.done():
            busy_s += await timed_episode(small)
    large_s = playing.result()
    print(
        f"stall: {arguments.grid} resets in {large_s[0]:.2f} s and steps in {median(large_s) * 1e3:.1f} ms;"
        f" a small call takes {median(quiet_s) * 1e3:.1f} ms alone, {median(busy_s) * 1e3:.1f} ms beside it"
        f" and {max(busy_s) * 1e3:.0f} ms at worst"
    )
    return median(busy_s) - median(quiet_s) < STALL_SHARE * median(large_s) and max(busy_s) < STALL_SHARE * large_s[0]


CHECKS = {check.__name__: check for check in (crowd, vanish, memory, stall)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checks", nargs="+", choices=CHECKS)
    parser.add_argument("--sessions", type=int, default=1000)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--grid", default="case2869_pegase")
    arguments = parser.parse_args()
    resource.setrlimit(
        resource.RLIMIT_NOFILE, (arguments.sessions + 256, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    )
    offered = ("--grid", arguments.grid) if "stall" in arguments.checks else ()
    with running("--max-sessions", str(arguments.sessions), *offered) as server:
        passed = [asyncio.run(CHECKS[name](server, arguments)) for name in arguments.checks]
    sys.exit(not all(passed))
