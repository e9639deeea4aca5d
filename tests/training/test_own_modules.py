"""Users' torch modules: modes, values outside `state_dict`, narrow floats, compiling, edits."""

import importlib
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from inspect import getsource

import numpy as np
import pytest
import torch
from torch import nn

import agents
import anachrony_env as an
import training
from agents.checkpoint import Checkpoint
from agents.user.torch_modules import check_reloads, sample_inputs
from training import snapshots
from training.learner import Setup
from training.ppo import Settings, create
from training.ppo.learner import PPO

TWO = an.GameConfig(2)
LAYOUT = an.layout(TWO)
NETWORKS = """
import time

import numpy as np
import torch
from torch import nn

WIDTH = 8


class Plain(nn.Module):
    def __init__(self, layout, action_count):
        super().__init__()
        self.first, self.middle = nn.Linear(layout.size, WIDTH), nn.Identity()
        self.policy, self.value = nn.Linear(WIDTH, action_count), nn.Linear(WIDTH, 4)
        self.change()

    def change(self):
        pass

    def hidden(self, first):
        return self.middle(first)

    def forward(self, observations, masks):
        hidden = self.hidden(self.first(observations.to(self.first.weight.dtype) / 4))
        return self.policy(hidden), self.value(hidden)


class Normalised(Plain):
    def change(self):
        self.middle = nn.Sequential(nn.Dropout(), nn.BatchNorm1d(WIDTH), nn.Dropout())


class Recurrent(Plain):
    def change(self):
        self.middle = nn.GRU(WIDTH, WIDTH, num_layers=2, dropout=0.5)

    def hidden(self, first):
        assert self.middle.training == torch.is_grad_enabled(), "cuDNN would refuse this"
        return self.middle(first[None])[0][0]


class Projected(Plain):
    def change(self):
        self.register_buffer("projection", torch.randn(WIDTH, WIDTH), persistent=False)

    def hidden(self, first):
        return first @ self.projection


class Narrow(Plain):
    def change(self):
        self.to(torch.bfloat16)


class Compiled(Plain):
    def change(self):
        self.middle = torch.compile(nn.Linear(WIDTH, WIDTH), backend="eager")


class Forbidding(Plain):
    def forward(self, observations, masks):
        logits, values = super().forward(observations, masks)
        return logits.masked_fill(torch.arange(masks.shape[1]) % 2 == 1, -torch.inf), values


class Remembering(Plain):
    def hidden(self, first):
        self.last = first
        time.sleep(0.01 * torch.is_grad_enabled())
        return self.last


class Unseeded(Projected):
    def change(self):
        self.projection = torch.tensor(np.random.default_rng().random((WIDTH, WIDTH), "f"))
        for head in (self.policy, self.value):
            nn.init.zeros_(head.weight)


class Drifting(Plain):
    def change(self):
        self.register_buffer("mean", torch.zeros(WIDTH), persistent=False)

    def hidden(self, first):
        if self.training:
            self.mean.lerp_(first.mean(0), 0.1)
        return first - self.mean
"""


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    file = tmp_path_factory.mktemp("networks") / "own_networks.py"
    file.write_text(NETWORKS)
    return file


def learner(file, name, seed=3, threads=1, **keys):
    small = {"hidden": [64], "device": "cpu", "num_games": 8, "rollout": 8}
    small["observation"] = "raw"
    settings = Settings(network=f"{file}:{name}", **small | keys)
    return closing(create(settings, Setup((TWO,), 10**6, seed, threads)))


@pytest.mark.parametrize(
    "name", ["Normalised", "Recurrent", "Projected", "Narrow", "Compiled", "Forbidding"]
)
def test_one_network_acts_learns_resumes_and_loads(file, name, tmp_path):
    with learner(file, name) as ppo, learner(file, name) as resumed:
        first = ppo.checkpoint().weights
        # The round has one gradient step, so these are the ratios before any step.
        numbers = ppo.advance()
        assert numbers["ppo/clip_fraction"] == 0
        assert numbers["ppo/approximate_kl"] == pytest.approx(0, abs=1e-5)
        snapshots.save_snapshot(tmp_path / "state", ppo.snapshot())
        resumed.restore(snapshots.load_snapshot(tmp_path / "state"))
        for each in (ppo, resumed):
            each.advance()
    np.testing.assert_equal(resumed.checkpoint().weights, ppo.checkpoint().weights)
    assert (first["policy.bias"] != ppo.checkpoint().weights["policy.bias"]).any()

    ppo.checkpoint().save(tmp_path / "weights.safetensors")
    inputs = sample_inputs(LAYOUT, TWO)
    trained = agents.ModuleEvaluator(ppo.network.module, "raw").evaluate(*inputs)
    for agent in (ppo.agent(), agents.load(tmp_path, network=f"{file}:{name}")):
        np.testing.assert_equal(agent.evaluate(*inputs), trained)


