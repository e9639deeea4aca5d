from pathlib import Path

import pytest
import tomli_w

import anachrony_env as an
from agents.specs import AgentSpec
from anachrony_app.commands.options import GameOptions
from tests.release.samples import unpack_run
from training import load_config, train
from training.changes import parse_change
from training.config import changed_config, presets


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
@pytest.mark.parametrize("name", presets())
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
        ("format_version = 4", "format_version: this release reads up to 3"),
        ('learner = "pop"', "did you mean 'ppo'"),
        ("ppo = 3", "ppo: expected a table"),
        ("[td]", r"\[td\] has no effect"),
        ("[ppo]\nlearnig_rate = 1", "did you mean 'learning_rate'"),
        ("[ppo]\nlearning_rate = nan", "ppo.learning_rate"),
        ("[ppo]\nhidden = [100]", "ppo.hidden.0: .* multiple of 64"),
        ("[ppo]\npool_share = 0.6\nscripted_share = 0.6", "add up to more than 1"),
        ("pool = { agents = ['a'], agents_share = 0.6, past_share = 0.6 }", "more than 1"),
        ("pool.agents_share = 0.5", "name some agents"),
        ("pool = { agents = ['a', 'b'], weights = [1] }", "one for each of the 2 agents"),
        ("ppo.pool_share = 0.1\npool.past_share = 0.2", r"ppo.pool_share: say this in \[pool\]"),
        ("[ppo]\nnum_games = 200000\nrollout = 4000", "num_games times rollout"),
        ("[game]\nplayers = 5", "game: players"),
        ("[game]\n[[games]]", "not both"),
        pytest.param(f"games = [{'{},' * 257}]", "up to 256", id="257 tables"),
        ("games = ['every-gam']", "did you mean 'every-game'"),
        ("derived = 3", "derived: expected a table"),
        ("[ppo]\nnetwork = 'nets.py,width=64'", "expected module:name"),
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
    expected = load_config("champion-v1").settings.model_copy(update={"learning_rate": 0.25})
    assert load_config("champion-v1", **changes).settings == expected


def test_a_dotted_key_reaches_into_lists_and_new_tables():
    changes = {"games.5.board_side": "B", "evaluation.games": [{"players": 3}]}
    config = load_config("champion-v1", **changes)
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
        load_config("champion-v1", **{key: 1})


def test_only_the_changed_keys_name_files_in_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "run.toml").write_text('steps = 5\n[ppo]\nnetwork = "a.py:Net"')
    settings = load_config("sub/run.toml", ppo={"reward": "b.py:pay"}).settings
    assert settings.network == f"{tmp_path.resolve() / 'sub' / 'a.py'}:Net"
    assert settings.reward == f"{tmp_path.resolve() / 'b.py'}:pay"


@pytest.mark.parametrize("key", ["network", "reward"])
def test_the_arguments_after_a_name_of_code_are_kept(tmp_path, monkeypatch, key):
    monkeypatch.chdir(tmp_path)
    file, name = write_run(f"ppo.{key} = 'nets.py:Net,width=64'"), "nets.py:Net,width=8,note=a:b"
    folder = tmp_path.resolve()
    assert getattr(load_config(file).settings, key) == f"{folder}/sub/nets.py:Net,width=64"
    assert getattr(typed(file, f"ppo.{key}={name}").settings, key) == f"{folder}/{name}"


def test_many_games_with_stand_ins_give_one_warning_that_names_them_all():
    with pytest.warns(an.StandInWarning) as caught:
        config = load_config("champion-v2")
    (warning,) = caught
    assert all(name in str(warning.message) for game in config.games for name in game.stand_ins)


def test_a_built_in_name_wins_over_weights_beside_a_configuration(tmp_path):
    file = tmp_path / "mine.toml"
    file.write_text('steps = 5\nevaluation.further_opponents = ["champion-v2", "./champion-v2"]')
    (tmp_path / "champion-v2").touch()
    own = str(tmp_path.resolve() / "champion-v2")
    assert load_config(file).evaluation.further_opponents == ["champion-v2", own]


def typed(source, *assignments):
    return changed_config(source, dict(map(parse_change, assignments)))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("True", True),
        ("false", False),
        ("None", None),
        (".001", 0.001),
        ("-5.e-1", -0.5),
        ("1_000", 1000),
        ("[doomsday,pioneers]", ["doomsday", "pioneers"]),
        ("[True, .5, 'a,b', Path of Harmony, '7']", [True, 0.5, "a,b", "Path of Harmony", "7"]),
        ("[]", []),
        ("{players=2,board_side=B}", {"players": 2, "board_side": "B"}),
        ("[{modules=[doomsday]}, {a.b = 1}]", [{"modules": ["doomsday"]}, {"a": {"b": 1}}]),
        ("'True'", "True"),
        ("C:\\runs\\new", "C:\\runs\\new"),
        ("5#2", "5#2"),
        ("2026-01-02", "2026-01-02"),
        ("[old] bot", "[old] bot"),
    ],
)
def test_a_typed_value_is_read_alike_everywhere(text, value):
    assert repr(parse_change(f"key={text}")[1]) == repr(value)
    assert AgentSpec.parse(f"bot:Bot,key={text},next=1").options == {"key": value, "next": 1}


