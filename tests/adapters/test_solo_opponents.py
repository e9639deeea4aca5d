"""The revised Chronobot and the Chronossus, with their options, in every interface."""

import gymnasium
import numpy as np
import pyspiel
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo import test as zoo
from sb3_contrib import MaskablePPO

import agents
import anachrony_env as an
import anachrony_env.adapters.open_spiel
from agents.sb3 import SB3Agent
from anachrony_env.adapters.sb3 import AnachronyVecEnv
from anachrony_env.records import GameRecord
from tests.adapters.tables import Spy, any_legal
from tests.games import stops

pytestmark = pytest.mark.filterwarnings(
    "ignore:Observation (is not|space for)", "ignore:Action mask", "ignore:this game uses stand-in"
)
CHRONOSSUS = {"players": 1, "opponent": "chronossus"}
MORE = {"modules": ["doomsday"], "variants": ["more_experiments"]}
SETUPS = {
    "revised": {"players": 1, "opponent": "revised_chronobot", "challenges": "all", "handicap": 9},
    "tiles": CHRONOSSUS | {"action_tiles": ["c03", "c01", "c02"], "challenges": ["b_sides"]},
    "doomsday": CHRONOSSUS | MORE | {"action_tiles": "random"},
    "hardest": CHRONOSSUS | {"modules": ["pioneers", "guardians"], "challenges": "all"},
    "duel": MORE | {"players": 2},
}


@pytest.fixture(params=SETUPS.values(), ids=SETUPS)
def options(request):
    return request.param


def test_pettingzoos_checks_pass_over_whole_games(options):
    env = an.env(backend="numba", **options)
    zoo.api_test(env, num_cycles=400)
    assert env.game.config == an.GameConfig(**options)
    zoo.parallel_api_test(an.parallel_env(backend="numba", **options))


def name_of(options):
    return f"Anachrony/{'Solo' if options['players'] == 1 else 'Seat'}-v0"


def test_a_gymnasium_env_passes_its_check_and_pays_the_margin(options):
    env = gymnasium.make(name_of(options), illegal="forfeit", reward="margin", seat=0, **options)
    check_env(env, skip_render_check=True)
    env.reset(seed=0)
    over, rng = False, np.random.default_rng(0)
    while not over:
        observation, reward, over, _, _ = env.step(any_legal(env.action_masks(), rng))
        assert observation in env.observation_space
    assert env.game.config == an.GameConfig(**options)
    assert reward == env.game.scores()[0] - env.game.scores()[1]


def test_a_vector_env_plays_whole_games(options):
    env = gymnasium.make_vec(name_of(options), 4, reward="score_delta", **options)
    env.reset(seed=0)
    returns, ended, rng = np.zeros(4), 0, np.random.default_rng(0)
    while ended < 6:
        observations, rewards, over, _, info = env.step(any_legal(env.action_masks(), rng))
        assert observations in env.observation_space
        returns += rewards
        if over.any():
            assert np.array_equal(returns[over], info["final_info"]["score"][over])
            returns[over], ended = 0, ended + over.sum()


def test_maskable_ppo_trains_and_plays(options):
    env = AnachronyVecEnv(2, **options)
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=16, n_epochs=1).learn(16)
    agent, game = SB3Agent(model), an.Game(env.config, 0)
    while not game.is_over:
        game.step(agent.act(game))
    assert game.config == an.GameConfig(**options)


def test_open_spiels_check_passes(options):
    written = (f"{k}={'+'.join(v) if isinstance(v, list) else v}" for k, v in options.items())
    game = pyspiel.load_game(f"anachrony({','.join(written)})")
    assert game.config == an.GameConfig(**options)
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)


def test_a_record_reads_back_and_replays(options):
    config = an.GameConfig(**options)
    *played, (game, _) = stops(config, 0)
    record = GameRecord.from_actions(config, 0, [move for _, move in played])
    loaded = GameRecord.from_json(record.to_json())
    assert (loaded, loaded.last_position().scores()) == (record, game.scores())


def test_a_position_is_refused_by_an_env_with_another_opponent():
    position = an.Game(an.GameConfig(**CHRONOSSUS), 0).to_json()
    with pytest.raises(an.PositionError, match="opponent=chronossus"):
        an.env(players=1).reset(options={"position": position})


MAKERS = [
    an.env,
    an.parallel_env,
    lambda **options: gymnasium.make("Anachrony/Seat-v0", **options),
    lambda **options: gymnasium.make_vec("Anachrony/Seat-v0", **options),
    lambda **options: AnachronyVecEnv(1, **options),
]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("players", [1, 2])
@pytest.mark.parametrize(
    ("given", "advice"),
    [
        ({"opponents": "chronossus"}, r"^opponents: .*opponent="),
        ({"opponent": Spy()}, r"^opponent: .*opponents="),
        ({"opponent": [agents.load("random")]}, r"^opponent: .*opponents="),
        ({"opponent": "greedy"}, r"^opponent: .*opponents="),
    ],
)
def test_mixing_up_opponent_and_opponents_names_the_other(make, players, given, advice):
    with pytest.raises(an.ConfigError, match=advice):
        make(players=players, **given)
