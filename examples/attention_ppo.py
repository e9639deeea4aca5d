"""PPO in one file, with attention over entities: `python examples/attention_ppo.py`."""

from pathlib import Path

import numpy as np
import torch
import typer
from torch import Tensor, nn

import agents
import anachrony_env as an
import training
from agents.checkpoint import Checkpoint
from anachrony_env.adapters.levels import Levels

CONFIG = an.GameConfig(players=4)
LAYOUT = an.layout(CONFIG, "features")
ENTITIES = ("seats", "offers", "eras")
CONTEXT = ("seats.0", "own", "table", "decision")
TOKEN = 32
HEADS = 4
WIDTH = 128
MOVES = 64
MINIBATCH = 512
CLIP = 0.2
ENTROPY = 0.01
LEARNING_RATE = 1e-3
GAE_LAMBDA = 0.9
VP_UNIT = 20


def embedding(part: str, width: int) -> nn.Module:
    levels = Levels(LAYOUT, part, most=8)
    return nn.Sequential(levels, nn.Linear(levels.size, width))


class Network(nn.Module):
    """The mover's own situation attends to a token for each seat, building offer and Era."""

    def __init__(self, layout: an.Layout, action_count: int) -> None:
        super().__init__()
        self.context = nn.ModuleList(embedding(part, WIDTH) for part in CONTEXT)
        self.entities = nn.ModuleList(embedding(entity, TOKEN) for entity in ENTITIES)
        tokens = sum(len(layout.entity(entity).keys) for entity in ENTITIES)
        self.places = nn.Parameter(0.1 * torch.randn(tokens, TOKEN))
        self.queries = nn.Linear(WIDTH, HEADS * TOKEN)
        self.found = nn.Linear(HEADS * TOKEN, WIDTH)
        self.body = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH), nn.ReLU())
        self.value = nn.Linear(WIDTH, 4)
        # An action is the sum of its kind, space, Worker and so on, so like ones learn together.
        parts = torch.tensor(an.action_table().values[:action_count] + 1)
        counts = parts.amax(dim=0) + 1
        self.parts = nn.Buffer(parts + counts.cumsum(0) - counts)
        self.actions = nn.EmbeddingBag(int(counts.sum()), WIDTH, mode="sum")
        nn.init.zeros_(self.actions.weight)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        def embedded(layers: nn.ModuleList, parts: tuple[str, ...]) -> list[Tensor]:
            return [layers[i](LAYOUT.view(observations, part)) for i, part in enumerate(parts)]

        hidden = torch.stack(embedded(self.context, CONTEXT)).sum(0).relu()
        tokens = (torch.cat(embedded(self.entities, ENTITIES), dim=1) + self.places).relu()
        queries = self.queries(hidden).unflatten(1, (HEADS, TOKEN))
        attention = (queries @ tokens.mT / TOKEN**0.5).softmax(dim=2)
        hidden = hidden + self.found((attention @ tokens).flatten(1))
        hidden = hidden + self.body(hidden)
        logits = hidden @ self.actions(self.parts).T
        return logits.masked_fill(masks == 0, -1e9), self.value(hidden)


def reward(batch: an.BatchEnv) -> np.ndarray:
    """Each seat's score so far. The collector pays its changes."""
    return batch.scores() / VP_UNIT


def update(network: Network, optimiser: torch.optim.Optimizer, rollout: training.Rollout) -> None:
    count = len(rollout.actions)
    network.eval()  # as when it acted, or dropout and BatchNorm would move the ratios from 1
    for rows in torch.randperm(count).tensor_split(max(1, count // MINIBATCH)):
        batch = training.Rollout._make(torch.from_numpy(column[rows]) for column in rollout)
        logits, values = network(batch.observations, batch.masks)
        logs = logits.log_softmax(dim=1)
        ratios = (logs.gather(1, batch.actions[:, None])[:, 0] - batch.log_probabilities).exp()
        entropies = -(logits.softmax(dim=1) * logs).sum(dim=1)
        advantages = (batch.advantages - batch.advantages.mean()) / (batch.advantages.std() + 1e-8)
        gain = torch.min(ratios * advantages, ratios.clamp(1 - CLIP, 1 + CLIP) * advantages)
        value_loss = (values - batch.returns)[:, 0].square().mean()
        loss = value_loss - gain.mean() - ENTROPY * entropies.mean()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
    with torch.no_grad():  # lets any BatchNorm update its statistics
        network.train()(batch.observations, batch.masks)


def main(
    rounds: int = 700, games: int = 256, test_games: int = 1000, out: Path = Path("runs/attention")
) -> None:
    """Train on `games` at once, then play `test_games` against three `heuristic` players."""
    torch.manual_seed(0)
    torch.set_flush_denormal(True)  # a CPU is very slow on the tiny odds of bad actions
    network = Network(LAYOUT, LAYOUT.action_count)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, eps=1e-5, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1.0, 0.0, total_iters=rounds)
    collector = training.Collector(
        network, CONFIG, games, observation="features", reward=reward, gae_lambda=GAE_LAMBDA
    )
    for number in range(1, rounds + 1):
        update(network, optimiser, collector.collect(MOVES))
        schedule.step()
        if number % 20 == 0:
            print(f"{collector.steps:,} decisions: mean score {collector.scores.mean():.1f}")
    out.mkdir(parents=True, exist_ok=True)
    stored = Checkpoint.of_module(network, [CONFIG], "features", f"{__file__}:Network", "dense")
    stored.save(out / "weights.safetensors")

    player = agents.load(out / "weights.safetensors", network=Network)
    results = agents.arena(player, "heuristic", config=CONFIG, games=test_games, threads=1)
    print(results.tables["by_agent"])


if __name__ == "__main__":
    typer.run(main)
