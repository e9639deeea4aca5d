"""Every file that a configuration names is found beside it, whatever the working folder."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import agents
import anachrony_env as an
import training
from agents.loading import NETWORKS
from tests.training.conftest import TINY
from training.agent_names import AgentName, with_frozen_names

BOT = """
from pathlib import Path

class Bot:
    def act(self, game):
        Path(__file__).with_name("played").touch()
        return game.legal_actions()[0]
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The folder `exp`. The working folder above it has other files of the same names."""
    for folder in (tmp_path, tmp_path / "exp"):
        (folder / "old").mkdir(parents=True)
        (folder / "rival_bot.py").write_text(BOT)
        for name in ("rival.safetensors", "old/weights.safetensors"):
            shutil.copy(NETWORKS["champion-v1"], folder / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve() / "exp"


def names_in(text):
    Path("exp/run.toml").write_text(f"steps = 1\n{text}")
    config = training.load_config("exp/run.toml")
    return {config.evaluation.opponent, *config.pool.agents}


@pytest.mark.parametrize(
    "text",
    [
        "evaluation.opponent = '{0}'\npool.agents = ['{0}']",
        "evaluation.opponent = '{0}'\nppo.scripted = ['{0}']",
        "evaluation.opponent = '{0}'\nlearner = 'td'\ntd.opponent = '{0}'",
    ],
)
@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("rival.safetensors", "{}/rival.safetensors"),
        ("rival.safetensors@8", "{}/rival.safetensors@8"),
        ("old", "{}/old"),
        ("./old@8", "{}/old@8"),
        ("rival_bot.py:Bot", "{}/rival_bot.py:Bot"),
        ("rival_bot:Bot", "{}/rival_bot.py:Bot"),
        (
            "old@8,network=rival_bot:Bot,label=old",
            "{0}/old@8,network={0}/rival_bot.py:Bot,label=old",
        ),
        ("mcts,evaluator=old", "mcts,evaluator={}/old"),
        ("rival_bot:Bot,network=old", "{}/rival_bot.py:Bot,network=old"),
        ("Champion Search", "Champion Search"),
        ("heuristic@8", "heuristic@8"),
        ("tests.adapters.tables:Spy", "tests.adapters.tables:Spy"),
    ],
)
def test_an_agents_file_is_beside_the_configuration(project, text, name, meant):
    assert names_in(text.format(name)) == {meant.format(project)}


@pytest.mark.parametrize("name", ["rival.safetensors", "old", "old@4", "rival_bot.py:Bot"])
def test_a_missing_file_is_never_taken_from_the_working_folder(project, name):
    shutil.rmtree(project)
    project.mkdir()
    (found,) = names_in(f"evaluation.opponent = '{name}'")
    with pytest.raises(an.AnachronyError, match=f"{project}.*there is no"):
        agents.load(found)


def test_a_misspelt_agent_still_gets_the_nearest_name(project):
    (found,) = names_in("evaluation.opponent = 'gredy'")
    with pytest.raises(an.AnachronyError, match="did you mean 'greedy'"):
        agents.load(found)


@pytest.fixture
def run(project):
    (project / "values.toml").write_text("main.purify_water = 4")
    (project.parent / "values.toml").write_text("main.purify_water = 9")
    text = TINY.replace("[game]", "[game]\ncomponents = 'values.toml'").replace("1500", "1")
    text = text.replace('"random"', "'rival_bot.py:Bot'")
    (project / "run.toml").write_text(text + "opponent = 'rival_bot.py:Bot'")
    return training.train(training.load_config("exp/run.toml"), project / "run", quiet=True).folder


def resume(config, folder):
    return training.train(training.load_config(config), folder, resume=True, quiet=True)


def test_a_run_resumes_from_any_folder_and_after_its_project_has_moved(project, run, monkeypatch):
    assert (project / "played").exists()
    assert not (project.parent / "played").exists()
    assert training.load_config(run / "config.toml").games[0].printed.box.main.purify_water == 4
    monkeypatch.chdir(project / "old")
    for config in ("../run.toml", "../run/config.toml"):
        assert resume(config, "../run").paths[0].opponent == f"{project}/rival_bot.py:Bot"
    moved = shutil.move(project, project.with_name("moved"))
    assert resume("../run.toml", "../run").paths[0].opponent == f"{moved}/rival_bot.py:Bot"


def test_a_run_of_the_first_release_keeps_the_opponent_that_it_had(project, run):
    stored, versions = run / "config.toml", json.loads((run / "versions.json").read_text())
    stored.write_text(stored.read_text().replace(f"{project}/", ""))
    del versions["agents"]
    (run / "versions.json").write_text(json.dumps(versions))
    with pytest.raises(an.AnachronyError, match=r"another value of pool\.agents"):
        resume("exp/run.toml", run)
    assert resume(stored, run).paths[0].opponent == f"{project.parent}/rival_bot.py:Bot"


@pytest.mark.parametrize("text", ['{"my_tool": "1.2"}', "1.2 beta"])
def test_another_programs_versions_file_does_not_make_a_run_folder(project, text):
    (project / "versions.json").write_text(text)
    (project / "config.toml").write_text("steps = 1\nevaluation.opponent = 'old'")
    assert training.load_config("exp/config.toml").evaluation.opponent == f"{project}/old"


def test_a_presets_champion_stays_the_built_in_beside_a_run_folder_of_its_name(project):
    evaluation = {"games_per_path": 1, "final_games_per_path": 1}
    changes = {"steps": 1, "evaluation": evaluation, "td.seats_per_round": 1}
    folder = training.train(training.load_config("best-response-2p", **changes), quiet=True).folder
    shutil.copytree("old", "champion-v2")
    for config in (
        training.load_config("best-response-2p", **changes),
        training.load_config(folder / "config.toml"),
    ):
        assert config.run.start_from == "champion-v2"
        assert agents.load(config.pool.agents[0]).built_in == "champion-v2"
        assert training.train(config, folder, resume=True, quiet=True).steps == 1


@pytest.mark.parametrize(
    ("given", "meant"),
    [("champion", "champion-v3"), ("./champion", "{}/champion"), (Path("champion"), "{}/champion")],
)
def test_only_a_plain_name_without_weights_starts_from_a_built_in(project, given, meant):
    Path("champion").mkdir()
    config = training.load_config("champion-v1", start_from=given)
    assert config.run.start_from == meant.format(project.parent)


def test_every_agent_in_a_users_settings_is_frozen():
    class Settings(training.Table):
        rivals: dict[str, AgentName]
        others: list[AgentName] | None
        note: str = "champion"

    settings = Settings(rivals={"champion": "champion", "easy": "greedy"}, others=["champion@2"])
    assert with_frozen_names(settings, {"champion": "champion-v1"}) == Settings(
        rivals={"champion": "champion-v1", "easy": "greedy"}, others=["champion-v1@2"]
    )


def test_changes_may_come_from_numpy(tiny):
    changes = {"steps": np.float64(1e6), "seed": np.int64(3), "ppo": {"hidden": np.array([64, 64])}}
    config = training.load_config(tiny, **changes)
    assert (config.run.steps, config.run.seed, config.settings.hidden) == (10**6, 3, [64, 64])
