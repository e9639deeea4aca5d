"""Nothing that a seat can observe depends on the streams, or on others' Warps and draft cards."""

from collections import Counter

import pytest

import anachrony_env as an
from anachrony_env.native.record import NONE
from anachrony_env.rules.modules.drafts import holder, picker
from anachrony_env.rules.streams import seed_streams
from anachrony_env.rules.vocabulary import Do
from tests.games import quiet_config, sample, settled, spread, stops

DRAFTS = ("starting_asset_draft", "endgame_condition_draft")


def view(game, seat):
    seen = game.observe(seat).tobytes(), game.action_mask(seat).tobytes()
    return *seen, game.seat, *game.scores()


def test_the_random_streams_cannot_be_seen():
    for game in sample(games=24, every=10):
        other = game.clone()
        seed_streams(other.state, game.seed + 12345)
        other.refresh()
        for seat in range(game.config.players):
            assert view(other, seat) == view(game, seat)


def secret_choices(config, seed, kind):
    """Each secret decision, as the chooser and the games after each choice that stays secret."""
    for game, _ in stops(config, seed):
        state = game.state
        follows = state.stack[max(state.depth - 1, 0)].kind
        more_rounds = kind == Do.DRAFT and state.draft.round < rounds_of(game)
        if not game.is_over and state.task.kind == kind and (follows == kind or more_rounds):
            afters = [game.clone() for _ in game.legal_actions()]
            for after, action in zip(afters, game.legal_actions(), strict=True):
                after.step(action)
            yield game, [after for after in afters if after.state.task.kind == kind]
        if kind == Do.DRAFT and state.phase > 0:
            return


def rounds_of(game):
    """Asset hands are passed on after each round, which rightly shows what was taken."""
    return 2 if game.state.draft.kind == 1 and game.config.players == 2 else 0


@pytest.mark.parametrize(
    ("kind", "configs"),
    [
        (Do.WARP, [config for config in spread(14) if config.players > 1]),
        (Do.DRAFT, [quiet_config(players=n, variants=DRAFTS) for n in (2, 3, 4)] * 3),
    ],
)
def test_a_secret_choice_changes_nothing_that_another_seat_sees(kind, configs):
    compared = 0
    for seed, config in enumerate(configs):
        for game, afters in secret_choices(config, seed, kind):
            assert len({view(after, game.seat) for after in afters}) == len(afters)
            for seat in set(range(config.players)) - {game.seat}:
                assert len({view(after, seat) for after in afters}) <= 1
                assert len({settled(after.determinize(seat, 7)) for after in afters}) <= 1
                compared += len(afters)
    assert compared > 500


def draft_stops(players, seed):
    for game, _ in stops(quiet_config(players=players, variants=DRAFTS), seed):
        if game.state.task.kind != Do.DRAFT:
            return
        yield game


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_redrawn_draft_fits_all_that_the_seat_has_seen(players):
    changed = 0
    for game in draft_stops(players, seed=players):
        for seat in range(players):
            other = game.determinize(seat, 1)
            assert view(other, seat) == view(game, seat)
            assert places(other) == places(game)
            assert settled(other.determinize(seat, 2)) == settled(game.determinize(seat, 2))
            for card in range(16):
                assert known(other, seat, card) == known(game, seat, card)
            changed += bytes(other.state.draft) != bytes(game.state.draft)
    assert changed > players


def places(game):
    return Counter(zip(game.state.draft.hand, game.state.draft.picked_in, strict=True))


def known(game, seat, card):
    state = game.state
    in_hand = [holder(state, card, past) == seat for past in range(1, state.draft.round + 1)]
    return in_hand, picker(state, card) == seat


def test_every_unseen_card_can_be_redrawn_into_another_hand():
    game = next(draft_stops(4, seed=0))
    unseen = [card for card in range(8) if game.state.draft.hand[card] != 0]
    for card in unseen:
        assert {game.determinize(0, seed).state.draft.hand[card] for seed in range(60)} == {1, 2, 3}


def test_a_sealed_warp_is_redrawn_among_all_the_legal_ones():
    game = next(g for g, _ in stops(an.GameConfig(players=2), 0) if g.state.task.kind == Do.WARP)
    choices = len(game.legal_actions())
    game.step(game.legal_actions()[0])
    redrawn = {game.determinize(1, seed).state.players[0].sealed_warp for seed in range(600)}
    assert len(redrawn) == choices
    assert NONE not in redrawn
    assert game.determinize(0, 5).state.players[0].sealed_warp == game.state.players[0].sealed_warp
