"""Every import, argument, flag and route that a release showed its users still works."""

import copy
import json
import re
import sys
from importlib import import_module
from pathlib import Path

import gymnasium
import numpy as np
import pettingzoo
import pytest

import agents
import anachrony_env as an
from tests.release import digests, interface, samples, user_bots
from tests.release.browser import table
from tests.release.interface import run


def examples(release):
    text = Path(__file__).with_name(f"manual-{release}.txt").read_text("utf-8")
    _, *pages = re.split(r"^#### ([\w-]+)\n", text, flags=re.MULTILINE)
    return dict(zip(pages[::2], pages[1::2], strict=True))


def each_key(tables):
    return [(release, key) for release, table in tables.items() for key in table]


PINNED = {release: digests.pinned("interface", release) for release in samples.RELEASES}
NAMES = {release: pinned["names"] for release, pinned in PINNED.items()}
FLAGS = {release: pinned["flags"] for release, pinned in PINNED.items()}
EXAMPLES = {release: examples(release) for release in samples.RELEASES}
NEEDS = {
    "anachrony_env.adapters.open_spiel": "pyspiel",
    "anachrony_env.adapters.sb3": "stable_baselines3",
    "anachrony_env.adapters.levels": "torch",
    "agents.datasets.rows": "torch",
    "agents.sb3": "sb3_contrib",
    "training": "tensorboard",
    "training.agent_names": "tensorboard",
    "experiments": "torch",
    "features": "sb3_contrib",
    "frameworks": "pyspiel",
    "gymnasium": "sb3_contrib",
}
REMOVED = {"Agent.choose"}
"""Each has its upgrade step in CHANGELOG.md."""
NEW_DEFAULTS = {
    ("TextAgent", "log_lines"): "None",
    ("TreeSearch", "gumbel_scale"): "0.0",
    ("TreeSearch", "value_scale"): "None",
}
"""So has each of these."""
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD", "VAR_POSITIONAL")
OPTIONS = {
    "players": 2,
    "paths": ["harmony", None],
    "leaders": ["zaida", None],
    "evacuations": [None, "masters_of_time"],
    "board_side": "B",
    "modules": ["doomsday"],
    "variants": ["tight_council"],
    "difficulty": "normal",
    "components": {"buildings.305.vp": 5},
}
GAME_FLAGS = """--players 2 --paths harmony,any --leaders zaida,any --side B --modules doomsday
    --evacuations any,masters_of_time --variants tight_council --components box.toml"""
RUN_FLAGS = "--threads 1 --json --save out.json --csv out.csv --records records --only 0"
BOTS = """
class Hoarder:
    def __init__(self, seed=0, place=0):
        self.place = place

    def act(self, game):
        return game.legal_actions()[self.place]
"""

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")


@pytest.fixture(autouse=True)
def _users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    Path("box.toml").write_text("buildings.305.vp = 5\n")
    Path("release_bot.py").write_text(BOTS)
    yield
    for module in ("release_bot", "mine"):
        sys.modules.pop(module, None)


def succeed(line, typed=""):
    status, printed = run(*line.split(), typed=typed)
    assert status == 0, line
    return printed


def assert_has(thing, names):
    assert [name for name in names.split() if not hasattr(thing, name)] == []


def assert_binds_alike(name, now, then):
    by_place = [each for each in then if each[1] in POSITIONAL]
    by_name = {each[0]: each for each in now}
    for place, (old, kind, default) in enumerate(by_place):
        assert now[place][1] == kind, f"{name}: {old} has changed its kind"
        assert kind == "VAR_POSITIONAL" or now[place][0] == old, f"{name}: {old} has moved"
        assert default in (None, now[place][2]), f"{name}: {old} has another default"
    for old, kind, default in then:
        if kind == "KEYWORD_ONLY":
            assert old in by_name, f"{name}: {old} is gone"
            default = NEW_DEFAULTS.get((name, old), default)
            assert default in (None, by_name[old][2]), f"{name}: {old} has another default"
    for new, kind, default in now:
        is_optional = default is not None or kind.startswith("VAR")
        assert is_optional or new in [each[0] for each in then], f"{name}: {new} is now required"


