"""A user's network and learner, which stored samples name. So they keep their names and shapes."""

import torch
from torch import nn

import agents
import anachrony_env as an
import training
from agents.checkpoint import Checkpoint


class Net(nn.Module):
    def __init__(self, layout, action_count):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(layout.size, 2), nn.BatchNorm1d(2), nn.Tanh())
        self.policy = nn.Linear(2, action_count)
        self.value = nn.Linear(2, 4)

    def forward(self, observations, masks):
        hidden = self.body(observations.float() / 8)
        return self.policy(hidden), self.value(hidden)


class Drifter:
    """It moves one bias, and keeps games in progress."""

    class Settings(training.Table):
        stride: int = 1

    def __init__(self, settings, setup):
        self.stride = settings.stride
        self.games = setup.games
        self.steps = 0
        self.batch = an.BatchEnv(setup.games, num_games=2, observation="features")
        with torch.random.fork_rng():
            torch.manual_seed(setup.seed)
            self.network = Net(an.layout(self.games[0], "features"), self.batch.action_count)

    def advance(self):
        self.steps += self.stride
        self.batch.step(self.batch.observe().masks.argmax(axis=1))
        self.network.value.bias.data += 0.01
        return {"drifter/stride": self.stride}

    def checkpoint(self):
        return Checkpoint.of_module(self.network, self.games, "features", reward="margin")

    def agent(self):
        return agents.EvaluatorAgent(agents.ModuleEvaluator(self.network.eval(), "features"))

    def snapshot(self):
        weights = {name: value.numpy() for name, value in self.network.state_dict().items()}
        return {"steps": self.steps, "weights": weights, "batch": self.batch.snapshot()}

    def restore(self, snapshot):
        self.steps = snapshot["steps"]
        weights = {name: torch.tensor(value) for name, value in snapshot["weights"].items()}
        self.network.load_state_dict(weights)
        self.batch.restore(snapshot["batch"])

    def close(self):
        self.batch.close()
