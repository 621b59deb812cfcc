"""One remote player's environment, run so that it never holds up the others."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import thread_time
from typing import Any, TypeVar

from nexusgrid import catalogue
from nexusgrid.core.episode import ResetOptions
from nexusgrid.server.refusals import bad_input, needs_one_process
from nexusgrid.server.settings import Settings

ResultT = TypeVar("ResultT")

QUICK_S = 0.003  # below this, a hop to a thread costs the others more than the wait does
COMMON_OPTIONS = frozenset(ResetOptions.model_fields)  # any other may name a large world, which takes seconds to load

# Few, because each busy thread takes its turn at the interpreter ahead of the event loop.
# Large worlds have their own, so that an ordinary session never queues behind one.
_SLOW_WORK = ThreadPoolExecutor(max_workers=1, thread_name_prefix="nexusgrid-slow")
_LARGE_WORK = ThreadPoolExecutor(max_workers=2, thread_name_prefix="nexusgrid-large")


def vet(environment: str, arguments: dict[str, Any], settings: Settings) -> dict[str, Any]:
    """The reset arguments that a remote client sent, cleared for use on this server."""
    if arguments.get("curriculum") is not None and not settings.alone:
        raise needs_one_process("curriculum: a named learner")
    with bad_input():
        return catalogue.spec(environment).environment.OPTIONS.vet_remote(arguments, settings.offered)


class Session:
    """Calls run on the event loop while they are quick, and on a thread after a slow one.

    `reset` and `step` take a function that turns the observation into the reply, since on a large network that is
    slow as well.
    """

    def __init__(self, environment: str) -> None:
        self.env = catalogue.make(environment)
        self._last_call_s = 0.0
        self._threads = _SLOW_WORK
        self._turn = asyncio.Lock()

    @property
    def done(self) -> bool:
        return not self._turn.locked() and self.env.run.episode.done

    async def reset(self, arguments: dict[str, Any], reply: Callable[[Any], ResultT]) -> ResultT:
        """Begin an episode, with arguments that have passed `vet`."""

        def work() -> ResultT:
            with bad_input():
                observation = self.env.reset(**arguments)
            return reply(observation)

        large = not COMMON_OPTIONS.issuperset(arguments)
        self._threads = _LARGE_WORK if large else _SLOW_WORK
        return await self.call(work, slow=large or "actions" in arguments)

    async def step(self, action: object, reply: Callable[[Any], ResultT]) -> ResultT:
        """Sessions that step at once go through each stage together, which finds its code in the processor's caches."""
        with bad_input():
            valid = self.env.ACTION.model_validate(action)
        async with self._turn:
            if self._slow:
                return await self._on_a_thread(lambda: reply(self.env.step(valid)))
            _, playing_s = _timed(self.env.play, valid)
            await asyncio.sleep(0)
            observation, observing_s = _timed(self.env.observe)
            await asyncio.sleep(0)
            result, replying_s = _timed(reply, observation)
            self._last_call_s = playing_s + observing_s + replying_s
            return result

    async def call(self, work: Callable[[], ResultT], *, slow: bool = False) -> ResultT:
        """Run something that uses `env`, once earlier calls have finished."""
        async with self._turn:
            if slow or self._slow:
                return await self._on_a_thread(work)
            result, self._last_call_s = _timed(work)
            return result

    async def peek(self, look: Callable[[], ResultT]) -> ResultT:
        """Like `call`, for a quick look that says nothing about how slow the next step will be."""
        async with self._turn:
            return look()

    @property
    def _slow(self) -> bool:
        return self._last_call_s > QUICK_S

    async def _on_a_thread(self, work: Callable[[], ResultT]) -> ResultT:
        result, self._last_call_s = await asyncio.get_running_loop().run_in_executor(self._threads, _timed, work)
        return result


def _timed(work: Callable[..., ResultT], *arguments: Any) -> tuple[ResultT, float]:
    """The result, and the CPU seconds that it took."""
    began = thread_time()
    return work(*arguments), thread_time() - began
