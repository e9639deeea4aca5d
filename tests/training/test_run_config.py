import pytest

import anachrony_env as an
from training import load_config
from training.config import presets


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
@pytest.mark.parametrize("name", sorted({*presets(), "quick", "ppo-solo", "ppo-modules"}))
def test_every_preset_loads(name):
    assert load_config(name).name == name


def test_a_misspelt_preset_names_the_nearest():
    with pytest.raises(an.ConfigError, match="did you mean 'quick'"):
        load_config("quik")


def test_a_file_reads_the_same_however_it_was_saved(tmp_path):
    plain, odd = tmp_path / "plain.toml", tmp_path / "odd one é.toml"
    plain.write_text(
        'steps = 5\n[[games]]\nplayers = 2\npaths = ["harmony", "any"]\n[ppo]\ngae_lambda = 1'
    )
    odd.write_bytes(
        'Steps = 5\r\nLearner = "PPO"\r\n[Game]\r\nPlayers = 2\r\n'
        'Paths = ["Path of Harmony", "Any"]\r\n[PPO]\r\nGAE-lambda = 1.0'.encode("utf-16")
    )
    assert load_config(odd).to_dict() == load_config(plain).to_dict()
    assert load_config(odd).games == (an.GameConfig(2, ["harmony", None]),)


def test_files_are_named_relative_to_the_configuration(tmp_path):
    (tmp_path / "values.toml").write_text("format_version = 1")
    (tmp_path / "run.toml").write_text(
        'steps = 5\nstart_from = "old"\n[game]\ncomponents = "values.toml"'
    )
    assert load_config(tmp_path / "run.toml").run.start_from == str(tmp_path.resolve() / "old")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step = 1", "did you mean 'steps'"),
        ("Steps = 1", "steps: given twice"),
        ("seed = -1", "seed: .* not -1"),
        ("seed = true", "seed: .* not True"),
        ("format_version = 2", "format_version"),
        ('learner = "pop"', "did you mean 'ppo'"),
        ("ppo = 3", "ppo: expected a table"),
        ("[td]", r"\[td\] has no effect"),
        ("[ppo]\nlearnig_rate = 1", "did you mean 'learning_rate'"),
        ("[ppo]\nlearning_rate = nan", "ppo.learning_rate"),
        ("[ppo]\nhidden = [100]", "ppo.hidden.0: .* multiple of 64"),
        ("[ppo]\npool_share = 0.6\nscripted_share = 0.6", "add up to more than 1"),
        ("[ppo]\nnum_games = 200000\nrollout = 4000", "num_games times rollout"),
        ("[game]\nplayers = 5", "game: players"),
        ("[game]\n[[games]]", "not both"),
        pytest.param(f"games = [{'{},' * 257}]", "up to 256", id="257 tables"),
        ("games = [1]", r"games\[0\]: expected a table"),
        ("[[evaluation.games]]\nplayer = 1", "did you mean 'players'"),
        ('path = "progress"\n[game]\nplayers = 1\npaths = ["harmony"]', "none is progress"),
    ],
)
def test_a_bad_file_is_refused_by_name_key_and_cause(tmp_path, text, message):
    file = tmp_path / "bad.toml"
    file.write_text(f"steps = 5\n{text}")
    with pytest.raises(an.ConfigError, match=f"bad.toml: .*{message}"):
        load_config(file)


@pytest.mark.parametrize(
    "changes",
    [{"td": {"learning_rate": 0.25}}, {"td.learning_rate": 0.25}, {"TD.Learning-Rate": 0.25}],
)
def test_a_change_keeps_the_other_keys_of_its_table(changes):
    expected = load_config("champion").to_dict()
    expected["td"]["learning_rate"] = 0.25
    assert load_config("champion", **changes).to_dict() == expected


def test_a_dotted_key_reaches_into_lists_and_new_tables():
    changes = {"games.5.board_side": "B", "evaluation.games": [{"players": 3}]}
    config = load_config("champion", **changes)
    assert config.games[5:7] == (an.GameConfig(2, board_side="B"), an.GameConfig(2))
    assert (config.evaluation_games, config.evaluation.every) == ((an.GameConfig(3),), 16_000)
    assert load_config("quick", **{"ppo.hidden": [64]}).settings.hidden == [64]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ("td.learnig_rate", "did you mean 'learning_rate'"),
        ("games.99.players", "has no entry '99'"),
        ("steps.more", "is not a table"),
    ],
)
def test_a_dotted_key_that_leads_nowhere_is_refused(key, message):
    with pytest.raises(an.ConfigError, match=message):
        load_config("champion", **{key: 1})


def test_only_the_changed_keys_name_files_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "run.toml").write_text('steps = 5\n[ppo]\nnetwork = "a.py:Net"')
    settings = load_config("sub/run.toml", ppo={"reward": "b.py:pay"}).settings
    assert settings.network == f"{tmp_path.resolve() / 'sub' / 'a.py'}:Net"
    assert settings.reward == f"{tmp_path.resolve() / 'b.py'}:pay"


def test_many_games_with_stand_ins_give_one_warning_that_names_them_all():
    with pytest.warns(an.StandInWarning) as caught:
        config = load_config("champion-v2")
    (warning,) = caught
    assert all(name in str(warning.message) for game in config.games for name in game.stand_ins)


def test_weights_beside_a_configuration_keep_a_name_that_an_agent_got_later(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('steps = 5\nevaluation.further_opponents = ["champion", "champion-v2"]')
    assert load_config(file).evaluation.further_opponents == ["champion", "champion-v2"]
    for name in ("champion", "champion-v2"):
        (tmp_path / name).touch()
    own = str(tmp_path.resolve() / "champion-v2")
    assert load_config(file).evaluation.further_opponents == ["champion", own]
