"""The varied sets of boxes, and games that draw their box or a seat's Path."""

import pickle
import re
from collections import Counter

import gymnasium
import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.components import Components
from anachrony_env.records import GameRecord
from anachrony_env.soak import all_configs, soak
from tests.release.interface import run

GAME = an.GameConfig(players=2)
SPLITS = ("train", "test", "far")
DIGESTS = {"train": "88ede5008940b3ca", "test": "609242129e366332", "far": "db6ed17389d120ad"}


def values(boxes, key):
    return {str(box.printed.overrides[key]) for box in boxes[:200]}


def box_of(game):
    return game.config.printed.source


@pytest.mark.parametrize("split", SPLITS)
def test_a_set_is_frozen(split):
    boxes = an.varied(GAME, split)
    assert len({*boxes}) == 1000
    assert boxes.config.fingerprint == DIGESTS[split]


def test_no_two_sets_share_a_box():
    assert len({box for split in SPLITS for box in an.varied(GAME, split)}) == 3000


def test_far_lies_beyond_the_range_that_train_and_test_share():
    train, test, far = (values(an.varied(GAME, s), "superprojects.exocrawler.vp") for s in SPLITS)
    assert train == test == {"4", "5", "6", "7", "8"}
    assert far == {"2", "3", "9", "10"}


def test_your_own_ranges_change_only_what_they_name():
    ranges = {
        "Main": {"Purify Water": (-9, 1)},
        "buildings.208": (1, 1),
        "buildings.208.vp": (0, 0),
        "side_a.*_vp": (1, 1),
        "side_a.supply_cost": (-1, -1),
    }
    boxes = an.varied(GAME.replace(components={"buildings.208.vp": 7}), "train", ranges)
    assert values(boxes, "main.purify_water") == {"1", "2", "3", "4"}
    assert boxes[0].printed.overrides | {"main.purify_water": 0} == {
        "main.purify_water": 0,
        "buildings.208.vp": 7,
        "buildings.208.action.cost": "2 gold, 2 water",
        "buildings.208.action.script": ["gain 2 neutronium", "gain 2 vp"],
        "side_a.morale_vp": [-9, -6, -3, 0, 3, 6, 9],
        "side_a.time_travel_vp": [0, 3, 6, 9, 12, 15, 18, 21, 24],
        "side_a.top_morale_vp": 3,
        "side_a.supply_cost": [3, 3, 4, 4, 5, 6, 6],
    }


@pytest.mark.parametrize("ranges", [None, {"*": (-30, 30)}, {"side_a": (1, 2)}])
def test_a_box_is_what_its_overrides_say_and_passes_their_checks(ranges):
    for box in an.varied(GAME, "far", ranges)[:4]:
        assert bytes(Components(box.printed.overrides).box) == bytes(box.printed.box)
        assert an.GameConfig.from_dict(box.to_dict()) == box


