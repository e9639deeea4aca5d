"""Defaults follow the budget and the weights to fine-tune, but a run keeps those that it had."""

import shutil
from pathlib import Path

import pytest
import tomli_w

import anachrony_env as an
import training
from agents.checkpoint import Checkpoint
from agents.loading import LATEST, NETWORKS
from agents.networks.value.families import FAMILIES, networks_in
from agents.networks.value.weights import Architecture
from anachrony_env.io.reading import read_toml
from training.config import presets
from training.folder import as_begun
from training.ppo import settings as ppo_settings

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
BRIEF = """
game = { players = 2 }
evaluation = { opponent = "random", games_per_path = 1, final_games_per_path = 1 }
"""
SMALL = {
    "ppo": "ppo = { num_games = 4, rollout = 16 }",
    "td": "td = { seats_per_round = 2, memory = 500 }",
    "distillation": "distillation = { seats_per_round = 2 }",
}
SIZED = """
from torch import nn

class Net(nn.Module):
    def __init__(self, layout, action_count, width):
        super().__init__()
        self.body = nn.Linear(layout.size, width)
        self.policy = nn.Linear(width, action_count)
        self.value = nn.Linear(width, 4)

    def forward(self, observations, masks):
        hidden = self.body(observations / 16)
        return self.policy(hidden), self.value(hidden)

def lead(batch, scale):
    return batch.scores() / scale
"""


@pytest.fixture(autouse=True)
def _users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def config(learner, text="", **changes):
    Path("mine.toml").write_text(f"learner = '{learner}'\nsteps = 2\n{BRIEF}\n{text}")
    return training.load_config("mine.toml", **changes)


def train(config, out="run", **options):
    return training.train(config, out, quiet=True, **options).folder


@pytest.mark.parametrize("preset", ["ppo-features", "every-game", "self-play"])
def test_three_lines_give_the_settings_of_the_best_presets(preset):
    best = training.load_config(preset)
    own = config(best.run.learner, steps=best.run.steps).settings
    assert own == best.settings
    assert (own.observation, own.centre_inputs) == ("features", True)


@pytest.mark.parametrize("name", ["champion-v1", "champion-v2", "champion-policy"])
def test_a_champions_preset_has_its_games_and_its_shape(name):
    preset = training.load_config(name)
    tuned = config(preset.run.learner, start_from=name)
    shipped = Checkpoint.load(NETWORKS[tuned.run.start_from])
    trained_on = Checkpoint.of("mlp", {}, preset.games).games
    assert {str(game) for game in trained_on} == {str(game) for game in shipped.games}
    shape = {"hidden"} if shipped.kind == "policy" else {"observation", "width"}
    assert preset.settings.model_dump(include=shape) == tuned.settings.model_dump(include=shape)


@pytest.mark.parametrize("family", FAMILIES)
def test_each_network_of_the_champion_has_a_preset_with_its_games_and_its_shape(family):
    preset = training.load_config(f"champion-{family}")
    shipped = networks_in(Checkpoint.load(NETWORKS["champion-v3"]))[family]
    trained_on = Checkpoint.of("mlp", {}, preset.games).games
    assert {str(game) for game in trained_on} == {str(game) for game in shipped.games}
    first_stage = training.load_config("champion-v3").settings
    assert Architecture.of(shipped)._asdict().items() <= first_stage.model_dump().items()


def test_a_presets_name_stands_for_its_games():
    games = training.load_config("champion", games=["ppo-solo", {"players": 3}, "every-game"]).games
    assert games == (an.GameConfig(1), an.GameConfig(3), *training.load_config("every-game").games)


@pytest.mark.parametrize(
    ("learner", "start"),
    [
        ("ppo", "champion-policy-v1"),
        ("td", "champion-v1"),
        ("td", "champion-v2"),
        ("distillation", "champion-policy-v1"),
    ],
)
def test_fine_tuning_takes_its_shape_from_the_checkpoint_and_moves_it_little(learner, start):
    folder = train(config(learner, SMALL[learner], start_from=start))
    before, after = Checkpoint.load(NETWORKS[start]), Checkpoint.load(folder)
    name = "first_bias" if learner == "td" else "policy.weight"
    assert 0 < abs(after.weights[name] - before.weights[name]).max() < 1e-3


