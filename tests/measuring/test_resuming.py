"""An export resumes only with the agents that began it, and loses no game."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO

import agents
import anachrony_env as an
from agents.checkpoint import WEIGHTS_FILE, Checkpoint
from agents.loading import LATEST, NETWORKS
from agents.measuring import Dataset, FailureWarning
from tests.measuring import bots

SOLO = an.GameConfig(players=1)

pytestmark = pytest.mark.filterwarnings("ignore:.*may play worse")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def export(agent, games, out="data"):
    return agents.export(agent, out=out, config=SOLO, games=games, threads=1, resume=True)


def assert_refused(agent, reason):
    before = {file: file.read_bytes() for file in Path("data").iterdir()}
    with pytest.raises(an.AnachronyError, match=f"cannot be resumed, since .*{reason}"):
        export(agent, 9)
    assert {file: file.read_bytes() for file in Path("data").iterdir()} == before


def train_on(file, by):
    checkpoint = Checkpoint.load(file)
    weights = {
        name: array * (1 + by) if array.dtype.kind == "f" else array
        for name, array in checkpoint.weights.items()
    }
    replace(checkpoint, weights=weights).save(file)


@pytest.mark.parametrize(
    ("network", "name"),
    [
        ("champion-policy-v1", "run"),
        ("champion-policy-v1", "run@2"),
        ("champion-v1", "run"),
        ("champion-v1", "run@2"),
        ("champion-v1", "mcts,evaluator=run,simulations=2"),
    ],
)
def test_a_run_that_trained_on_is_refused(network, name):
    Path("run").mkdir()
    file = shutil.copy(NETWORKS[network], Path("run", WEIGHTS_FILE))
    export(name, 1)
    assert export(name, 2).manifest.games == 2
    train_on(file, by=1e-6)
    assert_refused(name, "has other weights")


def test_a_name_that_now_means_another_network_is_refused(monkeypatch):
    export("champion", 1)
    monkeypatch.setitem(LATEST, "champion", "champion-v1")
    assert_refused("champion", "champion has other weights")


def test_another_sb3_model_is_refused():
    env = gymnasium.make("Anachrony/Seat-v0", players=1)

    def save(seed):
        MaskablePPO("MlpPolicy", env, n_steps=64, seed=seed, device="cpu").save("model.zip")

    save(0)
    export("model.zip", 1)
    assert export("model.zip", 2).manifest.games == 2
    save(1)
    assert_refused("model.zip", "has other weights")


BOT = """
from pathlib import Path

class Bot:
    def __init__(self, place=0):
        self.place = place + int(Path("weights.txt").read_text())

    def act(self, game):
        return game.legal_actions()[-1 - self.place % 2]
"""


@pytest.mark.parametrize("change", ["file", "option", "weights"])
def test_a_bot_that_changed_is_refused(change):
    # Python keeps a module once it is imported.
    file = Path(f"resumed_{change}.py")
    name = f"{file}:Bot,label=Mine"
    file.write_text(BOT)
    Path("weights.txt").write_text("0")
    export(name, 1)
    assert export(name, 2).manifest.games == 2
    if change == "file":
        file.write_text(BOT.replace("% 2", "% 1"))
    elif change == "option":
        name += ",place=1"
    else:
        Path("weights.txt").write_text("1")
    assert_refused(name, "other weights or code|no longer play its game 0")


class Unseeded(agents.Agent):
    def act(self, game):
        return int(np.random.default_rng().choice(game.legal_actions()))


def test_a_bot_that_never_repeats_a_game_still_resumes():
    export(Unseeded(), 1)
    assert export(Unseeded(), 2).manifest.games == 2


class Flaky(bots.Dice):
    is_broken = True

    def act(self, game):
        if Flaky.is_broken and game.config.paths[0] == "progress":
            raise MemoryError
        return super().act(game)


def test_failed_games_are_played_again(monkeypatch):
    with pytest.warns(FailureWarning, match="2 of 8"):
        export(Flaky(), 8)
    monkeypatch.setattr(Flaky, "is_broken", False)
    resumed, whole = export(Flaky(), 8), export(Flaky(), 8, "whole")[0]
    assert (resumed.manifest.games, resumed.manifest.failures) == (8, ())
    rows = {name: np.concatenate([chunk[name] for chunk in resumed]) for name in whole}
    order = np.argsort(rows["games"], kind="stable")
    np.testing.assert_equal({name: array[order] for name, array in rows.items()}, whole)


def test_a_bot_that_failed_every_game_may_be_mended():
    class Mine(bots.Dice):
        checksum = "broken"

        def act(self, game):
            return "dance" if self.checksum == "broken" else super().act(game)

    with pytest.raises(an.AnachronyError, match="stopped at 100 failed games"):
        export(Mine(), 101)
    Mine.checksum = "mended"
    assert export(Mine(), 101).manifest.failures == ()
    Mine.checksum = "changed"
    assert_refused(Mine(), "other weights or code")


def as_released():
    """Version 3 lacked these keys, and is otherwise the same."""
    file = Path("data/dataset.json")
    fields = json.loads(file.read_text()) | {"format_version": 3, "version": "0.0.9"}
    for key in ("checksums", "built_in", "caveats", "own_moves", "fallbacks"):
        del fields[key]
    file.write_text(json.dumps(fields))


def test_a_data_set_without_checksums_resumes_with_the_same_built_in_agent(monkeypatch):
    export("champion", 2)
    as_released()
    with monkeypatch.context() as patch:
        patch.setitem(LATEST, "champion", "champion-v1")
        assert_refused("champion", "no longer play")
    manifest = export("champion", 3).manifest
    assert (manifest.games, manifest.checksums) == (3, (agents.load("champion").checksum,))


def test_or_if_its_games_repeat():
    file = shutil.copy(NETWORKS["champion-policy-v1"], "mine.safetensors")
    export(file, 2)
    as_released()
    assert export(file, 3).manifest.games == 3
    as_released()
    train_on(file, by=-0.5)
    assert_refused(file, "no longer play")


@pytest.mark.parametrize(
    ("agent", "reason"),
    [(Unseeded(), "no longer play"), (agents.TextAgent(lambda prompt: "1"), "random moves")],
)
def test_or_else_is_refused(agent, reason):
    export(agent, 1)
    as_released()
    assert_refused(agent, reason)


def test_caveats_are_stored_and_printed(run):
    status, out, _ = run(
        "export champion-v1 --players 1 --variants fixed_paradox --games 1 --out data"
    )
    caveats = Dataset("data").manifest.caveats
    assert (status, len(caveats) > 0) == (0, True)
    assert all(f"Caveat: {caveat}" in out and "may play worse" in caveat for caveat in caveats)
    assert export("random", 1, "plain").manifest.caveats == ()


@pytest.mark.parametrize("first_batch_size", [1, 256])
def test_a_bot_that_depends_on_its_batch_resumes_only_while_it_is_the_same(first_batch_size):
    class Weighted(bots.BatchDice):
        act_batch = bots.BatchDice.act_batch

        def __init__(self, seed=0):
            super().__init__(seed + weights[0])

        def act(self, game):
            return int(self.rng.choice(game.legal_actions()))

    weights = [0]
    agents.export(Weighted, out="data", config=SOLO, games=7, batch_size=first_batch_size)
    assert export(Weighted, 8).manifest.games == 8
    weights[0] = 1
    assert_refused(Weighted, "no longer play")
