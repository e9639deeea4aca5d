"""No seed that a caller passes makes a redraw foresee the true future."""

import pickle

import pytest

import anachrony_env as an
from anachrony_env.rules.vocabulary import Do
from tests.games import quiet_config

TWO = an.GameConfig(players=2)


def future(game):
    """The rolls and draws that come if everyone takes the first legal action."""
    game, outcomes = game.clone(), []
    game.state.manual_chance = True
    while not game.is_over:
        if game.is_chance:
            outcomes.append(game.sample_chance())
        game.step(outcomes[-1] if game.is_chance else game.legal_actions()[0])
    return tuple(outcomes)


def rewound(game):
    """A copy whose streams start again, as those of a redraw do. It has the same key."""
    copy = game.clone()
    for stream in range(len(copy.state.streams.draws)):
        copy.state.streams.draws[stream] = 0
    return copy


def resumed(game, seed):
    env = an.env(game.config)
    env.reset(seed=seed, options={"position": game.to_json()})
    return env.unwrapped.game


REAL_GAMES = {
    "dealt": lambda: an.Game(TWO, seed=0),
    "of a batch": lambda: an.BatchEnv(TWO, 1).game(0),
    "loaded": lambda: an.Game.from_json(an.Game(TWO, seed=0).to_json()),
    "redrawn": lambda: an.Game(TWO, seed=1).determinize(0, 0),
    "redrawn twice": lambda: an.Game(TWO, seed=1).determinize(0, 0).determinize(0, 0),
    "redrawn and loaded": lambda: an.Game.from_json(an.Game(TWO, 1).determinize(0, 0).to_json()),
    "redrawn in a batch": lambda: an.BatchEnv(TWO, 1).determinize(0).game(0),
    "resumed with its own seed": lambda: resumed(an.Game(TWO, seed=0), 0),
    "started from a position": lambda: an.BatchEnv(position=an.Game(TWO, 1), num_games=1).game(0),
}
REDRAWS = {
    "Game.determinize": lambda game, seed: game.determinize(game.seat, seed),
    "determinize": lambda game, seed: an.BatchEnv.from_games([game]).determinize(seed).game(0),
    "position": lambda game, seed: an.BatchEnv(position=game, num_games=1, seed=seed).game(0),
    "reset": resumed,
}


@pytest.mark.parametrize("real", REAL_GAMES)
@pytest.mark.parametrize("redraw", REDRAWS)
def test_a_redraw_has_another_future(real, redraw):
    game = REAL_GAMES[real]()
    for seed in (0, game.seed):
        assert future(REDRAWS[redraw](game, seed)) not in (future(game), future(rewound(game)))


@pytest.mark.parametrize("real", [name for name in REAL_GAMES if not name.startswith("redrawn")])
@pytest.mark.parametrize("redraw", REDRAWS)
def test_a_bot_cannot_get_back_to_the_future_from_the_copy_that_it_is_shown(real, redraw):
    game = REAL_GAMES[real]()
    shown = game.determinize(game.seat, 12345)
    # To resume a game with the very seed that it was resumed with is to deal it again.
    for seed in (
        (1,) if (real, redraw) == ("resumed with its own seed", "reset") else (0, game.seed)
    ):
        assert future(REDRAWS[redraw](shown, seed)) != future(rewound(game))


@pytest.mark.parametrize("real", REAL_GAMES)
def test_afterstates_have_another_future(real):
    game = REAL_GAMES[real]()
    leaves = an.BatchEnv.from_games([game]).afterstates()
    for true in (game, rewound(game)):
        true.step(leaves.actions[0])
        assert true.key() == leaves.batch.game(0).key()
        assert future(leaves.batch.game(0)) != future(true)


def test_a_redraw_foresees_a_roll_no_more_often_than_chance():
    batch, hits = an.BatchEnv(TWO, 200), 0
    guesses = batch.determinize(0)
    for row in range(200):
        game = batch.game(row)
        for guess in (guesses.game(row), game.determinize(0, game.seed)):
            hits += future(guess)[-1] == future(game)[-1]
    assert hits < 200


def test_a_redraw_of_a_redraw_from_the_same_seed_has_other_secrets():
    draft = an.Game(quiet_config(players=4, variants=["starting_asset_draft"]), seed=0)
    while draft.state.task.kind != Do.DRAFT:
        draft.step(draft.legal_actions()[0])
    warp = an.Game(TWO, seed=0)
    while (warp.state.task.kind, warp.state.stack[warp.state.depth - 1].kind) != (Do.WARP,) * 2:
        warp.step(warp.legal_actions()[0])
    sealer = warp.seat
    warp.step(warp.legal_actions()[0])
    for game, secret in (
        (draft, lambda game: bytes(game.state.draft)),
        (warp, lambda game: game.state.players[sealer].sealed_warp),
    ):
        real = [game.determinize(game.seat, seed) for seed in range(40)]
        assert sum(secret(g.determinize(g.seat, g.seed)) == secret(g) for g in real) < 10


def test_a_stored_redraw_keeps_its_future_and_its_key():
    real = an.Game(TWO, seed=1)
    for game in (real.determinize(0, 0), real.determinize(0, 0).determinize(0, 0)):
        for stored in (an.Game.from_json(game.to_json()), pickle.loads(pickle.dumps(game))):
            assert future(stored) == future(game)
            assert stored.key() == real.key()
