"""Training on a GPU learns what training on the CPU does."""

from contextlib import closing

import numpy as np
import pytest
import torch

import agents
import anachrony_env as an
import training
from agents.user.code import NamedCode
from agents.user.torch_modules import ModuleEvaluator, build_module
from tests.training import test_own_modules as own
from training import distillation, ppo
from training.learner import Setup

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
SETUP = Setup((an.GameConfig(4),), steps=10**6, threads=2)
NETWORKS = {
    "raw": {},
    "features": {"observation": "features", "centre_inputs": True},
    "own": {"observation": "features", "network": "{mine}:Net"},
}


def assert_same_step(before, on_cpu, on_gpu):
    """Adam magnifies the rounding of gradients near 0, so whole steps are compared."""
    start, expected, found = (
        np.concatenate([array.ravel() for array in checkpoint.weights.values()])
        for checkpoint in (before, on_cpu, on_gpu)
    )
    assert np.linalg.norm(found - expected) < 0.02 * np.linalg.norm(expected - start)


@pytest.mark.parametrize("keys", NETWORKS.values(), ids=NETWORKS)
def test_a_round_of_ppo_resumes_alike_on_both_devices(keys, mine):
    if "network" in keys:
        keys = keys | {"network": keys["network"].format(mine=mine)}
    cpu, gpu = (
        ppo.create(ppo.Settings(num_games=16, rollout=16, device=device, **keys), SETUP)
        for device in ("cpu", "auto")
    )
    with closing(cpu), closing(gpu):
        assert all(weights.is_cuda for weights in gpu.network.parameters())
        for source, target in ((gpu, cpu), (cpu, gpu)):
            source.advance()
            target.restore(source.snapshot())
            before = source.checkpoint()
            assert gpu.advance()["ppo/entropy"] == pytest.approx(cpu.advance()["ppo/entropy"], 1e-3)
            assert_same_step(before, cpu.checkpoint(), gpu.checkpoint())


@pytest.mark.parametrize("name", ["Recurrent", "Normalised", "Projected", "Narrow"])
def test_layers_with_modes_learn_on_the_gpu(name, tmp_path):
    file = tmp_path / "gpu_networks.py"
    file.write_text(own.NETWORKS)
    with own.learner(file, name, device="cuda") as learner:
        before = learner.checkpoint().weights["policy.bias"]
        assert learner.advance()["ppo/clip_fraction"] == 0
        assert (learner.checkpoint().weights["policy.bias"] != before).any()


def test_a_student_learns_alike_on_both_devices():
    keys = {"teacher": "champion-v1", "seats_per_round": 8, "student_memory": 2}
    cpu, gpu = (
        distillation.create(distillation.Settings(device=device, **keys), SETUP)
        for device in ("cpu", "cuda")
    )
    with closing(cpu), closing(gpu):
        assert all(weights.is_cuda for weights in gpu.student.network.parameters())
        for _ in range(3):
            gpu.advance()
        cpu.restore(gpu.snapshot())
        before = cpu.checkpoint()
        found, expected = (learner.advance()["student/cross_entropy"] for learner in (gpu, cpu))
        assert found == pytest.approx(expected, 1e-3)
        assert_same_step(before, cpu.checkpoint(), gpu.checkpoint())


def test_a_run_on_the_gpu_gives_an_agent_for_the_cpu(tiny, tmp_path):
    config = training.load_config(tiny, **{"ppo.device": "cuda"})
    agent = agents.load(training.train(config, tmp_path / "run", quiet=True).folder)
    game = an.Game(an.GameConfig(2), seed=0)
    assert agent.act(game) in game.legal_actions()


def test_a_collector_and_a_search_call_a_module_on_the_gpu(mine):
    config, rollouts = an.GameConfig(2), []
    module = build_module(NamedCode(f"{mine}:Net").found_class, an.layout(config, "features"))
    for device in ("cpu", "cuda"):
        collector = training.Collector(module.to(device), config, 4, observation="features")
        rollouts.append(collector.collect(moves=8))
    assert np.array_equal(rollouts[0].actions, rollouts[1].actions)
    game = an.Game(config, seed=0)
    search = agents.TreeSearch(ModuleEvaluator(module, "features"), 8)
    assert search.act(game) in game.legal_actions()