def test_a_forward_that_keeps_values_in_its_module_learns_alike_on_any_threads(file):
    weights = []
    for threads in (1, 2):
        with learner(file, "Remembering", threads=threads, num_games=64, rollout=32) as ppo:
            ppo.advance()
        weights.append(ppo.checkpoint().weights)
    np.testing.assert_equal(*weights)


def test_the_seed_still_chooses_the_first_weights(file):
    with learner(file, "Projected", seed=1) as one, learner(file, "Projected", seed=2) as other:
        first, second = (each.checkpoint().weights["first.weight"] for each in (one, other))
    assert (first != second).any()


@pytest.mark.parametrize("name", ["Unseeded", "Drifting"])
def test_a_network_that_could_not_be_loaded_again_is_refused_at_the_start(file, name):
    with pytest.raises(an.AnachronyError, match=f"{name} could not be loaded again"):
        learner(file, name)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_a_module_from_ones_own_loop_is_saved_as_it_plays(file, tmp_path, dtype):
    with learner(file, "Projected") as ppo:
        module = ppo.network.module.to(dtype)
    module.projection.normal_()
    Checkpoint.of_module(module, [TWO], "raw").save(tmp_path / "own.safetensors")
    loaded = agents.load(tmp_path / "own.safetensors", network=type(module))
    inputs = sample_inputs(LAYOUT, TWO)
    expected = agents.ModuleEvaluator(module, "raw").evaluate(*inputs)
    np.testing.assert_equal(loaded.evaluate(*inputs), expected)


class Scaled(nn.Module):
    observation = "raw"

    def __init__(self, layout, action_count, scale=1):
        super().__init__()
        self.scale, self.dropout = scale, nn.Dropout()
        self.layer = nn.Linear(layout.size, action_count + 4)

    def forward(self, observations, masks):
        outputs = self.dropout(self.layer(observations.float())) * self.scale
        return outputs[:, 4:], outputs[:, :4]

    @torch.no_grad()
    def evaluate(self, observations, masks):
        return self(torch.tensor(observations), masks)


def test_a_module_gets_the_arguments_that_it_was_made_with(tmp_path):
    module, file = Scaled(LAYOUT, LAYOUT.action_count, scale=3), tmp_path / "own.safetensors"
    Checkpoint.of_module(module, [TWO], "raw", name="nets.py:Scaled,scale=3").save(file)
    inputs = sample_inputs(LAYOUT, TWO)
    logits, _ = agents.ModuleEvaluator(module, "raw").evaluate(*inputs)
    assert agents.load(file, network=Scaled).evaluate(*inputs)[0] == pytest.approx(logits)
    other = agents.load(f"{file},network={__name__}:Scaled,scale=6")
    assert other.evaluate(*inputs)[0] == pytest.approx(2 * logits)


def test_ppo_makes_a_module_with_the_options_in_its_name(tmp_path):
    (tmp_path / "nets.py").write_text(f"import torch\nfrom torch import nn\n{getsource(Scaled)}")
    with learner(tmp_path / "nets.py", "Scaled,scale=3") as ppo:
        ppo.advance()
    assert ppo.network.module.scale == 3
    ppo.checkpoint().save(tmp_path / "weights.safetensors")
    inputs = sample_inputs(LAYOUT, TWO)
    trained = agents.ModuleEvaluator(ppo.network.module, "raw").evaluate(*inputs)
    for agent in (ppo.agent(), agents.load(tmp_path, network=Scaled)):
        np.testing.assert_equal(agent.evaluate(*inputs), trained)


def test_a_module_with_its_own_evaluate_acts_in_evaluation_mode():
    module, game = Scaled(LAYOUT, LAYOUT.action_count), an.Game(TWO, seed=0)
    agent = agents.EvaluatorAgent(module)
    assert agent.action_values(game) == agent.action_values(game)
    assert module.training


def test_a_module_from_ones_own_loop_is_checked_against_its_class(file):
    with learner(file, "Projected") as ppo:
        module = ppo.network.module
    check_reloads(module, LAYOUT, TWO)
    module.projection.normal_()
    with pytest.raises(an.AnachronyError, match="persistent buffer"):
        check_reloads(module, LAYOUT, TWO)


def test_batch_normalisation_follows_what_it_is_given(file):
    with learner(file, "Normalised", minibatch=8, rollout=64, learning_rate=1e-9) as ppo:
        (played,) = ppo.collect(np.random.default_rng([ppo.setup.seed, 0]))  # the first round
        ppo.advance()
    module = ppo.network.module
    observations, _ = played.samples.packed(ppo.network.packing).arrays()
    given = module.first(torch.tensor(observations) / 4).detach()
    error = module.middle[1].running_mean - given.mean(0)
    assert error.norm() < 0.3 * given.mean(0).norm()


