"""Timing PPO's rounds, here or in another checkout. Several learners take turns, a round each."""

import json
import runpy
import sys
import time
import warnings
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import psutil  # type: ignore[import-untyped]

HERE = Path(__file__).parent.parent
WARM_UP_ROUNDS = 2
SETTINGS: dict[str, Any] = {
    "device": "cpu",
    "observation": "raw",
    "centre_inputs": False,
    "num_games": 1024,
    "games_per_batch": 512,
    "rollout": 32,
    "minibatch": 2048,
    "pool_share": 0.1,
}
"""Stated, since the defaults differ between checkouts. The rounds are short, for many turns."""
DEFAULTS: dict[str, Any] = {
    "observation": "features",
    "centre_inputs": True,
    "num_games": 256,
    "games_per_batch": 128,
    "rollout": 512,
    "minibatch": 4096,
    "pool_share": 0.0,
}
"""PPO's defaults in this checkout."""


class Trial(NamedTuple):
    """A learner to time."""

    threads: int
    settings: dict[str, Any]
    """Where they differ from `SETTINGS`."""
    players: int = 4
    ray_nodes: int = 0
    tables: tuple[dict[str, Any], ...] = ({},)
    """The games, as keywords of `GameConfig` besides `players`."""
    checkout: Path = HERE


class Round(NamedTuple):
    decisions: int
    seconds: float
    collecting: float
    """The seconds of it that were spent playing."""
    cpu_seconds: float
    """Those of the learner's process and of all that it started, such as Ray's."""


def rate(rounds: Sequence[Round]) -> float:
    return median(each.decisions / each.seconds for each in rounds)


def ratio(rounds: Sequence[Round], others: Sequence[Round]) -> float:
    """The median ratio of the rates in one turn."""
    return median(rate([one]) / rate([other]) for one, other in zip(rounds, others, strict=True))


def timed_rounds(trials: Sequence[Trial], rounds: int) -> list[list[Round]]:
    """Each trial's rounds. Each checkout's trials run in a process of their own."""
    from benchmarks.checkouts import served  # which another checkout may lack

    with ExitStack() as stack:
        checkouts = {trial.checkout for trial in trials}
        ask = {checkout: stack.enter_context(served(__file__, checkout)) for checkout in checkouts}

        def one_round(trial: Trial) -> Round:
            return Round(*json.loads(ask[trial.checkout](json.dumps(trial[:-1]))))

        turns = [[*map(one_round, trials)] for _ in range(rounds)]
    return [list(each) for each in zip(*turns, strict=True)]


def cpu_seconds() -> float:
    children = psutil.Process().children(recursive=True)
    total = time.process_time()
    for child in children:
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:2])
    return total


def serve() -> None:
    """Answer each `Trial` on standard input with its learner's next round."""
    import training
    from anachrony_env import GameConfig
    from training.learner import Setup
    from training.ppo import Settings, create

    warnings.simplefilter("ignore")
    answers = sys.stdout
    sys.stdout = sys.stderr
    learners = {}
    with ExitStack() as stack:
        for line in sys.stdin:
            if line not in learners:
                threads, settings, players, nodes, tables = json.loads(line)
                address = None
                if nodes:
                    # By its path, because `benchmarks` may be the other checkout's package.
                    start = runpy.run_path(str(HERE / "benchmarks" / "local_cluster.py"))
                    address = stack.enter_context(start["local_cluster"](nodes)).address
                games = tuple(GameConfig(players, **table) for table in tables)
                setup = Setup(games, steps=10**9, threads=threads, ray=address)
                settings = SETTINGS | settings
                if hasattr(setup, "pool"):  # the other checkout may have a setting for it
                    pool = training.Pool(past_share=settings.pop("pool_share"))
                    setup = replace(setup, pool=pool)
                learner = create(Settings(**settings), setup)
                learners[line] = stack.enter_context(closing(learner))
                for _ in range(WARM_UP_ROUNDS):
                    learner.advance()
            learner = learners[line]
            before = learner.steps
            used = cpu_seconds()
            began = time.perf_counter()
            collecting = learner.advance()["time/collecting"]
            timed = Round(
                decisions=learner.steps - before,
                seconds=time.perf_counter() - began,
                collecting=collecting,
                cpu_seconds=cpu_seconds() - used,
            )
            print(json.dumps(timed), file=answers, flush=True)