def test_a_configuration_may_be_read_before_its_start_exists():
    second = config("ppo", SMALL["ppo"], start_from="first")
    train(config("ppo", "ppo = { num_games = 4, observation = 'raw', hidden = [64] }"), "first")
    stored = read_toml(train(second) / "config.toml")["ppo"]
    assert (stored["observation"], stored["hidden"]) == ("raw", [64])
    assert (stored["entropy"], stored["shaping"]) == (
        stored["final_entropy"],
        stored["final_shaping"],
    )


def test_a_users_network_keeps_its_arguments_but_is_never_imported_unasked():
    start = Checkpoint.of("module", {}, [an.GameConfig(2)], "features")
    vars(start)["network"] = "old.py:Net,width=64,depth=2"
    start.save("start")
    assert config("ppo", start_from="start").settings.network is None
    named = config("ppo", "ppo.network = 'a.b:Net,depth=3'", start_from="start")
    assert named.settings.network == "a.b:Net,width=64,depth=3"


def test_code_with_arguments_trains_resumes_and_is_fine_tuned():
    Path("nets.py").write_text(SIZED)
    changes = {"ppo.network": "nets.py:Net,width=5", "ppo.reward": "nets.py:lead,scale=20"}
    folder = train(config("ppo", SMALL["ppo"], **changes))
    train(training.load_config(folder / "config.toml"), resume=True)
    tuned = config("ppo", SMALL["ppo"], start_from=folder, **{"ppo.network": "nets.py:Net"})
    assert len(Checkpoint.load(train(tuned, "tuned")).weights["body.bias"]) == 5


def test_a_given_value_wins_over_a_derived_one_also_in_a_written_file():
    text = "ppo = { reward = 'outcome', entropy = 0.5 }"
    tables = config("ppo", text, start_from="champion-policy").to_dict()
    tables["ppo"]["shaping"] = 0.25
    Path("written.toml").write_text(tomli_w.dumps(tables))
    settings = training.load_config("written.toml").settings
    assert (settings.reward, settings.entropy, settings.shaping) == (None, 0.5, 0.25)
    assert settings.hidden == [384, 512, 512]


def test_a_run_keeps_its_derived_values_when_their_source_or_their_rule_is_gone(monkeypatch):
    shutil.copy(NETWORKS["champion-policy-v1"], "start")
    first = config("ppo", SMALL["ppo"], start_from="start")
    folder = train(first)
    Path("start").unlink()
    monkeypatch.setitem(ppo_settings.SHORT_RUN_DEFAULTS, "minibatch", 8)
    for file in ("mine.toml", folder / "config.toml"):
        again = training.load_config(file)
        assert as_begun(folder, again).to_dict()["ppo"] == first.to_dict()["ppo"]
        train(again, resume=True)


@pytest.mark.parametrize("text", ["ppo.learning_rate = 0.002", "PPO.Learning-Rate = 0.002"])
def test_a_value_that_the_user_wrote_is_never_passed_over_on_resuming(text):
    train(config("ppo", SMALL["ppo"], **{"ppo.learning_rate": 0.5}))
    with pytest.raises(an.AnachronyError, match=r"another value of ppo\.learning_rate"):
        train(config("ppo", text), resume=True)


def test_resuming_never_imports_code_that_only_the_folder_names(mine):
    train(config("ppo", SMALL["ppo"], **{"ppo.reward": f"{mine}:lead"}))
    with pytest.raises(an.AnachronyError, match=r"another value of ppo\.reward"):
        train(config("ppo"), resume=True)


def test_seeds_that_had_not_begun_get_the_settings_of_those_that_had():
    train(config("ppo", SMALL["ppo"]), "out/seed-0")
    training.train_seeds(config("ppo"), 2, "out", resume=True, quiet=True)
    first, second = (read_toml(Path(f"out/seed-{seed}/config.toml")) for seed in (0, 1))
    assert (second["seed"], second["ppo"]) == (1, first["ppo"])


@pytest.mark.parametrize("learner", SMALL)
def test_the_manual_has_every_setting_and_every_preset(learner):
    docs = Path(__file__).parents[2] / "docs"
    page = (docs / "training-settings.md").read_text("utf-8")
    assert [key for key, _ in config(learner).settings if f"`{key}`" not in page] == []
    guide = (docs / "training.md").read_text("utf-8")
    assert [file.stem for file in presets().values() if f"| `{file.stem}`" not in guide] == []


@pytest.mark.parametrize("name", ["champion", "champion-policy"])
def test_a_champions_preset_also_goes_by_its_frozen_name(name):
    assert presets()[LATEST[name]] == presets()[name]
