"""PPO beside TD(λ) after equal wall time, each learning the solo and the four-player game at once.

python -m benchmarks.strength
"""

import time
from contextlib import closing
from dataclasses import replace

import typer

import agents
from anachrony_env import GameConfig
from training import ppo, td
from training.learner import Setup
from training.ppo.learner import PPO
from training.td.learner import TDLearner

GAMES = (GameConfig(players=1), GameConfig(players=4))


def train_for(learner: PPO | TDLearner, seconds: float) -> agents.Agent:
    with closing(learner):
        learner.advance()  # compiles
        began = time.perf_counter()
        while (spent := time.perf_counter() - began) < seconds:
            # A learner's schedules follow its share of the steps, so tie that share to the time.
            budget = int(learner.steps * seconds / max(spent, 1e-3))
            learner.setup = replace(learner.setup, steps=budget)
            learner.advance()
        print(f"{type(learner).__name__}: {learner.steps:,} steps in {spent:.0f} s")
        return learner.agent()


def report(name: str, agent: agents.Agent, games: int) -> None:
    agent.name = name
    solo = agents.solo(agent, games=games, difficulties="normal")
    arena = agents.arena(agent, "heuristic", config=GAMES[1], games=games)
    for opponent, results in (("the Normal Chronobot", solo), ("three heuristics", arena)):
        rate, score = results.win_rate(name), results.mean_score(name).value
        interval = f"{rate.value:.1%} ({rate.low:.1%} to {rate.high:.1%})"
        print(f"{name} against {opponent}: {interval}, {score:.1f} VP, {games} games", flush=True)


def main(seconds: float = 90, threads: int = 2, games: int = 480) -> None:
    setup = Setup(GAMES, steps=10**9, threads=threads)
    short_ppo = ppo.Settings(device="cpu", **ppo.Settings().derived_defaults(steps=1, start=None))
    short_td = td.Settings(**td.Settings().derived_defaults(steps=1, start=None))
    report("ppo", train_for(PPO(short_ppo, setup), seconds), games)
    report("td", train_for(TDLearner(short_td, setup), seconds), games)


if __name__ == "__main__":
    typer.run(main)