@pytest.mark.parametrize(("release", "module"), each_key(NAMES))
def test_a_module_keeps_its_names_and_signatures(release, module):
    pytest.importorskip(NEEDS.get(module, "numpy"))
    import_module(module)
    for name, then in NAMES[release][module].items():
        if name in REMOVED:
            continue
        found = interface.find(module, name)
        if then is not None:
            assert_binds_alike(name, interface.parameters(found), then)


@pytest.mark.parametrize(("release", "page"), each_key(EXAMPLES))
def test_the_released_examples_of_a_page_run(release, page, tmp_path, monkeypatch):
    pytest.importorskip(NEEDS.get(page, "numpy"))
    monkeypatch.syspath_prepend(tmp_path)  # as for a script in that folder
    code = compile(EXAMPLES[release][page], f"the examples of {page}", "exec")
    exec(code, {"__name__": "example"})


def test_errors_keep_their_bases():
    from agents.measuring import FailureWarning, Interrupted
    from anachrony_env.records import RecordError

    errors = an.ComponentError, an.ConfigError, an.IllegalActionError, an.PositionError, RecordError
    assert all(issubclass(error, an.AnachronyError) for error in errors)
    assert all(issubclass(each, Warning) for each in (an.StandInWarning, FailureWarning))
    assert issubclass(Interrupted, KeyboardInterrupt)
    with pytest.raises(an.ConfigError, match="players"):
        an.env(playres=2)


def test_a_game_and_its_configuration():
    config = an.GameConfig(**OPTIONS)
    assert_has(config, " ".join([*OPTIONS, "printed stand_ins"]))
    assert an.GameConfig.from_dict(config.to_dict()) == config
    game = an.Game(config=config, seed=0, backend="python", manual_chance=False)
    assert_has(game, "backend config era is_chance is_over seat seed")
    assert "<svg" in game._repr_svg_()
    with pytest.raises(an.IllegalActionError):
        game.step("pass")
    layout = an.layout(config)
    assert_has(layout.field(name="seats.0.stock"), "name start stop shape low high keys")
    assert layout.view(observation=game.observe(0), name="seats.0.stock").ndim == 1


@pytest.mark.parametrize("make", [an.env, an.raw_env, an.parallel_env])
def test_a_pettingzoo_env_takes_every_option(make):
    keywords = {"reward": "rank", "backend": "python", "illegal": "forfeit", "render_mode": "ansi"}
    for env in (make(**OPTIONS, **keywords), make(config=an.GameConfig(**OPTIONS), **keywords)):
        env.reset(seed=0)
        env.reset(seed=1, options={"position": env.unwrapped.game.to_json()})
        assert env.possible_agents == ["player_0", "player_1"]
        assert np.array_equal(copy.deepcopy(env).state(), env.state())
        assert isinstance(env.render(), str)
        env.close()


def test_the_pettingzoo_ids_and_infos():
    env = pettingzoo.make("aec", "anachrony_v0", players=2, illegal="forfeit")
    env.reset(seed=0)
    env.step(an.action_id("pass"))
    assert env.rewards == {"player_0": -1, "player_1": 1}
    _, infos = pettingzoo.make("parallel", "anachrony_v0", players=2).reset(seed=0)
    assert [info["to_move"] for info in infos.values()] == [True, False]


def test_a_batch_takes_every_option():
    position, only = an.Game(an.GameConfig(players=2), seed=0), np.array([True, False])
    keywords = {"seed": 1, "threads": 1, "reward": "margin", "auto_reset": False}
    with an.BatchEnv(num_games=2, position=position, **keywords) as batch:
        assert_has(batch, "action_count config num_games observation_size threads")
        out = batch.step(batch.random_actions(), out=batch.reset(seed=2), only=only)
        assert isinstance(out, an.Step)
        batch.restart(only=only)
        assert batch.observe(seat=1).observations.shape == (2, batch.observation_size)
        assert agents.load("greedy").act_batch(batch, only=only)[1] == 0


