import copy
import gc
import pickle
import subprocess
import sys

import numpy as np
import pyspiel
import pytest
from absl import flags
from open_spiel.python import observation, rl_environment
from open_spiel.python.algorithms import generate_playthrough, ismcts, mcts

import anachrony_env as an
import anachrony_env.adapters.open_spiel
from anachrony_env.adapters.secret_moves import has_secrets
from anachrony_env.rules.moves import ACTION_COUNT
from tests.games import EVERYTHING

pytestmark = pytest.mark.filterwarnings("ignore:this game uses stand-in")
FULL = {key: "+".join(names) for key, names in EVERYTHING.items()}


def load(players, **params):
    return pyspiel.load_game("anachrony", {"players": players, "backend": "numba", **params})


def random_states(game, seed):
    """Yields one state, at each of its stops."""
    state, rng = game.new_initial_state(), np.random.default_rng(seed)
    while not state.is_terminal():
        yield state
        state.apply_action(rng.choice(state.legal_actions()))
    yield state


@pytest.mark.parametrize(("players", "params"), [(1, {}), (2, FULL), (4, {})])
def test_open_spiels_own_check_passes(players, params):
    pyspiel.random_sim_test(load(players, **params), num_sims=1, serialize=True, verbose=False)


def test_a_game_string_takes_every_option():
    game = pyspiel.load_game("anachrony(players=2,paths=+harmony,modules=doomsday+guardians)")
    wanted = an.GameConfig(2, [None, "harmony"], modules=["doomsday", "guardians"])
    assert game.config == pickle.loads(pickle.dumps(game)).config == wanted
    with pytest.raises(an.ConfigError, match="did you mean 'doomsday'"):
        load(2, modules="domsday")


def test_chance_is_explicit_and_the_history_replays_in_the_engine():
    game = load(3, **FULL)
    *_, state = random_states(game, 0)
    replay = an.Game(game.config, 99, manual_chance=True)
    for move in state.full_history():
        assert replay.is_chance == (move.player == pyspiel.PlayerId.CHANCE)
        replay.step(move.action + ACTION_COUNT * replay.is_chance)
    assert state.returns() == replay.rewards()


def test_the_interpreted_rules_can_be_observed_during_the_deal():
    for state in random_states(load(2, backend="python", **FULL), 0):
        assert 0 <= min(state.observation_tensor(0)) <= max(state.observation_tensor(1)) <= 1
        if state.game.state.era:
            break


@pytest.mark.parametrize(("players", "params"), [(2, FULL), (3, FULL), (4, {})])
def test_resampling_redraws_the_secrets_and_nothing_that_the_seat_knows(players, params):
    rng, changed = np.random.default_rng(0), set()
    for state in random_states(load(players, **params), players):
        if state.game.state.era > 2:
            break
        if not has_secrets(state.game):
            continue
        seat = int(rng.integers(players))
        twin = state.resample_from_infostate(seat, rng.random)
        assert twin.information_state_string(seat) == state.information_state_string(seat)
        assert twin.current_player() == state.current_player()
        assert state.current_player() != seat or twin.legal_actions() == state.legal_actions()
        for now, before in zip(twin.full_history(), state.full_history(), strict=True):
            if now.action != before.action:
                changed.add(twin.action_to_string(now.player, now.action).split()[0])
    assert changed == ({"warp", "draft", "deal", "condition"} if params else {"warp"})


def test_a_resampled_state_does_not_depend_on_a_rivals_sealed_warp():
    state = next(
        state
        for state in random_states(load(2), 0)
        if state.action_to_string(state.legal_actions()[0]).startswith("warp")
    )
    mover, (one, other) = state.current_player(), map(state.child, state.legal_actions()[:2])
    assert one.information_state_string(mover) != other.information_state_string(mover)
    redrawn = [each.resample_from_infostate(1 - mover, lambda: 0.3) for each in (one, other)]
    assert redrawn[0].history() == redrawn[1].history()


class Standings(mcts.RandomRolloutEvaluator):
    """The result as it stands, which is far quicker than a rollout."""

    def evaluate(self, state):
        return state.game.rewards()


@pytest.mark.parametrize(("players", "params"), [(1, {}), (2, FULL)])
def test_open_spiels_ismcts_plays_a_whole_game(players, params):
    game, rng = load(players, **params), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, Standings(), 2.0, 4, random_state=rng)
    state = game.new_initial_state()
    while not state.is_terminal():
        chance = state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()) if chance else bot.step(state))
    assert state.returns() == state.game.rewards()
    assert state.game.state.era >= 4


