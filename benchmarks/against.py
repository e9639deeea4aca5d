"""This checkout's speed beside another's: `python -m benchmarks.against FOLDER`.

Each checkout runs in its own process, and they take turns.
"""

import argparse
import os
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

TURNS, SECONDS = 9, 0.4
MEASURES = ("batch", "batch, modules", "batch, solo", "env", "clone", "champion", "ppo")


def _batch(**options: object) -> Callable[[], int]:
    import anachrony_env as an

    batch = an.BatchEnv(an.GameConfig.from_dict(options), 1024)

    def step() -> int:
        batch.step(batch.random_actions())
        return batch.num_games

    for _ in range(300):
        step()
    return step


def _env() -> Callable[[], int]:
    import anachrony_env as an

    env = an.env(backend="numba")

    def play() -> int:
        env.reset(seed=0)
        for steps, _ in enumerate(env.agent_iter()):
            observation, _, terminated, _, _ = env.last()
            legal = observation["action_mask"].nonzero()[0]
            env.step(None if terminated else int(legal[steps % len(legal)]))
        return steps

    return play


def _clone() -> Callable[[], int]:
    import anachrony_env as an

    game = an.Game(seed=0, backend="numba")
    return lambda: sum(game.clone() is not game for _ in range(1000))


def _champion() -> Callable[[], int]:
    import agents
    import anachrony_env as an

    def play() -> int:
        game, player, moves = an.Game(seed=0, backend="numba"), agents.load("champion"), 0
        while not game.is_over:
            game.step(player.act(game))
            moves += 1
        return moves

    return play


def _ppo() -> Callable[[], int]:
    import anachrony_env as an
    from training.learner import Setup
    from training.ppo import Settings
    from training.ppo.learner import PPO

    learner = PPO(Settings(device="cpu"), Setup((an.GameConfig(),), steps=10**9, threads=1))

    def train() -> int:
        before = learner.steps
        learner.advance()
        return learner.steps - before

    return train


def serve() -> None:
    """Answer each measure named on standard input with its rate a second."""
    warnings.simplefilter("ignore")
    answers, sys.stdout = sys.stdout, sys.stderr
    everything = ("doomsday", "pioneers", "guardians")
    works = (_batch(), _batch(modules=everything), _batch(players=1), _env(), _clone())
    by_name = dict(zip(MEASURES, (*works, _champion(), _ppo()), strict=True))
    for line in sys.stdin:
        done, start = 0, time.perf_counter()
        while time.perf_counter() - start < SECONDS:
            done += by_name[line.strip()]()
        print(done / (time.perf_counter() - start), file=answers, flush=True)


def _start(checkout: Path) -> subprocess.Popen[str]:
    code = f"import runpy; runpy.run_path({__file__!r})['serve']()"
    return subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=checkout,
        env=os.environ | {"PYTHONPATH": str(checkout), "OMP_NUM_THREADS": "1"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _rate(process: subprocess.Popen[str], measure: str) -> float:
    assert process.stdin
    assert process.stdout
    print(measure, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="a checkout of another commit")
    other = parser.parse_args().other.resolve()
    with _start(Path(__file__).parent.parent) as ours, _start(other) as theirs:
        # The first answer waits for any compiling, so that nothing is timed beside it.
        for process in (ours, theirs):
            _rate(process, "champion")
        print(f"{'Best of ' + str(TURNS):16}{'Here':>12}{'There':>12}{'Ratio':>8}")
        for measure in MEASURES:
            turns = [(_rate(ours, measure), _rate(theirs, measure)) for _ in range(TURNS)]
            here, there = map(max, zip(*turns, strict=True))
            print(f"{measure:16}{here:12,.0f}{there:12,.0f}{here / there:8.3f}", flush=True)


if __name__ == "__main__":
    main()
