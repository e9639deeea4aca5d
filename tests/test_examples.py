"""The examples that bring their own network run briefly, learn, and import only public names."""

import ast
import re
import runpy
from pathlib import Path

import pytest
import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

import agents

ROOT = Path(__file__).parent.parent
BRIEF_RUNS = {
    "attention_ppo": {"rounds": 2, "games": 8, "test_games": 4},
    "gumbel_self_play": {"rounds": 2, "games": 4, "test_games": 4, "most_simulations": 8},
    "imitation": {"games": 2, "epochs": 2, "test_games": 4},
}
"""For each example, the arguments of its `main` other than the folder `out`."""


@pytest.mark.parametrize("example", BRIEF_RUNS)
def test_an_example_trains_and_plays_heuristic(example, tmp_path, capsys):
    weights = []

    def keep_weights(optimiser, *_):
        weights.append(optimiser.param_groups[0]["params"][0].detach().clone())

    main = runpy.run_path(str(ROOT / "examples" / f"{example}.py"))["main"]
    with register_optimizer_step_post_hook(keep_weights):
        main(out=tmp_path, **BRIEF_RUNS[example])
    assert weights[-1].isfinite().all()
    assert not torch.equal(weights[0], weights[-1])
    assert re.search(r"heuristic .*\d% \(", capsys.readouterr().out)


def test_the_sweep_prunes_trials_and_checks_the_best(tmp_path, capsys, monkeypatch):
    optuna = pytest.importorskip("optuna")
    monkeypatch.setattr(optuna.Trial, "should_prune", lambda trial: trial.number == 1)
    main = runpy.run_path(str(ROOT / "examples" / "optuna_sweep.py"))["main"]
    main(trials=2, steps=100, test_games=1, out=tmp_path)
    assert re.search(r"(?s)1 of 2 trials were pruned.*tuned: mean score", capsys.readouterr().out)
    steps = [agents.load(tmp_path / f"trial-{n}").checkpoint.extras["steps"] for n in range(2)]
    assert steps[1] < 100 <= steps[0]


@pytest.mark.parametrize("example", BRIEF_RUNS)
def test_an_example_imports_only_what_the_manual_does(example):
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    source = (ROOT / "examples" / f"{example}.py").read_text("utf-8")
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom) and re.match("agents|anachrony|training", node.module):
            for alias in node.names:
                assert re.search(rf"from {node.module} import .*\b{alias.name}\b", manual)