def test_a_run_that_began_with_frozen_statistics_keeps_them(file, tmp_path, monkeypatch):
    with learner(file, "Normalised") as ppo:
        kept = "steps", "rounds", "network", "optimiser", "in_progress"
        stored = {key: ppo.snapshot()[key] for key in kept} | {"pool": []}
        with monkeypatch.context() as patch:
            version_2 = type(snapshots.FORMAT)(snapshots.FORMAT.name, [dict])
            patch.setattr(snapshots, "FORMAT", version_2)
            snapshots.save_snapshot(tmp_path / "state", {"learner": stored})
        ppo.restore(snapshots.load_snapshot(tmp_path / "state")["learner"])
        ppo.advance()
    assert not ppo.checkpoint().weights["middle.1.running_mean"].any()


def test_steps_too_small_for_bfloat16_add_up(file):
    with learner(file, "Narrow", learning_rate=1e-4, minibatch=8, rollout=64) as ppo:
        before = ppo.checkpoint().weights["value.bias"]
        ppo.advance()
    # From 1/16 up, half the gap between two bfloat16 values is more than twice the step.
    large = abs(before) > 1 / 16
    assert (ppo.checkpoint().weights["value.bias"] != before)[large].any()


class Dropping(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(LAYOUT.size, 8), nn.BatchNorm1d(8), nn.Dropout())
        self.heads = nn.Linear(8, LAYOUT.action_count + 4)

    def forward(self, observations, masks):
        out = self.heads(self.body(observations / 4))
        return out[:, :-4], out[:, -4:]


class DroppingEvaluator(Dropping):
    observation = "raw"

    @torch.no_grad()
    def evaluate(self, observations, masks):
        return self(torch.from_numpy(observations), masks)


@pytest.mark.parametrize("kind", [Dropping, DroppingEvaluator])
def test_a_collector_acts_in_evaluation_mode_and_leaves_each_layer_as_it_was(kind):
    module = kind()
    module.heads.eval()
    modes = [layer.training for layer in module.modules()]
    rollout = training.Collector(module, TWO, 4).collect(16)
    assert [layer.training for layer in module.modules()] == modes
    assert module.body[1].num_batches_tracked == 0
    _, values = module.eval()(torch.from_numpy(rollout.observations), None)
    np.testing.assert_allclose(rollout.values, values.detach(), atol=1e-5)


def test_a_module_stays_in_evaluation_mode_until_the_last_thread_is_done():
    module, inputs = Dropping(), sample_inputs(LAYOUT, TWO)
    evaluator = agents.ModuleEvaluator(module, "raw")
    has_begun, has_left = threading.Event(), threading.Event()
    main, slow = threading.current_thread(), []

    def overlap(*_):
        if threading.current_thread() is main:
            slow.append(pool.submit(evaluator.evaluate, *inputs))
            has_begun.wait()
        else:
            has_begun.set()
            has_left.wait()

    with ThreadPoolExecutor(1) as pool, module.register_forward_pre_hook(overlap):
        first = evaluator.evaluate(*inputs)
        has_left.set()
        np.testing.assert_equal(slow[0].result(), first)
    assert module.training


def test_a_compiled_module_is_collected_saved_and_loaded(file, tmp_path):
    with learner(file, "Normalised") as ppo:
        module = torch.compile(ppo.network.module.train(), backend="eager")
    rollout = training.Collector(module, TWO, 2).collect(4)
    Checkpoint.of_module(module, [TWO], "raw").save(tmp_path / "weights.safetensors")
    agent = agents.load(tmp_path, network=f"{file}:Normalised")
    _, values = agent.evaluate(rollout.observations, rollout.masks)
    np.testing.assert_allclose(values, rollout.values, atol=1e-5)


def test_an_edit_counts_from_the_next_run_on(tiny, tmp_path, monkeypatch):
    def train(out):
        changes = {"steps": 1, "ppo.network": "edited_network:Plain"}
        folder = training.train(training.load_config(tiny, **changes), out, quiet=True).folder
        return len(Checkpoint.load(folder).weights["first.bias"])

    def advance(self, usual=PPO.advance):
        file.write_text(NETWORKS.replace("WIDTH = 8", "WIDTH = 16"))
        return usual(self)

    file = tmp_path / "edited_network.py"
    file.write_text(NETWORKS)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("edited_network")
    monkeypatch.setattr(PPO, "advance", advance)
    assert train("first") == 8
    importlib.reload(module)
    assert train("second") == 16
    assert sys.modules.pop("edited_network") is module