def gym_keywords():
    rival = agents.load("release_bot:Hoarder")
    return {"opponents": [rival], "seat": 1, "reward": "margin", "illegal": "forfeit"}


def test_a_gymnasium_env_takes_every_option():
    keywords = gym_keywords() | {"render_mode": "ansi", "backend": "python"}
    env = gymnasium.make("anachrony_env:Anachrony/Seat-v0", **OPTIONS, **keywords)
    position = an.Game(an.GameConfig(**OPTIONS), seed=0).to_json()
    _, info = env.reset(seed=0, options={"position": position})
    assert np.array_equal(env.get_wrapper_attr("action_masks")(), info["action_mask"])
    assert isinstance(env.render(), str)
    assert env.step(an.action_id("accept"))[2]


@pytest.mark.parametrize("mode", [{"threads": 1}, {"vectorization_mode": "sync"}])
def test_a_vector_env_takes_every_option(mode):
    keywords = OPTIONS | gym_keywords() | {"render_mode": "ansi"}
    envs = gymnasium.make_vec("Anachrony/Seat-v0", 2, **keywords, **mode)
    _, info = envs.reset(seed=0)
    envs.step(info["action_mask"].argmax(axis=1))
    if "threads" in mode:
        envs.set_opponents(agents.load("random"))
        assert envs.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.SAME_STEP
    envs.close()


def test_what_the_stable_baselines_examples_use():
    sb3_contrib = pytest.importorskip("sb3_contrib")
    from agents.sb3 import SB3Agent
    from anachrony_env.adapters.sb3 import AnachronyVecEnv

    env = AnachronyVecEnv(2, threads=1, **OPTIONS, **gym_keywords())
    env.seed(1)
    env.set_opponents([SB3Agent(sb3_contrib.MaskablePPO("MlpPolicy", env))])
    env.reset()
    env.step(env.action_masks().argmax(axis=1))


def test_open_spiel_takes_every_option():
    pyspiel = pytest.importorskip("pyspiel")
    import_module("anachrony_env.adapters.open_spiel")
    options = "players=2,modules=doomsday+guardians,paths=+harmony,backend=python"
    state = pyspiel.load_game(f"anachrony({options})").new_initial_state()
    assert state.game.config.paths == (None, "harmony")


def test_every_way_to_name_an_agent(tmp_path):
    from agents.policy import PolicyAgent

    names = ["random", "greedy", "heuristic", "mcts", "champion", "champion-search"]
    assert set(names) <= set(agents.NAMES)
    value, policy = (samples.unpack_run(learner, tmp_path) for learner in ("td", "ppo"))
    specs = [*names, "mcts@2", "greedy@2", f"{value}@2", value, value / "best.safetensors"]
    players = [agents.load(spec, seed=1) for spec in specs]
    players.append(agents.load("mcts", simulations=2, evaluator="greedy"))
    players.append(agents.load("release_bot:Hoarder", place=-1))
    game = an.Game(an.GameConfig(players=2), seed=0)
    for agent in players:
        agent.check(game.config)
        assert agent.with_seed(2).act(game) in game.legal_actions()
        assert set(agent.action_values(game)) <= set(game.legal_actions())
        assert (chances := agent.win_chances(game)) is None or len(chances) == 2
    game = an.Game(an.GameConfig(players=3, board_side="B"), seed=0)
    sampler = PolicyAgent(policy / "weights.safetensors", temperature=1)
    moves = {sampler.with_seed(seed).act(game) for seed in range(20)}
    assert len(moves) > 1
    assert moves <= set(game.legal_actions())


def test_every_way_to_name_an_agent_that_the_second_release_added(tmp_path):
    pytest.importorskip("torch")
    frozen = ["champion-v1", "champion-search-v1", "champion-v2", "champion-search-v2"]
    names = [*frozen, "champion-policy", "champion-policy-v1"]
    assert set(names) <= set(agents.NAMES)
    own = samples.unpack_run("ppo-own", tmp_path, samples.SECOND)
    specs = [
        *names,
        "champion-policy@2,considered=2,gumbel_scale=1,value_scale=0.02,reward=win",
        "champion-search,simulations=2,evaluator=champion-v1",
        f"{own}@2,network={samples.NETWORK},label=Search",
        "release_bot.py:Hoarder,place=-1",
        "tests.release.user_bots:Leads",
        "tests.release.user_bots:Leads@2",
    ]
    game = an.Game(an.GameConfig(players=2), seed=0)
    for spec in specs:
        assert agents.load(spec).act(game) in game.legal_actions(), spec