@pytest.mark.parametrize("text", ["harmony,any", "[harmony,any]", "['harmony', None]"])
def test_a_list_of_names_is_typed_alike_everywhere(text):
    assert GameOptions(paths=[text]).config(players=2).paths == ("harmony", None)
    assert an.GameConfig(players=2, paths=["harmony", "any"]).paths == ("harmony", None)
    (game,) = typed("quick", "game.players=2", f"game.paths={text}").games
    assert game.paths == ("harmony", None)


def test_none_restores_a_default():
    config = typed("best-response-2p", "start_from=None", "evaluation.opponent=None")
    assert (config.run.start_from, config.evaluation.opponent) == (None, "heuristic")
    assert load_config("best-response-2p", start_from=None).run.start_from == "champion-v2"


@pytest.mark.parametrize(
    ("preset", "key", "meant"),
    [
        ("quick", "learning_rate", "'ppo.learning_rate'"),
        ("champion", "learning-rat", "'td.learning_rate'"),
        ("champion", "players", "'games.0.players'"),
        ("quick", "opponent", "'evaluation.opponent' or 'game.opponent'"),
    ],
)
def test_a_key_without_its_table_is_answered_with_the_whole_key(preset, key, meant):
    with pytest.raises(an.ConfigError, match=f"did you mean {meant}\\?"):
        typed(preset, f"{key}=1")


@pytest.mark.parametrize(
    "change",
    [
        "games.0.components=values.toml",
        "games=[{components=values.toml}]",
        "evaluation.game.components=values.toml",
    ],
)
def test_components_that_are_set_are_in_the_working_folder(tmp_path, monkeypatch, change):
    monkeypatch.chdir(tmp_path)
    Path("values.toml").write_text("main.purify_water = 4")
    (game,) = typed(write_run(), change).evaluation_games
    assert game.components.overrides == {"main.purify_water": 4}


def write_run(text="[[games]]"):
    Path("sub").mkdir()
    Path("sub/run.toml").write_text(f"steps = 5\n{text}")
    return "sub/run.toml"


def test_a_change_to_one_entry_leaves_the_others_beside_the_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    file = write_run("ppo.positions = ['a', 'b']\npool.agents = ['./a', './b']")
    config = typed(file, "ppo.positions.1=c", "pool.agents.1=./c")
    expected = [str(tmp_path.resolve() / name) for name in ("sub/a", "c")]
    assert config.settings.positions == config.pool.agents == expected


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
@pytest.mark.parametrize(
    ("text", "change"),
    [
        ("[[games]]", "games.0.board_side=B"),
        ("[[games]]\n[[evaluation.games]]", "games.0.board_side=B"),
        ("[[games]]", "steps=500"),
        ("[[games]]", "steps=60_000_000"),
        ("[[games]]", "start_from=champion-policy"),
        ("[[games]]", "ppo.network=nets.py:Net"),
        ("start_from = 'champion-policy'", "start_from=None"),
        ("learner = 'td'\nstart_from = 'champion-v2'", "start_from=champion-v1"),
        ("learner = 'td'\ntd.width = 128", "steps=800_000"),
        ("learner = 'distillation'", "distillation.teacher=champion"),
        ("learner = 'distillation'", "start_from=champion-policy"),
        *(
            (
                f"[[games]]\nplayers = 1\nopponent = 'chronossus'\nchallenges = '{group}'",
                "games.0.modules=guardians",
            )
            for group in ("all", "b_sides")
        ),
    ],
)
def test_a_change_does_to_a_stored_configuration_what_it_does_to_its_source(
    tmp_path, monkeypatch, text, change
):
    monkeypatch.chdir(tmp_path)
    source = write_run(text)
    Path("run.toml").write_text(tomli_w.dumps(load_config(source).to_dict()))
    assert typed("run.toml", change) == typed(source, change)
    has_own_games = "evaluation" in text
    assert (typed(source, change).evaluation_games != typed(source, change).games) == has_own_games


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
def test_the_evaluation_of_a_released_run_follows_its_games(tmp_path):
    config = typed(unpack_run("ppo", tmp_path) / "config.toml", "games.1.board_side=B")
    assert [game.board_side for game in config.evaluation_games] == ["B", "B"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("learner = 'td'\ntd.opponent = 'nosuchagent'", "pool.agents_share is above 0"),
        ("learner = 'distillation'\ndistillation.opponent = 'greedy'", "pool.agents_share"),
        ("ppo.scripted = ['champion']", "pool.agents_share is above 0"),
        ("ppo = { scripted = ['greedy'], scripted_share = 1.0 }\ngame.players = 1", "solo games"),
        ("pool.past_size = 2", "pool.past_share is above 0"),
        ("pool.priority = 2", "without pool.agents or pool.past_share"),
        ("pool.past_share = 0.5\ngame.players = 1", "solo games"),
        ("ppo.position_share = 0.5", "without ppo.positions"),
        ("ppo = { reward = 'win', margin_scale = 5.0 }", 'ppo.reward is "outcome"'),
        (
            "learner = 'distillation'\ndistillation = { teacher = 'mcts', learning_rate = 0.1 }",
            "distillation.student_learning_rate",
        ),
        (
            "learner = 'expert_iteration'\nexpert_iteration = { trains = 'policy', breadth = 2 }",
            "on a policy",
        ),
    ],
)
def test_a_new_run_refuses_a_key_that_can_have_no_effect(tmp_path, text, cause):
    (tmp_path / "run.toml").write_text(f"steps = 5\n{text}")
    with pytest.raises(an.ConfigError, match=f"has no effect .*{cause}"):
        train(load_config(tmp_path / "run.toml"), tmp_path / "run", quiet=True)
    assert not (tmp_path / "run").exists()


