import pytest

import anachrony_env as an
from anachrony_env.native.record import copy
from anachrony_env.rules.names import Phase
from tests.games import play_on, spread, stops


@pytest.mark.parametrize(("seed", "config"), list(enumerate(spread(30))))
def test_both_backends_give_identical_bytes(seed, config):
    manual = seed % 4 == 3
    plain, fresh = an.Game(config, seed, "python", manual), True
    for count, (game, move) in enumerate(stops(config, seed, manual)):
        if fresh and game.state.phase >= Phase.POWER_UP:
            # A rich start changes the compiled game from outside.
            assert seed % 3 == 2 or bytes(plain.state) == bytes(game.state)
            copy(plain.state, game.state)
            fresh = False
        assert bytes(plain.state) == bytes(game.state)
        if count % 8 == 0 or game.is_over:
            seat = count % config.players
            assert plain.observe(seat).tobytes() == game.observe(seat).tobytes()
            assert plain.action_mask().tobytes() == game.action_mask().tobytes()
            assert plain.score_sheet() == game.score_sheet()
            redrawn = [bytes(each.determinize(seat, count).state) for each in (plain, game)]
            assert redrawn[0] == redrawn[1]
        if move is not None:
            plain.step(move)
    assert (plain.scores(), plain.winners()) == (game.scores(), game.winners())


@pytest.mark.parametrize(("seed", "config"), list(enumerate(spread(12))))
def test_chance_by_hand_gives_the_same_game_as_automatic_chance(seed, config):
    automatic = an.Game(config, seed, "numba")
    for game, move in play_on(an.Game(config, seed, "numba", manual_chance=True), seed):
        if game.is_chance:
            assert sum(odds for _, odds in game.chance_outcomes()) == pytest.approx(1)
        elif move is not None:
            assert automatic.observe(game.seat).tobytes() == game.observe(game.seat).tobytes()
            automatic.step(move)
    assert automatic.is_over
    assert automatic.scores() == game.scores()
