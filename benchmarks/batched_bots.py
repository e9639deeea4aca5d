"""A torch bot's games a second, with and without batches: `python -m benchmarks.batched_bots`."""

import time
from collections.abc import Callable
from functools import partial

import torch
from torch import nn

import agents
import anachrony_env as an
from agents.measuring import Results
from anachrony_env.native.record import Int8s, Int64s

WIDTH, SINGLE_GAMES, GAMES = 256, 32, 256
FOUR = an.GameConfig(players=4)


class TorchBot:
    """Two hidden layers on the features. Its weights are random, which costs the same."""

    observation = "features"

    def __init__(self) -> None:
        shown = an.layout(FOUR, self.observation)
        self.network = nn.Sequential(
            *(nn.Linear(shown.size, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()),
            nn.Linear(WIDTH, shown.action_count),
        )

    @torch.inference_mode()
    def _best(self, observations: Int8s, masks: Int8s) -> Int64s:
        logits = self.network(torch.from_numpy(observations).float())[:, : masks.shape[1]]
        best: Int64s = (
            logits.masked_fill(torch.from_numpy(masks) == 0, -torch.inf).argmax(1).numpy()
        )
        return best

    def act(self, game: an.Game) -> int:
        seen = game.observe(game.seat, self.observation)
        return int(self._best(seen[None], game.action_mask()[None])[0])

    def act_batch(self, batch: an.BatchEnv) -> Int64s:
        out = batch.observe()
        return self._best(out.observations, out.masks)


def rate(measure: Callable[..., Results], games: int, batch_size: int | None) -> float:
    start = time.perf_counter()
    results = measure(games=games, batch_size=batch_size, threads=1, progress=False)
    return len(results.games) / (time.perf_counter() - start)


def main() -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    bot = TorchBot()
    measures = {
        "solo": partial(agents.solo, bot, difficulties="normal"),
        "arena, against three heuristic": partial(agents.arena, bot, "heuristic", config=FOUR),
    }
    print(f"{'games a second':32}{'one at a time':>14}{'in batches':>12}")
    for name, measure in measures.items():
        rate(measure, 4, None)
        print(f"{name:32}{rate(measure, SINGLE_GAMES, 1):14.0f}{rate(measure, GAMES, None):12.0f}")


if __name__ == "__main__":
    main()
