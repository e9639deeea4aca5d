"""PPO's compiled layers, loss and optimiser, against the same in plain torch."""

from contextlib import closing

import numpy as np
import pytest
import torch

import anachrony_env as an
from agents.networks.mlp import OTHER_OUTCOMES, OUTCOME, SCORES
from training.collecting.packing import Packed, Packer, legal_actions
from training.learner import Setup
from training.policy import sparse
from training.policy.optimiser import Optimiser
from training.pool import Pool
from training.ppo import Settings, create
from training.ppo.loss import LossSettings, LossTerms, loss_gradients
from training.ppo.rollout import new_network
from training.ppo.samples import Samples

GAME = an.GameConfig(3)
OBSERVATIONS = pytest.mark.parametrize("observation", ["raw", "features"])


def learner(**settings):
    small = {"hidden": [128, 64], "device": "cpu", "num_games": 12}
    small["rollout"] = 32
    return closing(
        create(Settings(**small | settings), Setup((GAME,), 10**6, pool=Pool(past_share=0.25)))
    )


def as_on_a_gpu(monkeypatch):
    monkeypatch.setattr(sparse, "suits", lambda weight: False)


@OBSERVATIONS
def test_the_sparse_layers_equal_dense_ones_with_their_gradients(observation, monkeypatch):
    network = new_network([GAME], Settings(observation=observation, device="cpu"))
    batch, layout = an.BatchEnv(GAME, 1, observation=observation), network.layout
    steps = [batch.step(batch.random_actions()) for _ in range(60)]
    observations = np.concatenate([step.observations for step in steps])
    masks, owners = np.concatenate([step.masks for step in steps]), np.zeros(60, np.int64)
    observations[[0, 8]], observations[[1, 7]] = layout.low, layout.high
    changes, firsts = Packer(network.packing, 1, 7).changes(observations, np.arange(60), owners)
    legal = legal_actions(masks, np.arange(60))
    seen = Packed(changes, firsts, owners, legal, lambda: (observations, masks))
    for parameter in network.parameters():
        parameter.data += 0.05 * torch.randn(parameter.shape, generator=torch.manual_seed(0))

    def results():
        outputs, rng = network(seen), np.random.default_rng(0)
        pulls = [torch.tensor(rng.standard_normal(each.shape, np.float32)) for each in outputs]
        return *outputs, *network.gradients(outputs, pulls)

    found = results()
    as_on_a_gpu(monkeypatch)
    for one, dense in zip(found, results(), strict=True):
        torch.testing.assert_close(one, dense, rtol=0, atol=2e-5 * dense.abs().max().item())


@OBSERVATIONS
def test_an_update_sees_the_odds_and_values_that_the_decisions_had(observation):
    with learner(observation=observation, rollout=120, learning_rate=0.01) as ppo:
        ppo.advance()
        (played,), made = (
            ppo.collect(np.random.default_rng(0)),
            ppo.in_progress[0].pending,
        )
    decisions, legal = played.samples, played.samples.legal
    assert len(played.finished)
    assert 1 / 16 < decisions.firsts.mean() < 1 / 8
    with torch.no_grad():
        packed = ppo.network.packing.packed(decisions.changes, decisions.firsts, legal)
        logits, values = ppo.network(packed)
    logs = torch.cat([row.log_softmax(0) for row in logits.split(np.diff(legal.starts).tolist())])
    logs = logs[legal.entries == decisions.actions[legal.rows]].numpy()
    errors = decisions.future_returns - values.numpy()
    is_same = np.isclose(
        [logs, errors[:, OUTCOME], errors[:, SCORES].sum(1)],
        [decisions.log_probabilities, decisions.outcome_advantages, decisions.score_advantages],
        atol=1e-4,
    ).all(0)
    # Only the pending decisions, which each start a segment, were made with other weights.
    assert (~is_same).sum() <= len(made.slots)
    assert decisions.firsts[~is_same].all()


