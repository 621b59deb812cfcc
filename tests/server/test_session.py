import asyncio
import threading
import time

from nexusgrid.server.refusals import conceal
from nexusgrid.server.session import QUICK_S, Session


def on_the_loop():
    return threading.current_thread() is threading.main_thread()


def slowly():
    until = time.thread_time() + 2 * QUICK_S
    while time.thread_time() < until:
        pass
    return on_the_loop()


def test_work_leaves_the_loop_after_a_slow_call_and_returns_after_a_quick_one():
    async def places():
        session = Session("secops")
        return [await session.call(work) for work in (on_the_loop, slowly, slowly, on_the_loop, on_the_loop)]

    assert asyncio.run(places()) == [True, True, False, False, True]


def test_other_sessions_play_while_a_slow_reset_is_under_way():
    other_played = threading.Event()

    async def both():
        slow = Session("secops").reset({"actions": []}, lambda _: other_played.wait(10))
        return await asyncio.gather(slow, Session("secops").reset({}, lambda _: other_played.set()))

    assert asyncio.run(both())[0] is True


def test_a_branch_does_not_queue_behind_large_worlds():
    branched = threading.Event()

    async def crowd():
        large = [Session("grid").reset({"grid": None}, lambda _: branched.wait(10)) for _ in range(3)]
        return await asyncio.gather(*large, Session("secops").reset({"actions": []}, lambda _: branched.set()))

    assert asyncio.run(crowd())[:3] == [True] * 3


def test_the_text_of_an_unforeseen_error_is_logged_and_not_sent(caplog):
    assert "NODE_14" not in conceal(KeyError("NODE_14")).frame()
    assert "NODE_14" in caplog.text
