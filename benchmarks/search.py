"""The speed of the features and of the calls for search: `python -m benchmarks.search`."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np

import agents
import anachrony_env as an
from anachrony_env.native.record import Floats, Int8s

TURNS, SECONDS, GAMES, SIMULATIONS, REPLAYED = 5, 0.5, 256, 32, 60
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


def simulations(batch: an.BatchEnv, count: int) -> Work:
    search = agents.TreeSearch(Canned(batch.num_games), count)
    return lambda: int(search.search(batch).visits.sum())


def rate(work: Work) -> float:
    done, start = 0, time.perf_counter()
    while time.perf_counter() - start < SECONDS:
        done += work()
    return done / (time.perf_counter() - start)


def main() -> None:
    batch = positions()
    games = [batch.game(row) for row in range(GAMES)]
    works: dict[str, Work] = {
        "decisions, raw": steps("raw"),
        "decisions, features": steps("features"),
        **replays([game for game in games if not game.is_over]),
        "children by clone and step": lambda: loop_over_children(games),
        "children by expand": lambda: len(batch.expand().batch.observe().seats),
        "afterstates": lambda: len(batch.afterstates().batch.observe().seats),
        "simulations": simulations(batch, SIMULATIONS),
        "ten times the simulations": simulations(batch, 10 * SIMULATIONS),
        "ten times the games": simulations(batch.take(list(range(GAMES)) * 10), SIMULATIONS),
    }
    for work in works.values():
        work()
    turns = [[rate(work) for work in works.values()] for _ in range(TURNS)]
    for name, best in zip(works, np.max(turns, axis=0), strict=True):
        print(f"{name:32}{best:12,.0f} a second")


if __name__ == "__main__":
    main()
