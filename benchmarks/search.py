"""The speed of the features and of the calls for search: `python -m benchmarks.search`."""

import time
from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np

import agents
import anachrony_env as an
from anachrony_env.native.record import Floats, Int8s

TURNS, SECONDS, GAMES, SIMULATIONS, REPLAYED = 5, 0.3, 256, 32, 60
COMPILED_SEARCHES = ("champion-v2@128", "champion-v2@256,turns=6")
Work = Callable[[], int]


class Canned:
    """An evaluator that costs nothing, so that only the tree's own work is timed."""

    observation = "features"

    def __init__(self, games: int) -> None:
        rng = np.random.default_rng(0)
        self.logits = rng.normal(size=(games, len(an.ACTION_NAMES))).astype(np.float32)
        self.values = rng.uniform(-1, 1, (games, 4)).astype(np.float32)

    def evaluate(self, observations: Int8s, masks: Int8s) -> tuple[Floats, Floats]:
        return self.logits[: len(masks)], self.values[: len(masks)]


def steps(observation: str) -> Work:
    batch = an.BatchEnv(num_games=1024, observation=observation)

    def work() -> int:
        return len(batch.step(batch.random_actions()).seats)

    for _ in range(300):
        work()
    return work


def positions() -> an.BatchEnv:
    """Four-player games of `heuristic`, spread over all Eras."""
    batch, player = an.BatchEnv(num_games=GAMES), agents.load("heuristic")
    moves = np.random.default_rng(0).integers(400, size=GAMES)
    for move in range(moves.max()):
        batch.step(player.act_batch(batch, moves > move), only=moves > move)
    return batch


def replays(games: list[an.Game]) -> dict[str, Work]:
    """The next moves of `heuristic`, whose boards are fuller than in random play."""
    raw, features = (
        an.BatchEnv(position=games, num_games=1024, observation=observation)
        for observation in ("raw", "features")
    )
    player, moves = agents.load("heuristic"), []
    for _ in range(REPLAYED):
        moves.append(player.act_batch(raw, np.ones(raw.num_games, bool)))
        raw.step(moves[-1])

    def replay(batch: an.BatchEnv) -> int:
        batch.reset()
        return sum(len(batch.step(actions).seats) for actions in moves)

    return {f"heuristic's decisions, {b.observation}": partial(replay, b) for b in (raw, features)}


def loop_over_children(games: list[an.Game]) -> int:
    children, observations, masks = [], [], []
    for game in games:
        for action in game.legal_actions():
            child = game.clone()
            child.step(action)
            children.append(child)
            observations.append(child.observe(max(child.seat, 0)))
            masks.append(child.action_mask())
    return min(len(np.stack(observations)), len(np.stack(masks)))


def trees(batch: an.BatchEnv, kind: str, gumbel_scale: float) -> dict[str, Work]:
    def simulations(games: an.BatchEnv, count: int) -> Work:
        search = agents.TreeSearch(Canned(games.num_games), count, gumbel_scale=gumbel_scale)
        return lambda: int(search.search(games).visits.sum())

    return {
        f"{kind} simulations": simulations(batch, SIMULATIONS),
        f"{kind}, ten times the simulations": simulations(batch, 10 * SIMULATIONS),
        f"{kind}, ten times the games": simulations(batch.take([*range(GAMES)] * 10), SIMULATIONS),
        f"{kind}, one game": simulations(batch.take([0]), SIMULATIONS),
    }


def decisions(name: str, games: list[an.Game], threads: int) -> Work:
    search = agents.load(name, threads=threads)
    return lambda: len([search.act(game) for game in games])


def rate(work: Work) -> float:
    done, start = 0, time.perf_counter()
    while time.perf_counter() - start < SECONDS:
        done += work()
    return done / (time.perf_counter() - start)


def main() -> None:
    batch = positions()
    games = [batch.game(row) for row in range(GAMES)]
    live = [game for game in games if not game.is_over]
    works: dict[str, Work] = {
        "decisions, raw": steps("raw"),
        "decisions, features": steps("features"),
        **replays(live),
        "children by clone and step": lambda: loop_over_children(games),
        "children by expand": lambda: len(batch.expand().batch.observe().seats),
        "afterstates": lambda: len(batch.afterstates().batch.observe().seats),
        **trees(batch, "playing", gumbel_scale=0),
        **trees(batch, "exploring", gumbel_scale=1),
        **{
            f"{name}, threads={threads}": decisions(name, live[:8], threads)
            for name in COMPILED_SEARCHES
            for threads in (1, 2)
        },
    }
    for work in works.values():
        work()
    turns = [[rate(work) for work in works.values()] for _ in range(TURNS)]
    rates = dict(zip(works, np.max(turns, axis=0), strict=True))
    for name, best in rates.items():
        print(f"{name:40}{best:12,.0f} a second")
    for kind, size in product(("playing", "exploring"), ("simulations", "games")):
        name = f"{kind}, ten times the {size}"
        print(f"{name:40}{10 * rates[f'{kind} simulations'] / rates[name]:12.1f} times the time")
    for name in COMPILED_SEARCHES:
        speedup = rates[f"{name}, threads=2"] / rates[f"{name}, threads=1"]
        print(f"{name:40}{speedup:12.2f} times as fast on two threads")


if __name__ == "__main__":
    main()
