"""Runs an example against its real library, and watches every move that it makes."""

import importlib
import math
import re

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from anachrony_env.adapters.gym_env import SeatEnv


def check_trains_legally(example, monkeypatch, capsys):
    legal, weights, step = [], [], SeatEnv.step

    def watched_step(env, action):
        legal.append(bool(env.action_masks()[action]))
        return step(env, action)

    def keep_weights(optimiser, *_):
        tensors = (tensor for group in optimiser.param_groups for tensor in group["params"])
        weights.append(torch.cat([tensor.detach().flatten() for tensor in tensors]))

    monkeypatch.setattr(SeatEnv, "step", watched_step)
    with register_optimizer_step_post_hook(keep_weights):
        importlib.import_module(f"examples.{example}").main(updates=3)

    assert len(legal) > 500
    assert all(legal)
    assert weights[-1].isfinite().all()
    assert not torch.equal(weights[0], weights[-1])
    reports = re.findall(r"update \d: loss (\S+), mean score (\S+)", capsys.readouterr().out)
    assert len(reports) == 3
    assert all(math.isfinite(float(figure)) for report in reports for figure in report)
