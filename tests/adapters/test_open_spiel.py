import pickle

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import ismcts, mcts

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