def test_no_varied_value_passes_for_a_printed_one():
    values = an.varied(GAME, "test")[7].printed.values()
    (purify,) = (value for value in values if value.key == "main.purify_water")
    assert (purify.grade, purify.source) == ("overridden", "box 7 of test-v1")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"split": "tset"}, "unknown split 'tset'"),
        ({"version": 2}, "has version 1 of the varied sets, not 2"),
        ({"ranges": {"main.purify_watr": (0, 1)}}, "did you mean 'main.purify_water'"),
        ({"ranges": {"chronobot.set_vp": (0, 1)}}, "unknown value that can vary"),
        ({"ranges": {"main.purify_water": (2, 1)}}, "the least and the most to add"),
        ({"ranges": {"main.purify_water": (0, 1.5)}}, "the least and the most to add"),
        ({"ranges": {}}, "ranges: expected a table"),
        ({"config": an.varied(GAME)[:1] + an.varied(GAME, "far")[:1]}, "this needs one box"),
        ({"split": "val"}, "unknown split 'val'; the choices are train, test, far"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(an.AnachronyError, match=re.escape(message)):
        an.varied(**arguments)


@pytest.mark.parametrize("split", SPLITS)
def test_the_boxes_pass_the_soak(split):
    configs = [an.varied(config, split).config for config in all_configs()[::67]]
    assert soak(150, seed=5, configs=configs).failures == []


def test_a_file_can_name_a_set(tmp_path):
    file = tmp_path / "boxes.toml"
    file.write_text('varied = "far"\nmain.anomaly_vp = -4\n[ranges]\nmain.purify_water = [0, 2]\n')
    base = GAME.replace(components={"main.anomaly_vp": -4})
    boxes = an.varied(base, "far", {"main.purify_water": (0, 2)})
    assert GAME.replace(components=file) == boxes.config


def test_one_file_of_ranges_serves_every_split(tmp_path):
    file = tmp_path / "ranges.toml"
    file.write_text("ranges.main.purify_water = [0, 2]")
    with pytest.raises(an.ComponentError, match='name the split too, as in varied = "train"'):
        GAME.replace(components=file)
    file.write_text(f'varied = "train"\n{file.read_text()}')
    far = an.varied(GAME, "far", {"main.purify_water": (0, 2)})
    assert an.varied(GAME.replace(components=file), "far") == far
    assert an.varied(an.varied(GAME)[:9], "test") == an.varied(GAME, "test")[:9]


def test_the_values_of_one_box_can_be_listed(tmp_path):
    file = tmp_path / "box.toml"
    file.write_text('varied = "test"\nboxes = [7]\nranges.main.purify_water = [2, 2]')
    status, printed = run("components", "main", "--components", str(file))
    assert status == 0
    assert "main.purify_water = 5" in printed  # the rulebook's 3, and 2 more


def test_any_choice_of_boxes_is_stored_small_and_opens_whole():
    own = [GAME, GAME.replace(components={"buildings.101.vp": 5})]
    boxes = an.varied(GAME, "train") + an.varied(GAME, "far")[5:9] + own
    assert len(str(boxes.config.to_dict())) < 500
    assert list(an.Boxes(an.GameConfig.from_dict(boxes.config.to_dict()))) == list(boxes)
    assert pickle.loads(pickle.dumps(boxes)) == boxes
    assert len(pickle.dumps(boxes[7])) < 1000


def test_a_seed_draws_one_box_and_plays_as_in_that_box_alone():
    boxes = an.varied(GAME)[:10]
    assert {boxes.index_for(seed) for seed in range(100)} == {*range(10)}
    for seed in range(5):
        alone = an.Game(boxes[boxes.index_for(seed)], seed)
        assert an.Game(boxes, seed).to_json() == alone.to_json()
        assert an.Game(list(boxes), seed).config == alone.config
    assert (
        GameRecord.from_json(GameRecord.from_actions(boxes, 4, []).to_json()).config == alone.config
    )


def test_a_list_for_one_game_may_differ_only_in_its_values():
    with pytest.raises(an.ConfigError, match="only in its components, not in players"):
        an.env([GAME, an.GameConfig(players=3)])


def test_each_new_game_of_a_batch_draws_its_box():
    boxes, ended = an.varied(GAME)[:5], set()
    batch = an.BatchEnv(boxes, 10, observation="features+components", keep_finished=True)
    assert (batch.configs, batch.config) == (tuple(boxes), boxes.config)
    for _ in range(700):
        out = batch.step(batch.random_actions())
        for row in np.flatnonzero(out.dones):
            old, new = batch.last_games().game(row), batch.game(row)
            assert out.scores[row].tolist() == old.scores()
            alone = an.Game(boxes, new.seed)
            assert alone.config == new.config
            assert np.array_equal(
                out.observations[row], alone.observe(alone.seat, batch.observation)
            )
            ended.add((row, box_of(old)))
    assert len(ended) > 20


@pytest.mark.parametrize("rows", [2, 6])
def test_a_batch_of_several_sets_goes_on_alike_from_a_pickle_or_a_snapshot(rows):
    games = [an.varied(GAME), an.GameConfig(), an.varied(an.GameConfig(players=3), "far")]
    batch, restored = an.BatchEnv(games, rows), an.BatchEnv(games, rows)
    batch.restart()
    restored.restore(batch.snapshot())
    copies = [restored, pickle.loads(pickle.dumps(batch))]
    for each in (batch, *copies):
        each.restart()
    for copy in copies:
        assert np.array_equal(copy.keys(), batch.keys())
    assert batch.snapshot()["configs"].nbytes < 600_000
    with pytest.raises(an.AnachronyError, match="other configurations"):
        an.BatchEnv([an.varied(GAME)[:999], *games[1:]], rows).restore(batch.snapshot())


def test_each_reset_of_an_env_draws_its_box():
    boxes = an.varied(GAME)
    for env in (
        an.env(boxes),
        an.parallel_env(boxes),
        gymnasium.make("Anachrony/Seat-v0", config=boxes),
    ):
        drawn = []
        for seed in (1, None, None, 1):
            env.reset(seed=seed)
            drawn.append(box_of(env.unwrapped.game))
        assert len({*drawn}) == 3
        assert drawn[0] == drawn[3]
        env.reset(options={"config": boxes[7]})
        assert env.unwrapped.game.config == boxes[7]


def test_a_vector_env_draws_as_single_envs_do():
    options = {"config": an.varied(an.GameConfig(players=1)), "observation": "features+components"}
    envs = gymnasium.make_vec("Anachrony/Solo-v0", 3, **options)
    single = gymnasium.make("Anachrony/Solo-v0", **options)
    observations, _ = envs.reset(seed=[4, 5, 6])
    assert np.array_equal(observations, [single.reset(seed=seed)[0] for seed in (4, 5, 6)])


def test_a_seat_is_dealt_only_the_paths_that_it_is_limited_to():
    config = an.GameConfig(players=3, paths=[["Progress", "harmony"], None, "progress/salvation"])
    assert config.paths == ("harmony/progress", None, "progress/salvation")
    assert an.GameConfig.from_dict(config.to_dict()) == config
    batch = an.BatchEnv(an.varied(config)[:3], 300)
    dealt = Counter(map(tuple, batch.paths()[:, [0, 2]].tolist()))
    assert dealt.keys() == {(0, 2), (0, 3), (2, 3)}
    assert min(dealt.values()) > 75
    assert all(len({*row}) == 3 for row in batch.paths().tolist())


def test_a_leader_settles_a_limited_seats_path():
    config = an.GameConfig(players=2, paths=["harmony/progress"] * 2, leaders=["valerian", None])
    assert an.BatchEnv(config, 8).paths().tolist() == [[2, 0]] * 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"paths": ["harmony/progress"] * 3}, "no way to give each player a Path"),
        ({"paths": ["harmony/progress", "harmony", "progress"]}, "no way to give each player"),
        (
            {"paths": ["harmony/progress", None, None], "leaders": ["wolfe", None, None]},
            "means dom",
        ),
        ({"paths": ["harmony/progres", None, None]}, "did you mean 'progress'"),
        ({"paths": [[], None, None]}, "expected a name"),
    ],
)
def test_impossible_limits_are_refused(options, message):
    with pytest.raises(an.ConfigError, match=message):
        an.GameConfig(players=3, **options)
