"""Tune TD(λ) with Optuna, which prunes poor trials: `python examples/optuna_sweep.py`."""

from pathlib import Path

import optuna
import typer

import training

CONFIG = """
learner = "td"
steps = {steps}
threads = 1
game = {{ players = 1 }}
evaluation = {{ every = {every}, games_per_path = {games}, final_games_per_path = {final_games} }}
"""
EVALUATIONS = 5


def objective(trial: optuna.Trial, file: Path) -> float:
    settings = {
        "learning_rate": trial.suggest_float("learning_rate", 2e-4, 2e-2, log=True),
        "trace_decay": trial.suggest_float("trace_decay", 0.2, 0.95),
        "temperature": trial.suggest_float("temperature", 0.05, 1, log=True),
    }
    scores = []

    def report(numbers: dict[str, float]) -> None:
        if "evaluation/score" in numbers:
            scores.append(numbers["evaluation/score"])
            trial.report(scores[-1], step=len(scores))
            if len(scores) < EVALUATIONS and trial.should_prune():
                raise optuna.TrialPruned

    # The trials are judged by their periodic evaluations, so they need no real final table.
    config = training.load_config(file, td=settings, evaluation={"final_games_per_path": 1})
    training.train(config, file.with_name(f"trial-{trial.number}"), quiet=True, callback=report)
    return scores[-1]


def main(
    trials: int = 30, steps: int = 2400, test_games: int = 250, out: Path = Path("runs/sweep")
) -> None:
    out.mkdir(parents=True, exist_ok=True)
    file = out / "run.toml"
    games = max(test_games // 10, 1)
    every = steps // EVALUATIONS
    file.write_text(CONFIG.format(steps=steps, every=every, games=games, final_games=test_games))
    study = optuna.create_study(
        direction="maximize",
        sampler=optuna.samplers.TPESampler(seed=0, n_startup_trials=8),
        pruner=optuna.pruners.MedianPruner(n_startup_trials=4, n_warmup_steps=2),
    )
    study.optimize(lambda trial: objective(trial, file), n_trials=trials)
    pruned = study.get_trials(states=[optuna.trial.TrialState.PRUNED])
    print(f"{len(pruned)} of {trials} trials were pruned.")
    print(f"The best scored {study.best_value:.1f}, with {study.best_params}.")

    # The best of many trials was also lucky, so it is checked with another seed and other games.
    for name, settings in ("defaults", {}), ("tuned", study.best_params):
        config = training.load_config(file, td=settings, seed=1)
        result = training.train(config, out / name, quiet=True)
        print(f"{name}: mean score {result.score:.1f}, win rate {result.win_rate:.1%}")


if __name__ == "__main__":
    typer.run(main)