def test_what_searches_collectors_and_text_agents_give():
    pytest.importorskip("tensorboard")
    import training

    config, evaluator = an.GameConfig(players=2), user_bots.Leads()
    batch = an.BatchEnv(config, num_games=2)
    result = agents.TreeSearch(evaluator, simulations=2).search(batch)
    assert_has(result, "action_values actions policy values visits")
    assert_has(batch.expand(), "actions batch parents")
    collector = training.Collector(evaluator, config, 2, opponent="random")
    rollout = collector.collect(moves=4)
    assert_has(rollout, "actions advantages log_probabilities masks observations returns")
    assert_has(rollout, "seats slots values")
    assert_has(collector, "scores steps wins")
    assert_has(agents.TextAgent(user_bots.ask).counts, "failures moves replies unanswered")


def test_measurements_take_every_option():
    keywords = {"threads": 1, "ray": None, "only": 0, "progress": False}
    results = agents.solo("random", per_cell=1, records="records", **keywords)
    agents.arena("random", "greedy", games=2, records="matches", **keywords)
    (game,) = results.games
    me = game.seats[0]
    assert_has(game, "difficulty eras moves number revealed seats seed setup")
    assert_has(me, "agent built categories counts evacuation leader path score seat win")
    where = {"path": me.path, "leader": me.leader, "evacuation": me.evacuation, "seat": 0}
    score = results.mean_score("random", difficulty=game.difficulty, **where)
    assert (score.value, score.size) == (me.score, 1)
    assert list(results.milliseconds_per_move()) == ["random"]
    assert all(isinstance(table.to_data(), list) for table in results.tables.values())
    results.save_csv("games.csv")
    assert "seat0_score" in Path("games.csv").read_text("utf-8")


def test_a_failed_game_can_be_repeated():
    from agents.measuring import FailureWarning

    with pytest.warns(FailureWarning):
        results = agents.solo(agents.load("release_bot:Hoarder", place=999), games=1)
    assert_has(results.failures[0], "actions config error move seed")


def test_an_export_holds_every_array():
    dataset = agents.export("random", out="data", games=1, seed=1, reward="rank", threads=1)
    kinds = {"observations": "i1", "masks": "i1", "actions": "i2", "returns": "f4", "dones": "?"}
    kinds |= {"seats": "i1", "agents": "i2", "games": "i8", "seeds": "i8"}
    with np.load("data/chunk-00000.npz") as chunk:
        assert {name: chunk[name].dtype for name in kinds} == kinds
    assert list(dataset.manifest.agents) == ["random"]


def test_a_record_replays_and_resumes():
    from anachrony_env.records import GameRecord
    from anachrony_env.render.log import entries

    record = GameRecord.load(samples.SAMPLES / "browser-game-v1.json")
    assert_has(record, "config moves players seed")
    before, move = next(iter(record.replay()))
    assert move in before.legal_actions()
    assert not record.resume().is_over
    assert_has(entries(record, viewer=0)[0], "changes heading is_chance seat text who")


def test_pictures_as_pixels():
    pytest.importorskip("resvg_py")
    from anachrony_env.render import table_pixels, table_png

    env = an.env(players=1, render_mode="rgb_array")
    env.reset(seed=0)
    game = env.unwrapped.game
    assert table_png(game, seat=0, players=["me"]).startswith(b"\x89PNG")
    assert table_pixels(game).shape[1:] == env.render().shape[1:] == (1440, 3)


@pytest.mark.parametrize(("release", "command"), each_key(FLAGS))
def test_a_command_keeps_its_flags(release, command):
    for flag, takes_a_value in FLAGS[release][command].items():
        assert run(command, flag, *["1"] * takes_a_value, "--help")[0] == 0, flag
        assert interface.takes_a_value(command, flag) == takes_a_value, flag


