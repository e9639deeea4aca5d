"""This checkout's speed beside another's: `python -m benchmarks.against FOLDER [MEASURE ...]`.

Each checkout runs in its own process, and they take short turns. A rate is the median of its
turns, and a ratio the median of the rounds' ratios.
"""

import argparse
import json
import os
import runpy
import sys
import warnings
from collections.abc import Callable
from functools import cache
from itertools import count
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import anachrony_env as an

# By its path, because `benchmarks` is the other checkout's package in that one's process.
workloads = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("workloads.py"))))
GAMES = 16
"""How many deals an agent plays in turn."""


def _moves(name: str, players: int = 4) -> Callable[[], int]:
    import agents

    player = agents.load(name)
    seeds = count()

    def play() -> int:
        game = an.Game(an.GameConfig(players), next(seeds) % GAMES, backend="numba")
        moves = 0
        while not game.is_over:
            game.step(player.act(game))
            moves += 1
        return moves

    return play


def _batched_moves(name: str) -> Callable[[], int]:
    import agents

    player = agents.load(name)
    batch = an.BatchEnv(num_games=256, observation="features", threads=1)
    return lambda: len(batch.step(player.act_batch(batch)).seats)


def _learners_defaults() -> str:
    """Both checkouts train with this one's defaults, so that they do the same work."""
    from training import ppo, td
    from training.td.settings import ARCHITECTURE

    tables = {
        "ppo": dict(ppo.Settings(device="cpu")),
        "td": dict(td.Settings(**ARCHITECTURE._asdict())),
    }
    return json.dumps(tables)


def _training(name: str, threads: int = 1) -> Callable[[], int]:
    from training.learner import Setup, learner_module

    module, setup = learner_module(name), Setup((an.GameConfig(),), steps=10**9, threads=threads)
    settings = json.loads(os.environ["LEARNER_SETTINGS"])[name]
    known = {key: settings[key] for key in settings.keys() & module.Settings.model_fields.keys()}
    learner = module.create(module.Settings(**known), setup)

    def train() -> int:
        before = learner.steps
        learner.advance()
        return learner.steps - before

    return train


MEASURES: dict[str, Callable[[], Callable[[], int]]] = {
    "hanabi": workloads.hanabi_steps,
    "batch": lambda: workloads.batch_steps(an.GameConfig()),
    "threads": lambda: workloads.batch_steps(an.GameConfig(), threads=2),
    "modules": lambda: workloads.batch_steps(an.GameConfig(modules=workloads.MODULES)),
    "solo": lambda: workloads.batch_steps(an.GameConfig(players=1)),
    "env": lambda: workloads.aec_steps(an.env(backend="numba")),
    "clone": lambda: workloads.clones(an.Game(seed=0, backend="numba")),
    "champion-v1": lambda: _moves("champion-v1"),
    "champion-v2": lambda: _moves("champion-v2"),
    "rollouts": lambda: _moves("champion-search-v2", players=2),
    "mcts": lambda: _moves("mcts", players=2),
    "heuristic": lambda: _moves("heuristic"),
    "policy": lambda: _batched_moves("champion-policy"),
    "ppo": lambda: _training("ppo"),
    "td": lambda: _training("td"),
    "td-threads": lambda: _training("td", threads=2),
}
RATIOS = (("batch", "hanabi"), ("threads", "batch"), ("td-threads", "td"))


def serve() -> None:
    """Answer each line of standard input, a measure and some seconds, with its rate a second."""
    warnings.simplefilter("ignore")
    answers, sys.stdout = sys.stdout, sys.stderr
    work_of = cache(lambda measure: MEASURES[measure]())
    for measure, seconds in map(str.split, sys.stdin):
        print(workloads.rate_of(work_of(measure), float(seconds)), file=answers, flush=True)


def main() -> None:
    from benchmarks.checkouts import served  # which another checkout may lack

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="a checkout of another commit")
    parser.add_argument("measures", nargs="*", help=f"some of: {', '.join(MEASURES)}")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--seconds", type=float, default=0.1, help="the length of a turn")
    given = parser.parse_args()
    if unknown := set(given.measures) - set(MEASURES):
        parser.error(f"unknown measure {min(unknown)!r}; choose from {', '.join(MEASURES)}")
    here: dict[str, list[float]] = {measure: [] for measure in given.measures or MEASURES}
    there: dict[str, list[float]] = {measure: [] for measure in here}
    variables = {"OMP_NUM_THREADS": "1", "LEARNER_SETTINGS": _learners_defaults()}
    with (
        served(__file__, Path(__file__).parent.parent, **variables) as ours,
        served(__file__, given.other, **variables) as theirs,
    ):
        # The first round waits for any compiling, and does not count.
        for _ in range(1 + given.rounds):
            for measure in here:
                here[measure].append(float(ours(f"{measure} {given.seconds}")))
                there[measure].append(float(theirs(f"{measure} {given.seconds}")))
    for rates in (*here.values(), *there.values()):
        del rates[0]
    print(f"{'A second':16}{'Here':>12}{'There':>12}{'Ratio':>8}")
    for measure, own in here.items():
        ratio = workloads.ratio_of(own, there[measure])
        print(f"{measure:16}{median(own):12,.0f}{median(there[measure]):12,.0f}{ratio:8.2f}")
    for measure, peer in RATIOS:
        if measure in here and peer in here:
            ratios = (workloads.ratio_of(side[measure], side[peer]) for side in (here, there))
            print(f"{measure + ' / ' + peer:16}" + "".join(f"{ratio:12.2f}" for ratio in ratios))


if __name__ == "__main__":
    main()
