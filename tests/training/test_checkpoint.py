import json
import pickle
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

import agents
import anachrony_env as an
from agents.checkpoint import Checkpoint, CheckpointError, UnfamiliarGameWarning
from agents.policy import PolicyAgent

SAMPLE = Path(__file__).parents[1] / "samples" / "checkpoint-v1.safetensors"
TWO = an.GameConfig(2)
pytestmark = pytest.mark.filterwarnings("ignore::agents.checkpoint.UnfamiliarGameWarning")


@pytest.fixture
def sample():
    return Checkpoint.load(SAMPLE)


def test_the_version_1_sample_opens_and_plays(sample):
    assert (sample.kind, [game.players for game in sample.games]) == ("policy", [2])
    agent, game = agents.load(SAMPLE), an.Game(TWO, 0)
    while not game.is_over:
        values, action = agent.action_values(game), agent.act(game)
        assert list(values) == game.legal_actions()
        assert sum(values.values()) == pytest.approx(1)
        assert values[action] == max(values.values())
        game.step(action)
    assert agent.action_values(game) == {}


def test_saving_keeps_everything_and_a_run_folder_means_its_weights(tmp_path):
    weights = {"turned": np.arange(6, dtype=np.float32).reshape(2, 3).T}
    Checkpoint.of("value", weights, [TWO, TWO], "summary", note=[1]).save(
        tmp_path / "weights.safetensors"
    )
    loaded = Checkpoint.load(tmp_path, "value")
    np.testing.assert_equal(loaded.weights, weights)
    assert loaded.extras == {"note": [1]}
    assert [game.components for game in loaded.games] == [TWO.printed.fingerprint]
    with pytest.raises(CheckpointError, match="holds a value network, not a policy"):
        PolicyAgent(tmp_path)


def test_a_cut_or_changed_file_is_refused_or_means_the_same(sample, tmp_path):
    data, file, rng = SAMPLE.read_bytes(), tmp_path / "x.safetensors", np.random.default_rng(0)
    for length in (0, 7, 100, len(data) - 1):
        file.write_bytes(data[:length])
        with pytest.raises(CheckpointError, match="truncated"):
            Checkpoint.load(file)
    file.write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    with pytest.raises(CheckpointError, match="checksum"):
        Checkpoint.load(file)
    for place in rng.integers(8 + int.from_bytes(data[:8], "little"), size=300):
        file.write_bytes(data[:place] + bytes([rng.integers(32, 127)]) + data[place + 1 :])
        try:
            agent = PolicyAgent(file)
        except an.AnachronyError:
            continue
        np.testing.assert_equal(agent.checkpoint.weights, sample.weights)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": "other"}, "not of the format anachrony-checkpoint"),
        ({"format_version": 4, "checksum": "new"}, "x: .*reads up to 3, .* upgrade anachrony"),
        ({"format_version": 3, "architecture": "../os"}, "knows no architecture"),
        ({"encoding_version": 0}, "encoding_version is 0"),
        ({"kind": "oracle"}, "kind: expected 'policy' or 'value'"),
        ({"games": []}, "header is damaged: games"),
    ],
)
def test_a_header_that_does_not_match_is_refused(sample, tmp_path, change, message):
    with safe_open(SAMPLE, "np") as file:
        header = json.loads(file.metadata()["anachrony"]) | change
    save_file(sample.weights, tmp_path / "x", {"anachrony": json.dumps(header)})
    with pytest.raises(CheckpointError, match=message):
        PolicyAgent(tmp_path / "x")


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("policy.bias", lambda array: array[1:], "have the shape"),
        ("hidden.0.weight", lambda array: array[:, 1:], "have the shape"),
        ("hidden.0.weight", np.ravel, "have the shape"),
        ("policy.weight", lambda array: array.astype(np.int8), "not float16 or float32"),
        ("policy.bias", lambda array: array * np.nan, "not all finite"),
    ],
)
def test_odd_weights_are_refused(sample, name, change, message):
    with pytest.raises(CheckpointError, match=f"{name}.*{message}"):
        PolicyAgent(replace(sample, weights=sample.weights | {name: change(sample.weights[name])}))


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
@pytest.mark.parametrize("options", [{"players": 1}, {"modules": ["guardians"]}])
def test_a_policy_refuses_a_game_that_it_does_not_fit(sample, options):
    agent, config = PolicyAgent(sample), TWO.replace(**options)
    with pytest.raises(CheckpointError, match=r"does not fit .* trained on: 2 players"):
        agent.act(an.Game(config, 0))
    with pytest.raises(CheckpointError, match="does not fit"):
        agent.act_batch(an.BatchEnv(config, 1))


def test_a_policy_warns_of_boards_that_it_has_not_met(sample):
    agent = PolicyAgent(Checkpoint.of("mlp", sample.weights, [TWO]))
    with pytest.warns(UnfamiliarGameWarning, match="other Player boards"):
        agent.check(TWO.replace(board_side="B"))


def test_a_policy_warns_of_a_variant_that_it_cannot_see(sample):
    agent = PolicyAgent(Checkpoint.of("mlp", sample.weights, [TWO]))
    with pytest.warns(UnfamiliarGameWarning, match="other variants"):
        agent.check(TWO.replace(variants=["fixed_paradox"]))


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
def test_a_network_on_the_features_warns_only_of_an_option_that_it_never_met():
    games = TWO, an.GameConfig(3, board_side="B", modules=["guardians"], variants=["fixed_paradox"])
    checkpoint = Checkpoint.of("value", {}, games, "features")
    with warnings.catch_warnings():
        warnings.simplefilter("error", UnfamiliarGameWarning)
        checkpoint.check(TWO.replace(board_side="B", modules=["guardians"]))
    for changes, said in (
        ({"modules": ["pioneers"]}, "other modules"),
        ({"players": 4}, "other numbers of players"),
        ({"components": {"buildings": {"101": {"vp": 5}}}}, "other component values"),
    ):
        with pytest.warns(UnfamiliarGameWarning, match=said):
            checkpoint.check(TWO.replace(**changes))


def test_a_batch_is_played_like_its_single_games(sample):
    agent, batch = pickle.loads(pickle.dumps(PolicyAgent(sample))), an.BatchEnv(TWO, 6)
    only = np.arange(6) % 3 > 0
    for _ in range(40):
        expected = [agent.act(batch.game(slot)) * only[slot] for slot in range(6)]
        assert agent.act_batch(batch, only).tolist() == expected
        batch.step(batch.random_actions())
    assert not agent.act_batch(batch, np.zeros(6, bool)).any()


def test_sampling_follows_the_action_values(sample):
    game, agent = an.Game(TWO, 0), PolicyAgent(sample, temperature=1)
    counts = np.bincount(agent.act_batch(an.BatchEnv(position=game, num_games=2000)), minlength=999)
    values = agent.action_values(game)
    assert {action: counts[action] / 2000 for action in values} == pytest.approx(values, abs=0.04)
