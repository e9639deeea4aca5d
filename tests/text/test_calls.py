"""`ask` may be async, and its calls keep to a limit, whichever copies of the agent make them."""

import asyncio
import pickle
import threading
from contextlib import contextmanager

import pytest

import agents
import anachrony_env as an
from tests.text.scripts import Script, first_turn, last_move

PASS = an.action_id("pass")


class Service:
    """It holds its first calls back until `expected` of them are in flight at once."""

    def __init__(self, expected):
        self.expected, self.now, self.most = expected, 0, 0
        self.is_full, self.lock, self.loops = threading.Event(), threading.Lock(), set()

    @contextmanager
    def in_flight(self):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
            if self.now == self.expected:
                self.is_full.set()
        yield
        with self.lock:
            self.now -= 1

    def plain(self, prompt):
        with self.in_flight():
            assert self.is_full.wait(60)
            threading.Event().wait(0.005)
        return last_move(prompt)

    async def awaited(self, prompt):
        self.loops.add(asyncio.get_running_loop())
        with self.in_flight():
            assert await asyncio.to_thread(self.is_full.wait, 60)
            await asyncio.sleep(0.005)
        return last_move(prompt)


def as_object(ask):
    return agents.TextAgent(ask, concurrency=2, retries=0)


def as_class(ask):
    class Made(agents.TextAgent):
        def __init__(self):
            super().__init__(ask, concurrency=2, retries=0)

    return Made


def inside_a_class(ask):
    class Holder:
        def __init__(self):
            self.inner = as_object(ask)

        def act(self, game):
            return self.inner.act(game)

    return Holder


@pytest.mark.parametrize("kind", ["plain", "awaited"])
@pytest.mark.parametrize("make", [as_object, as_class, inside_a_class])
def test_the_limit_holds_over_all_games(make, kind):
    service = Service(expected=2)
    results = agents.solo(make(getattr(service, kind)), games=4, threads=4)
    assert (len(results.games), service.most) == (4, 2)
    assert len(service.loops) == (kind == "awaited")


async def passes(prompt):
    await asyncio.sleep(0)
    return "pass"


def test_an_async_ask_works_where_a_loop_is_running():
    async def notebook_cell():
        agent = agents.TextAgent(lambda prompt: passes(prompt))
        return agent.act(first_turn())

    assert asyncio.run(notebook_cell()) == PASS


def test_errors_of_an_async_ask_are_those_of_a_plain_one(waits):
    script = Script(TimeoutError(), KeyboardInterrupt("enough"), "pass")

    async def ask(prompt):
        return script(prompt)

    agent = agents.TextAgent(ask, concurrency=1)
    with pytest.raises(KeyboardInterrupt, match="enough"):
        agent.act(first_turn())
    assert agent.act(first_turn()) == PASS
    assert waits == [1]


def test_a_call_that_runs_out_of_time_is_cancelled_and_frees_its_place():
    cancelled = threading.Semaphore(0)

    async def hangs(prompt):
        try:
            await asyncio.Event().wait()
        finally:
            cancelled.release()

    agent = agents.TextAgent(hangs, concurrency=1)
    with pytest.warns(UserWarning, match="time limit"):
        agents.solo(agent, games=1, time_limit=1)
    assert cancelled.acquire(timeout=60)
    agent.ask = passes
    assert agent.act(first_turn()) == PASS


def test_an_agent_with_a_limit_pickles():
    agent = pickle.loads(pickle.dumps(agents.TextAgent(passes, concurrency=3)))
    assert (agent.concurrency, agent.act(first_turn())) == (3, PASS)