def test_a_run_that_began_with_an_idle_key_resumes(tmp_path):
    evaluation = {"games_per_path": 1, "final_games_per_path": 1, "opponent": "random"}
    td = {"opponent_share": 0.0, "seats_per_round": 1, "memory": 500}
    config = load_config("best-response-2p", steps=1, td=td, evaluation=evaluation)
    first = train(config, tmp_path, quiet=True)  # the opponent is the preset's, not the user's
    assert train(load_config(tmp_path / "config.toml"), tmp_path, True, quiet=True) == first


@pytest.mark.parametrize("name", ["champion-policy", "quick", "self-play"])
@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
def test_a_written_out_default_is_no_idle_key(tmp_path, name):
    (tmp_path / "config.toml").write_text(tomli_w.dumps(load_config(name, steps=9).to_dict()))
    assert not load_config(tmp_path / "config.toml").idle


@pytest.mark.parametrize("text", ["", "[game]\nplayers = 4", "[[Games]]\nplayers = 4"])
@pytest.mark.parametrize(
    "change",
    ["game.board_side=B", "games.0.board_side=B", "game={board_side=B}", "games=[{board_side=B}]"],
)
def test_one_game_is_changed_in_either_form(tmp_path, text, change):
    (tmp_path / "run.toml").write_text(f"steps = 5\n{text}")
    assert typed(tmp_path / "run.toml", change).games == (an.GameConfig(4, board_side="B"),)


def test_a_change_to_a_game_keeps_its_other_keys():
    expected = (an.GameConfig(2, board_side="B"),)
    assert typed("best-response-2p", "games.0.board_side=B").games == expected
    changes = "evaluation.game.players=2", "evaluation.games.0.board_side=B"
    assert typed("quick", *changes).evaluation_games == expected


@pytest.mark.parametrize(
    ("preset", "change", "message"),
    [
        ("champion-v1", "game.players=2", "say which, as in games.0"),
        ("quick", "games.1.players=2", "a list of 1 has no entry '1'"),
        ("champion-v1", "td.lr=0.1", "did you mean 'learning_rate'"),
        ("quick", "lr=0.1", "did you mean 'ppo.learning_rate'"),
        ("self-play", "distillation.rollout=8", "'rollout'; the keys are observation, .* hidden"),
        ("quick", "ppo.scripted=[champion-policy,temperature=1,greedy]", "quote a name"),
    ],
)
def test_a_wrong_change_is_answered_with_its_fix(preset, change, message):
    with pytest.raises(an.ConfigError, match=message):
        typed(preset, change)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        ("champion", 'set learner = "td"'),
        ("champion-search", "the agent champion-search has no weights of its own"),
        ("heuristic", "the agent heuristic has no weights of its own"),
        ("bot.py:Bot", "the agent bot.py:Bot has no weights of its own"),
        ("champion@8", "the agent champion@8 has no weights of its own"),
        ("champion-policy,temperature=1", "options do not apply to weights, .* temperature$"),
        ("runs/own,network=nets.py:Net", "name the class in ppo.network"),
    ],
)
def test_a_start_that_is_not_this_learners_weights_names_the_fix(tmp_path, start, message):
    with pytest.raises(an.AnachronyError, match=message):
        train(load_config("quick", start_from=start), tmp_path)


def test_the_advice_for_changing_a_presets_learner_works():
    with pytest.raises(an.ConfigError, match="as with --set td=None"):
        typed("best-response", "learner=ppo")
    assert typed("best-response", "learner=ppo", "td=None").run.learner == "ppo"