@pytest.mark.parametrize(
    "line",
    [
        "--version",
        "compile",
        "components",
        "components buildings --grade transcribed --components box.toml",
        "components --template my-box.toml",
        "solo random release_bot:Hoarder --games 2 --side B --variants fixed_paradox",
        "solo random --per-path 1 --path harmony --difficulty normal,expert --components box.toml",
        f"solo random --per-cell 1 {RUN_FLAGS}",
        "arena random greedy release_bot:Hoarder --players 2 --games 2",
        f"arena random greedy --games 2 --seed 0 {GAME_FLAGS} {RUN_FLAGS}",
        "study random --players 1 --difficulty expert --games 2 --deal-leaders --html report.html",
        "study random --games 1 --versus side=B --versus modules=doomsday",
        "study random --games 1 --versus box.toml",
        f"study random --games 2 --versus buildings.101.vp=5 {GAME_FLAGS} {RUN_FLAGS}",
        f"export random --out data --games 1 --seed 1 --reward rank --chunk-rows 9 {GAME_FLAGS}",
        "soak --games 2 --seed 3 --threads 1 --check-every 8 --components box.toml",
        "solo greedy --ladder --rungs 4,8 --games 1 --handicap 5 --format markdown",
        "solo random --opponent chronossus --challenges b_sides --action-tiles random --games 1",
        "arena release_bot.py:Hoarder,place=-1,label=Last random --games 2 --format latex",
        "arena random greedy --games 2 --batch-size 1 --time-limit 60",
        "study random --games 1 --opponent chronossus --versus challenges=b_sides",
        "export greedy --out data --games 1 --observation features --action-values --score-sheets",
        "export random --out data --games 1 --deal-leaders --resume",
        "soak --games 2 --opponent revised_chronobot,chronossus --challenges all --handicap 5",
    ],
)
def test_a_command_line_runs(line):
    assert succeed(line)


def test_the_terminal_and_replay_commands_run():
    typed = "\n".join(["1", "?1", "hint", "undo", "table", "log", "help", "1", "quit", ""])
    flags = "--terminal --new --save game.json --seat 1 --name Ada --seed 1 --hint greedy"
    succeed(f"play random {flags} {GAME_FLAGS}", typed)
    assert json.loads(Path("game.json").read_text("utf-8"))["players"] == ["random", "human: Ada"]
    assert succeed("replay game.json")
    succeed("replay game.json --html game.html")
    assert Path("game.html").is_file()


def test_the_train_command_runs(tmp_path):
    pytest.importorskip("tensorboard")
    import training

    presets = """quick ppo-solo ppo-modules champion td-modules best-response best-response-2p
        champion-policy champion-v2 champion-v2-finish ppo-features self-play"""
    for preset in presets.split():
        assert isinstance(training.load_config(preset), training.RunConfig)
    start = samples.unpack_run("td", tmp_path).name
    line = f"train {start}/config.toml --out mine --start-from {start} --path harmony"
    line += " --steps 1 --seed 2 --threads 1"
    succeed(line)
    succeed(f"{line} --resume")
    files = """best.safetensors config.toml curve.png metrics.jsonl results.json state.safetensors
        tensorboard versions.json weights.safetensors"""
    assert set(files.split()) <= {file.name for file in Path("mine").iterdir()}


def test_the_table_keeps_its_routes(tmp_path):
    pytest.importorskip("flask")
    chooser = digests.Chooser("routes")
    with table("--save", tmp_path / "game.json", "--hint", "greedy") as browser:
        browser.open("new")
        browser.post("new", players=1, seed=0, difficulty="beginner")
        first = browser.legal_actions()
        browser.post("hint")
        browser.play(chooser)
        browser.post("undo")
        browser.post("retry")
        assert first
        assert browser.legal_actions() == first
        while legal := browser.legal_actions():
            browser.post("move", move=an.action_name(legal[0]))
        assert json.loads(browser.open("record"))["format"] == "anachrony-record"
