"""A batch of varied boxes beside one of the printed box: `python -m benchmarks.varied_speed`.

The two take turns at random play on one thread, and the table has the medians of their CPU time.
"""

import time
from itertools import product
from statistics import median

import typer
from tabulate import tabulate

from anachrony_env import BatchEnv, GameConfig, varied
from anachrony_env.encoding.observation import OBSERVATIONS

WARM_UP = 400
"""After so many steps, the games are at all stages."""


def rate(batch: BatchEnv, steps: int) -> float:
    out = batch.step(batch.random_actions())
    began = time.process_time()
    for _ in range(steps):
        out = batch.step(batch.random_actions(), out)
    return steps * batch.num_games / (time.process_time() - began)


def main(players: int = 4, turns: int = 15, decisions: int = 100_000) -> None:
    """In each of its `turns`, a batch makes so many `decisions`."""
    game = GameConfig(players=players)
    rows = []
    for games, observation in product((256, 1024, 4096), OBSERVATIONS):
        batches = [BatchEnv(each, games, observation=observation) for each in (game, varied(game))]
        for batch in batches:
            rate(batch, WARM_UP)
        pairs = [[rate(batch, decisions // games) for batch in batches] for _ in range(turns)]
        fixed, drawn = (median(rates) / 1e6 for rates in zip(*pairs, strict=True))
        rows.append((games, observation, fixed, drawn, median(b / a for a, b in pairs)))
    headers = "Games", "Observation", "Printed, million a second", "Varied", "Ratio"
    print(tabulate(rows, headers, tablefmt="github", floatfmt=".2f"))


if __name__ == "__main__":
    typer.run(main)