@OBSERVATIONS
def test_the_loss_and_its_gradients_are_those_of_ppo(observation):
    with learner(observation=observation) as ppo:
        played = ppo.worker.play(*ppo.jobs(np.random.default_rng(0)))
    decisions, legal, rng = played.decisions, played.decisions.legal, np.random.default_rng(0)
    shapes = len(legal.entries), played.returns.shape, len(legal)
    logits, values, advantages = (rng.standard_normal(shape, np.float32) / 3 for shape in shapes)
    settings = LossSettings(clip=0.2, value_weight=0.7, category_weight=1.3, entropy_weight=0.1)
    terms, *gradients = loss_gradients(
        logits, values, Samples.of(decisions, played.returns), advantages, settings
    )

    outputs = [torch.tensor(array, requires_grad=True) for array in (logits, values)]
    rows = outputs[0].split(np.diff(legal.starts).tolist())
    logs = torch.cat([row.log_softmax(0) for row in rows])
    played_logs = logs[legal.entries == decisions.actions[legal.rows]]
    log_ratio = played_logs - torch.tensor(decisions.log_probabilities)
    ratio, advantage = log_ratio.exp(), torch.tensor(advantages)
    clipped = ratio.clamp(0.8, 1.2)
    errors = (outputs[1] - torch.tensor(played.returns - decisions.earned)).square().mean(0)
    expected = {
        "policy_loss": -torch.minimum(ratio * advantage, clipped * advantage).mean(),
        "value_loss": errors[OUTCOME] + errors[OTHER_OUTCOMES].sum() / 3,
        "category_loss": errors[SCORES].sum(),
        "entropy": -(logs.exp() * logs).sum() / len(ratio),
        "approximate_kl": (ratio - 1 - log_ratio).mean(),
        "clip_fraction": (ratio != clipped).float().mean(),
    }
    assert 0.1 < terms.clip_fraction < 0.9
    for name in LossTerms.SPECS:
        assert getattr(terms, name) == pytest.approx(expected[name].item(), rel=1e-4)
    loss = torch.stack([*expected.values()]) @ torch.tensor([1, 0.7, 1.3, -0.1, 0, 0])
    for found, wanted in zip(gradients, torch.autograd.grad(loss, outputs), strict=True):
        np.testing.assert_allclose(found, wanted, rtol=1e-3, atol=1e-8)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
@pytest.mark.parametrize("parts", [1, 3])
def test_adam_takes_torchs_steps_and_resumes_from_its_state(parts, dtype):
    generator, shapes = torch.manual_seed(0), [(301, 129), (5,), ()]

    def tensors(scale=1):
        return [scale * torch.randn(shape, generator=generator, dtype=dtype) for shape in shapes]

    theirs = [*map(torch.nn.Parameter, tensors())]
    ours = [torch.nn.Parameter(parameter.detach().clone()) for parameter in theirs]
    reference = torch.optim.Adam(theirs, lr=0.01, eps=1e-6)
    for scale in (1e-6, 1e-3, 1, 1e-3):
        adam, state = Optimiser(ours, max_norm=1), reference.state_dict()["state"]
        adam.restore([{k: v.numpy() for k, v in each.items()} for each in state.values()])
        gradients = [tensors(scale) for _ in range(parts)]
        for parameter, *each in zip(theirs, *gradients, strict=True):
            parameter.grad = sum(each)
        torch.nn.utils.clip_grad_norm_(theirs, 1)
        reference.step()
        adam.step(gradients, 0.01)
        torch.testing.assert_close(ours, theirs, rtol=1e-5, atol=1e-5)


@OBSERVATIONS
def test_rounds_by_a_gpus_route_equal_compiled_ones(observation, monkeypatch):
    def rounds():
        with learner(observation=observation, learning_rate=1e-4) as ppo:
            return [ppo.advance() | {"time/collecting": 0} for _ in range(3)]

    compiled = rounds()
    as_on_a_gpu(monkeypatch)
    for found, expected in zip(rounds(), compiled, strict=True):
        assert found == pytest.approx(expected, rel=1e-3, abs=1e-5)


def test_an_epoch_reads_each_decision_once_in_minibatches_of_many_whole_segments():
    steps = []
    with learner(num_games=128, minibatch=512, epochs=2) as ppo:
        ppo.network.register_forward_pre_hook(lambda _, given: steps.append(given[0]))
        (played,) = ppo.collect(np.random.default_rng([0, 0]))
        ppo.advance()

    def contents(parts):
        arrays = np.concatenate([seen.arrays()[0] for seen in parts])
        return sorted(row.tobytes() for row in arrays)

    samples = played.samples
    count = len(samples.actions) // 512
    assert len(steps) == 2 * count > 2
    assert all(seen.firsts[0] and seen.firsts.sum() >= 128 for seen in steps)
    every = contents([samples.packed(ppo.network.packing)])
    assert contents(steps[:count]) == contents(steps[count:]) == every
    assert contents(steps[:1]) != contents(steps[count : count + 1])