@pytest.mark.parametrize("perfect_recall", [False, True])
@pytest.mark.parametrize(
    ("public", "private"), [(True, "NONE"), (True, "ALL_PLAYERS"), (False, "SINGLE_PLAYER")]
)
def test_an_unsupported_kind_of_observation_is_none(public, private, perfect_recall):
    private = getattr(pyspiel.PrivateInfoType, private)
    kind = pyspiel.IIGObservationType(
        public_info=public, perfect_recall=perfect_recall, private_info=private
    )
    assert observation.make_observation(load(2), kind) is None


def test_open_spiel_writes_a_playthrough_and_replays_it(tmp_path):
    text = generate_playthrough.playthrough("anachrony(players=1)", None, seed=0)
    assert "IsTerminal() = True" in text
    assert "ObservationTensorShape" in text
    assert "InformationStateTensor" not in text
    (tmp_path / "game.txt").write_text(text, encoding="utf-8")
    flags.FLAGS.mark_as_parsed()
    assert generate_playthrough.replay(tmp_path / "game.txt") == (text, text)


def test_open_spiels_rl_environment_and_its_random_bots_play_whole_games():
    env, rng = rl_environment.Environment(load(2)), np.random.default_rng(0)
    step = env.reset()
    while not step.last():
        step = env.step([rng.choice(step.observations["legal_actions"][step.current_player()])])
    assert step.rewards == env.get_state.game.rewards()
    state, bots = load(2).new_initial_state(), [pyspiel.make_uniform_random_bot(0, 1)]
    returns = pyspiel.evaluate_bots(state, [*bots, pyspiel.make_uniform_random_bot(1, 1)], 0)
    assert returns == state.game.rewards()


def test_moves_and_refusals_use_open_spiels_own_numbers():
    game = load(2)
    assert game.action_to_string(0, 0) == "pass"
    assert game.action_to_string(pyspiel.PlayerId.CHANCE, 0) == "path harmony"
    with pytest.raises(an.IllegalActionError, match=r"outcome 9 is not among \[0, 1, 2, 3\]"):
        game.new_initial_state().apply_action(9)


def test_the_cpp_search_crashes_on_open_spiels_own_python_game_too():
    """If this fails, the note in docs/frameworks.md can go."""
    code = """
import resource, pyspiel, open_spiel.python.games.tic_tac_toe
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
game, evaluator = pyspiel.load_game("python_tic_tac_toe"), pyspiel.RandomRolloutEvaluator(1, 0)
pyspiel.MCTSBot(game, evaluator, 2, 3, 100, False, 0, False).step(game.new_initial_state())
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode < 0


def test_the_observation_parameter_gives_the_features():
    game = pickle.loads(pickle.dumps(load(2, observation="features")))
    state = next(state for state in random_states(game, 0) if not state.is_chance_node())
    layout = an.layout(game.config, "features")
    shown = np.square(state.observation_tensor(1)) * (layout.high.astype(int) - layout.low)
    assert (shown.round() + layout.low == state.game.observe(1, "features")).all()
    assert "table.era=1" in state.observation_string(1)


@pytest.mark.parametrize(("players", "params"), [(1, {"observation": "features"}), (4, FULL)])
def test_the_states_own_answers_are_those_that_open_spiel_works_out(players, params):
    for number, state in enumerate(random_states(load(players, **params), 0)):
        assert state.is_chance_node() == pyspiel.State.is_chance_node(state)
        for seat in [(), (number % players,)]:
            assert state.legal_actions(*seat) == pyspiel.State.legal_actions(state, *seat)
            assert state.legal_actions_mask(*seat) == pyspiel.State.legal_actions_mask(state, *seat)
            if seat or state.current_player() >= 0:
                tensor = state.observation_tensor(*seat)
                assert tensor == pyspiel.State.observation_tensor(state, *seat)
                tensor.clear()
    with pytest.raises(pyspiel.SpielError):
        state.observation_tensor(players)


def test_a_state_has_its_tensor_after_its_game_is_dropped():
    state = load(2).new_initial_state()
    gc.collect()
    assert state.observation_tensor(0) == pickle.loads(pickle.dumps(state)).observation_tensor(0)


def test_an_information_state_is_the_same_whenever_it_is_asked_for():
    game = load(3, **FULL)
    seldom, copies = game.new_initial_state(), [pyspiel.State.clone, copy.deepcopy]
    for number, often in enumerate(random_states(game, 0)):
        wanted = [often.information_state_string(seat) for seat in range(3)]
        if number:
            with pytest.raises(an.IllegalActionError):
                seldom.apply_action(9999)
            seldom.apply_action(often.history()[-1])
        if number % 50 == 49:
            copied = copies[number // 50 % 2](seldom)
            assert [copied.information_state_string(seat) for seat in range(3)] == wanted
    stored = pickle.loads(pickle.dumps(seldom))
    assert [stored.information_state_string(seat) for seat in range(3)] == wanted
