"""Teach a network to play like `champion-v1`: `python examples/imitation.py`."""

from pathlib import Path

import numpy as np
import torch
import typer
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, mse_loss
from torch.utils.data import DataLoader

import agents
import anachrony_env as an
from agents.datasets.rows import ShuffledRows
from agents.measuring import Dataset
from anachrony_env.adapters.levels import Levels

LAYOUT = an.layout(an.GameConfig(), "features")
LEVELS = Levels(LAYOUT, most=8)
WIDTH = 192
TEMPERATURE = 0.2  # in VP: the teacher's moves that are this close count as nearly as good
VP_SCALE = 10


class Student(nn.Module):
    """A residual network, and with `observation` and `evaluate` an `agents.Evaluator`."""

    observation = "features"
    reward = "margin"  # what its values estimate, which a search needs to know

    def __init__(self, used: Tensor) -> None:
        """`used` lists the levels that it reads."""
        super().__init__()
        self.used = nn.Buffer(used)
        self.see = nn.Linear(len(used), WIDTH)
        self.see_mask = nn.Linear(LAYOUT.action_count, WIDTH)
        self.block = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )
        self.norm = nn.LayerNorm(WIDTH)
        self.policy = nn.Linear(WIDTH, LAYOUT.action_count)
        self.value = nn.Linear(WIDTH, 4)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        levels = LEVELS(observations).index_select(1, self.used)
        hidden = self.see(levels) + self.see_mask(masks.float())
        hidden = self.norm(hidden + self.block(hidden))
        return self.policy(hidden).masked_fill(masks == 0, -1e9), VP_SCALE * self.value(hidden)

    @torch.inference_mode()
    def evaluate(self, observations: np.ndarray, masks: np.ndarray) -> tuple[Tensor, Tensor]:
        return self.forward(torch.from_numpy(observations), torch.from_numpy(masks))


class Trained(Student):
    """What `main` saved. As an agent its name is `examples/imitation.py:Trained`."""

    def __init__(self, out: str = "runs/imitation") -> None:
        weights = load_file(Path(out) / "student.safetensors")
        super().__init__(weights["used"])
        self.load_state_dict(weights)


def train(student: Student, dataset: Dataset, epochs: int) -> None:
    names = ["observations", "masks", "action_values", "final_rewards"]
    loader = DataLoader(ShuffledRows(dataset, names, chunks_in_memory=12), batch_size=256)
    optimiser = torch.optim.AdamW(student.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, 2e-3, epochs * len(loader), pct_start=0.05, anneal_strategy="linear"
    )
    student.train()
    for epoch in range(1, epochs + 1):
        totals = torch.zeros(2)
        for batch in loader:
            logits, values = student(batch["observations"], batch["masks"])
            # An action that the teacher did not value is NaN, and gets no probability.
            taught = batch["action_values"].nan_to_num(-1e9)
            policy_loss = cross_entropy(logits, (taught / TEMPERATURE).softmax(dim=1))
            value_loss = mse_loss(values, batch["final_rewards"])
            # A few hundred results are soon learnt by heart. The teacher's best value estimates
            # the mover's margin with far less noise, so it counts for more.
            estimate_loss = mse_loss(values[:, 0], taught.amax(dim=1))
            loss = policy_loss + (0.1 * value_loss + estimate_loss) / VP_SCALE**2
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            schedule.step()
            totals += torch.stack([policy_loss, value_loss]).detach() / len(loader)
        print(f"epoch {epoch}: policy loss {totals[0]:.3f}, value loss {totals[1]:.3f}")
    student.eval()


def main(
    games: int = 480, epochs: int = 2, test_games: int = 1000, out: Path = Path("runs/imitation")
) -> None:
    """Export `games`, train on them, and play `test_games` against three `heuristic` players."""
    torch.manual_seed(0)
    dataset = agents.export(
        "champion-v1",
        out=out / "data",
        games=games,
        reward="margin",
        observation="features",
        deal_leaders=True,
        action_values=True,
        score_sheets=True,
        resume=True,
        chunk_rows=8192,
        threads=1,
    )
    print(f"{dataset.rows:,} decisions")
    # Many levels belong to modules and solo games. Leaving them out saves much of the work.
    seen = [dataset.read(n, "observations")["observations"] for n in range(len(dataset))[:8]]
    sample = LEVELS(torch.from_numpy(np.concatenate(seen)[::16]))
    student = Student(torch.where(sample.amax(dim=0) > sample.amin(dim=0))[0])
    train(student, dataset, epochs)
    save_file(student.state_dict(), out / "student.safetensors")

    player = agents.EvaluatorAgent(student)
    four = an.GameConfig(players=4)
    results = agents.arena(player, "heuristic", config=four, games=test_games, threads=1)
    results.save(out / "results.json")
    print(results.tables["by_agent"])


if __name__ == "__main__":
    typer.run(main)
