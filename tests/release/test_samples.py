"""The files that each release wrote still open whole, and go on as they did there."""

import contextlib
import json
import pickle
import shutil
import warnings

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.measuring import Dataset, Results
from anachrony_env.records import GameRecord
from tests.release import digests, opinions, pickles, samples, user_bots
from tests.release.browser import table
from tests.release.configs import make_config
from tests.release.samples import LATER, RELEASES, SECOND, name_of

PINNED = {release: digests.pinned("samples", release) for release in RELEASES}
SHARES = 4
NEEDS = {"spiel": "pyspiel", "sb3-solo": "stable_baselines3"}

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")


def for_each(files):
    cases = [
        pytest.param(release, file, id=f"{release}-{name_of(file)}")
        for release in RELEASES
        for file in files[release]
    ]
    return pytest.mark.parametrize(("release", "file"), cases)


@pytest.mark.parametrize("share", range(SHARES))
@pytest.mark.parametrize("release", RELEASES)
def test_a_position_plays_on_as_it_did(release, share):
    for number, sample in list(enumerate(samples.positions(release)))[share::SHARES]:
        game = an.Game.from_json(sample["position"], backend="numba")
        rewritten = an.Game.from_json(game.to_json(), backend="numba")
        assert digests.play_on(game) == sample["played"], f"line {number + 1}"
        assert digests.play_on(rewritten) == sample["played"], f"line {number + 1}, written again"


@for_each(samples.PICKLES)
def test_a_pickle_plays_on_as_it_did(release, file):
    name = name_of(file)
    pytest.importorskip(NEEDS.get(name, "numpy"))
    assert pickles.play(name, samples.unpacked(file)) == PINNED[release]["pickles"][name]


def test_a_pickled_batch_keeps_its_positions():
    batch = pickle.loads(samples.unpacked(LATER / "pickles" / "pool.pkl.xz"))
    batch.restart()
    assert [batch.game(row).era for row in range(batch.num_games)] == [6] * 4


def test_a_pickled_batch_keeps_its_finished_games():
    batch = pickle.loads(samples.unpacked(LATER / "pickles" / "batch-mixed.pkl.xz"))
    assert batch.last_games().game(1).is_over


def test_a_snapshot_plays_on_as_it_did():
    assert samples.restored_batch() == PINNED[SECOND]["snapshot"]


def test_a_component_file_gives_the_game_that_it_did():
    assert samples.components() == PINNED[SECOND]["components"]


@for_each(samples.RECORDS)
def test_a_record_replays_and_resumes_as_it_did(release, file):
    assert samples.record(file) == PINNED[release]["records"][name_of(file)]


@for_each(samples.SAVES)
def test_a_saved_game_resumes_in_the_browser(release, file, tmp_path):
    pytest.importorskip("flask")
    save, chooser = shutil.copy(file, tmp_path / "game.json"), digests.Chooser("browser")
    with table("--save", save) as browser:
        assert browser.legal_actions() == sorted(
            PINNED[release]["records"][name_of(file)]["offered"]
        )
        for _ in range(10):
            browser.play(chooser)
    then, now = (json.loads(each.read_text("utf-8")) for each in (file, save))
    assert now["players"] == then["players"]
    assert now["moves"][: len(then["moves"])] == then["moves"]
    assert len(GameRecord.load(save).moves) >= len(then["moves"]) + 10


@pytest.mark.parametrize("name", PINNED[SECOND]["sb3"])
def test_a_stable_baselines_model_gives_the_odds_that_it_did(name, tmp_path):
    pytest.importorskip("sb3_contrib")
    agent, pinned = samples.sb3_agent(name, tmp_path), PINNED[SECOND]["sb3"][name]
    opinions.assert_same_values(agent, make_config("revised"), pinned, tolerance=1e-4)


@pytest.mark.parametrize("kind", PINNED[SECOND]["results"])
def test_a_result_file_keeps_its_games_and_figures(kind, tmp_path):
    loaded = Results.load(LATER / f"results-{kind}.json")
    assert samples.results(loaded) == PINNED[SECOND]["results"][kind]
    assert all(name in str(loaded) for name in loaded.agents)
    loaded.save_csv(tmp_path / "games.csv")
    loaded.save_html(tmp_path / "report.html")
    loaded.save(tmp_path / "again.json")
    assert Results.load(tmp_path / "again.json") == loaded


@pytest.mark.parametrize("name", PINNED[SECOND]["datasets"])
def test_a_data_set_keeps_its_rows(name):
    assert samples.dataset(LATER / name) == PINNED[SECOND]["datasets"][name]


@pytest.mark.parametrize("folder", [samples.SAMPLES / "dataset-v1", LATER / "dataset"], ids=name_of)
def test_a_data_set_claims_nothing_that_its_release_did_not_record(folder):
    manifest = Dataset(folder).manifest
    assert manifest.checksums is None
    assert (manifest.caveats, manifest.fallbacks, manifest.own_shares) == ((), (), {})


def test_resuming_an_unfinished_data_set_loses_no_row(tmp_path):
    folder = shutil.copytree(LATER / "dataset-unfinished", tmp_path / "data")
    options = {"config": make_config("solo-normal-A"), "games": 5, "progress": False}
    # An export may refuse to add to what another release began.
    with contextlib.suppress(an.AnachronyError), warnings.catch_warnings(action="ignore"):
        agents.export(user_bots.Fragile(), out=folder, resume=True, **options)
    for number, then in enumerate(Dataset(LATER / "dataset-unfinished")):
        np.testing.assert_equal(Dataset(folder)[number], then)
