import pytest

SMALL_TD = {"width": 64, "seats_per_round": 6, "batch_size": 64, "memory": 500}
"""Settings under which a round takes a moment."""
TINY = """
steps = 1500
threads = 1
save_seconds = 0

[game]
players = 2

[ppo]
hidden = [64]
device = "cpu"
num_games = 16
games_per_batch = 8
rollout = 16
minibatch = 64

[pool]
agents = ["random"]
agents_share = 0.25
past_share = 0.25
past_every = 2
priority = 2

[evaluation]
every = 1000
games_per_path = 2
final_games_per_path = 4
"""


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A configuration that trains for a moment, with every kind of opponent."""
    file = tmp_path_factory.mktemp("config") / "tiny.toml"
    file.write_text(TINY)
    return file


MINE = """
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, layout, action_count):
        super().__init__()
        self.body = nn.Sequential(nn.LazyLinear(8), nn.BatchNorm1d(8), nn.Dropout(), nn.ReLU())
        self.policy, self.value = nn.Linear(8, action_count), nn.Linear(8, 4)
        self.unused = nn.Linear(2, 2)
        self.frozen = nn.Parameter(torch.ones(1), requires_grad=False)

    def forward(self, observations, masks):
        assert observations.dtype == masks.dtype == torch.int8 and len(masks)
        hidden = self.body(observations * self.frozen)
        return self.policy(hidden).masked_fill(masks == 0, -torch.inf), self.value(hidden)


class OneValue(Net):
    def forward(self, observations, masks):
        logits, values = super().forward(observations, masks)
        return logits, values[:, 0]


class Bigger(Net):
    def __init__(self, layout, action_count):
        super().__init__(layout, action_count)
        self.more = nn.Linear(2, 2)


def lead(batch):
    scores = batch.scores()
    return (scores - scores[:, ::-1]) / 20


def nothing(batch):
    return 0 * batch.scores()


def flat(batch):
    return batch.seats
"""


@pytest.fixture(scope="session")
def mine(tiny):
    """A user's code, beside the configuration."""
    file = tiny.with_name("mine.py")
    file.write_text(MINE)
    return file
