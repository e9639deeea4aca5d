"""Who sits where, and which options are on."""

from anachrony_env.rules.state import State


def is_on(game: State, option: int) -> bool:
    return (game.options >> option) & 1 == 1


def has_challenge(game: State, challenge: int) -> bool:
    return (game.challenges >> challenge) & 1 == 1


def degree_of(game: State, easiest: int, hardest: int) -> int:
    """Which of a run of challenges is on, from 1. It is 0 if none is."""
    for challenge in range(easiest, hardest + 1):
        if has_challenge(game, challenge):
            return challenge - easiest + 1
    return 0


def is_in_box(game: State, options: int) -> bool:
    """Whether this game has a piece that these options bring. No option means every game."""
    return options == 0 or game.options & options != 0


def is_player(game: State, seat: int) -> bool:
    """False for the solo opponent."""
    return seat < game.player_count


def has_opponent(game: State) -> bool:
    return game.player_count < game.seat_count


def in_turn_order(game: State, place: int) -> int:
    """The seat that comes `place` seats after the First Player."""
    return (game.first_player + place) % game.seat_count
