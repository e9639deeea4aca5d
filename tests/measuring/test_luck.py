from dataclasses import replace
from random import Random

import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.matches.luck import JUDGE, luck_in
from anachrony_env.records import GameRecord

pytestmark = pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")

MODULES = ["doomsday", "pioneers", "guardians"]
VARIANTS = ["alternate_timeline", "starting_asset_draft", "endgame_condition_draft"]
GAMES = {
    "chronobot": {"players": 1},
    "revised": {"players": 1, "opponent": "revised_chronobot", "challenges": "all"},
    "chronossus": {"players": 1, "opponent": "chronossus", "modules": MODULES[1:]},
    "base": {"players": 2, "components": {"main.paradox_die": [1, 0, 2, 1, 0, 1]}},
    "everything": {"players": 2, "modules": MODULES, "variants": VARIANTS},
}


@pytest.fixture(scope="module")
def judge():
    return agents.load(JUDGE)


def recorded(config, seed, agent="heuristic"):
    game = an.Game(config, seed)
    player = agents.load(agent)
    actions = []
    while not game.is_over:
        actions.append(player.act(game))
        game.step(actions[-1])
    return GameRecord.from_actions(config, seed, actions)


@pytest.mark.parametrize("options", GAMES.values(), ids=GAMES)
def test_the_luck_of_an_events_outcomes_has_a_mean_of_exactly_zero(options, judge):
    record = recorded(an.GameConfig(**options), 1)
    whole = luck_in(record, judge)
    events = {
        place: game.chance_outcomes()
        for place, (game, _) in enumerate(record.replay())
        if game.is_chance
    }
    assert whole.places.tolist() == list(events)
    assert np.allclose(whole.margins.sum(axis=1), 0)
    for row in Random(0).sample(range(len(events)), 4):
        place = whole.places[row]
        expected = 0
        for outcome, chance in events[place]:
            # Neither the later moves nor the seed, which knows the later rolls, may matter.
            cut = replace(record, moves=(*record.moves[:place], outcome), seed=99)
            luck = luck_in(cut, judge)
            expected += chance * np.array([luck.margins[-1], luck.wins[-1]])
            if outcome == record.moves[place]:
                assert luck.margins[-1] == pytest.approx(whole.margins[row])
                assert luck.wins[-1] == pytest.approx(whole.wins[row])
        assert np.allclose(expected, 0)


def test_a_high_adventure_die_is_good_luck_for_the_seat_that_rolls_it(judge):
    by_face = {}
    for seed in range(2):
        record = recorded(an.GameConfig(players=3, modules=["pioneers"]), seed, JUDGE)
        steps = list(record.replay())
        for place, margins, wins in zip(*luck_in(record, judge), strict=True):
            game, move = steps[place]
            seat = game.state.task.seat
            if (name := an.action_name(move)).startswith("adventure die"):
                by_face.setdefault(int(name[-1]), []).append((margins[seat], wins[seat]))
    assert (np.mean(by_face[min(by_face)], axis=0) < 0).all()
    assert (np.mean(by_face[max(by_face)], axis=0) > 0).all()


def test_a_record_without_moves_has_no_luck(judge):
    luck = luck_in(GameRecord(an.GameConfig(players=3), (), ("a", "b", "c"), 0), judge)
    assert luck.margins.shape == luck.wins.shape == (0, 3)
