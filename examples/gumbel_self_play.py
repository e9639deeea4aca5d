"""Learn from nothing by Gumbel tree search: `python examples/gumbel_self_play.py`."""

from collections import deque
from pathlib import Path

import numpy as np
import torch
import typer
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss

import agents
import anachrony_env as an
from agents.checkpoint import Checkpoint
from anachrony_env.adapters.levels import Levels

CONFIG = an.GameConfig(players=4)
REWARD = "score_delta"  # a finished game is worth each seat's score
CONTEXT = ("own", "table", "offers", "decision")
MOVES = 64  # in each game, in a round
MEMORY = 8  # the rounds that it learns from
BATCH_SIZE = 256
TRACE_DECAY = 0.98  # λ, from each decision of a game to the next


class Network(nn.Module):
    """All four seats share the layers that judge one, so each game teaches those four times."""

    def __init__(self, layout: an.Layout, action_count: int) -> None:
        super().__init__()
        self.layout = layout
        self.levels = Levels(layout, "seats", most=8)
        self.seat = nn.Linear(self.levels.size, 64)
        self.era = nn.Embedding(8, 64)
        self.context = nn.Linear(sum(layout.view(layout.low, name).size for name in CONTEXT), 64)
        self.value = nn.Sequential(nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 1))
        self.policy = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, action_count))
        nn.init.normal_(self.era.weight, std=0.1)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        def view(name: str) -> Tensor:
            return self.layout.view(observations, name)

        era = view("table.era").long()[:, None]
        seats = self.seat(self.levels(view("seats"))) + self.era(era)
        context = torch.cat([view(name).flatten(1) for name in CONTEXT], dim=1)
        seats[:, 0] += self.context(context.clamp(-2, 2) / 2)
        seats = seats.relu()
        # It learns only the VP that are still to come, starting from a guess.
        values = view("seats.score") + 6 * (8 - era) + 10 * self.value(seats)[..., 0]
        return self.policy(seats[:, 0]).masked_fill(masks == 0, -1e9), values


def play(search: agents.TreeSearch, batch: an.BatchEnv, scores: list[float]) -> list[Tensor]:
    """A round's observations and masks, with the targets for the logits and for the values."""
    before = batch.observe()
    history = []
    for _ in range(MOVES):
        result = search.search(batch)
        after = batch.step(result.actions)
        history.append((before, result, after))
        scores += after.scores[after.dones].ravel().tolist()
        before = after

    rows = np.arange(batch.num_games)[:, None]
    decisions = []
    returns = np.full((batch.num_games, 4), np.nan, np.float32)  # by seat
    for before, result, after in reversed(history):
        returns[after.dones] = after.scores[after.dones]
        clockwise = rows, (before.seats[:, None] + np.arange(4)) % 4
        gain = np.nan_to_num(returns[clockwise] - result.values)  # none after the round's end
        returns[clockwise] = targets = result.values + TRACE_DECAY * gain
        decisions.append((before.observations, before.masks, result.policy, targets))
    return [torch.from_numpy(np.concatenate(part)) for part in zip(*decisions, strict=True)]


def learn(network: Network, optimiser: torch.optim.Optimizer, memory: deque[list[Tensor]]) -> None:
    """Sample twice as many decisions as a round brings."""
    observations, masks, policies, targets = map(torch.cat, zip(*memory, strict=True))
    network.train()  # the evaluator switches to evaluation mode by itself
    for rows in torch.split(torch.randint(len(masks), (2 * len(memory[0][0]),)), BATCH_SIZE):
        logits, values = network(observations[rows], masks[rows])
        loss = cross_entropy(logits, policies[rows]) + mse_loss(values, targets[rows]) / 5
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.step()


def main(
    rounds: int = 200,
    games: int = 256,
    test_games: int = 400,
    most_simulations: int = 128,
    out: Path = Path("runs/gumbel"),
) -> None:
    """Train on `games` at once, then meet three `heuristic` players with more and more search."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # a CPU is very slow on the tiny odds of bad actions
    layout = an.layout(CONFIG, "features")
    network = Network(layout, layout.action_count)
    evaluator = agents.ModuleEvaluator(network, "features")
    search = agents.TreeSearch(
        evaluator, simulations=8, considered=4, gumbel_scale=1, reward=REWARD
    )
    optimiser = torch.optim.AdamW(network.parameters(), 2e-3, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.02, total_iters=rounds)
    batch = an.BatchEnv(CONFIG, games, seed=0, observation="features")
    memory: deque[list[Tensor]] = deque(maxlen=MEMORY)
    scores: list[float] = []
    for number in range(1, rounds + 1):
        memory.append(play(search, batch, scores))
        learn(network, optimiser, memory)
        schedule.step()
        if number % 10 == 0:
            print(f"{len(scores) // 4:,} games: mean score {np.mean(scores[-4 * games :]):.1f}")
    out.mkdir(parents=True, exist_ok=True)
    stored = Checkpoint.of_module(network, [CONFIG], "features", f"{__file__}:Network", REWARD)
    stored.save(out / "weights.safetensors")

    for simulations in sorted({min(n, most_simulations) for n in (0, 8, 32, 128)}):
        player: agents.Agent = agents.EvaluatorAgent(evaluator)
        if simulations:
            # This network's values are better than its logits, so they keep their weight.
            player = agents.TreeSearch(evaluator, simulations, value_scale=0.1, reward=REWARD)
        results = agents.arena(player, "heuristic", config=CONFIG, games=test_games, threads=1)
        print(results.tables["by_agent"])


if __name__ == "__main__":
    typer.run(main)
