import numpy as np
import pettingzoo
import pytest
from pettingzoo import test as zoo

import anachrony_env as an
from tests.adapters.tables import DUEL, FULL, SOLO, any_legal


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("config", [SOLO, DUEL, FULL])
def test_pettingzoos_own_check_passes(config):
    zoo.parallel_api_test(an.parallel_env(config, backend="numba"))


def test_it_is_registered():
    assert pettingzoo.make("parallel", "anachrony_v0", players=3).config.players == 3


def test_it_plays_the_movers_action_and_pays_everyone():
    env = an.parallel_env(FULL, backend="numba", reward="score_delta")
    game, rng, totals = an.Game(FULL, 2, "numba"), np.random.default_rng(0), np.zeros(3)
    observations, infos = env.reset(seed=2)
    while env.agents:
        mover = f"player_{game.seat}"
        assert [agent for agent in env.agents if infos[agent]["to_move"]] == [mover]
        actions = {
            agent: any_legal(seen["action_mask"], rng) for agent, seen in observations.items()
        }
        observations, rewards, ended, _, infos = env.step(actions)
        game.step(actions[mover])
        totals += list(rewards.values())
        assert set(ended.values()) == {game.is_over}
    assert totals.tolist() == game.scores()


def test_bad_steps_are_refused():
    env = an.parallel_env(DUEL)
    with pytest.raises(an.AnachronyError, match="call reset"):
        env.step({})
    env.reset(seed=0)
    for actions, message in [({}, "has no action"), ({"player0": 1}, "player_0"), (3, "a dict")]:
        with pytest.raises(an.IllegalActionError, match=message):
            env.step(actions)
