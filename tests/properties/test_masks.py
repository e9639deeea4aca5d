import numpy as np

import anachrony_env as an
from anachrony_env.backend import get_backend
from anachrony_env.rules.invariants import check_game
from anachrony_env.rules.moves import MOVE_NAMES
from anachrony_env.soak import SOAK
from tests.games import sample, spread, stops


def test_an_action_runs_exactly_when_the_mask_allows_it():
    step, check = get_backend("numba").step, SOAK.compiled(check_game)
    for game in sample(games=40, every=25):
        mask, before, trial = game.action_mask(), bytes(game.state), game.clone()
        assert np.flatnonzero(mask).tolist() == game.legal_actions()
        assert mask.any() != game.is_over
        for action in range(len(MOVE_NAMES)):
            ran = step(trial.state, trial.box, action)
            assert ran == (action < len(mask) and mask[action] == 1)
            if ran:
                check(trial.state, trial.box)
                assert bytes(trial.state) != before
                trial = game.clone()
        assert bytes(trial.state) == before


def test_only_the_seat_to_move_has_a_mask():
    for game in sample(games=16, every=5, manual_chance=True):
        for seat in range(game.state.seat_count):
            assert game.action_mask(seat).any() == (seat == game.seat)


def test_every_seats_observation_stays_within_its_bounds():
    for game in sample(games=40, every=5, manual_chance=True):
        layout = an.layout(game.config)
        seen = np.stack([game.observe(seat) for seat in range(game.state.seat_count)])
        assert ((layout.low <= seen) & (seen <= layout.high)).all()


def test_equal_observations_have_equal_masks():
    """Games from one seed share their opening, and other orders of play meet again."""
    repeats = 0
    for seed, config in enumerate(spread(16)):
        masks = {}
        for count, (game, _) in enumerate(stops(config, seed)):
            for near in two_moves_on(game) if count % 12 == 0 else [game]:
                if not near.is_over:
                    seen, mask = near.observe(near.seat).tobytes(), near.action_mask().tobytes()
                    repeats += seen in masks
                    assert masks.setdefault(seen, mask) == mask
    assert repeats > 1000


def two_moves_on(game, depth=2):
    yield game
    for action in game.legal_actions()[:10] if depth else ():
        after = game.clone()
        after.step(action)
        yield from two_moves_on(after, depth - 1)
