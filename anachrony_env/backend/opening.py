"""The state of a configured game before anything is dealt."""

from functools import lru_cache

from anachrony_env.config import GameConfig
from anachrony_env.native.record import labels
from anachrony_env.rules import names
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo_names import ActionTile, Challenge
from anachrony_env.rules.state import State
from anachrony_env.rules.vocabulary import Do


def opening_state(config: GameConfig) -> State:
    return State.from_buffer_copy(_opening_bytes(config))


@lru_cache(maxsize=256)
def _opening_bytes(config: GameConfig) -> bytes:
    state = State.blank()
    state.options = config.option_bits
    state.player_count = config.players
    state.seat_count = max(2, config.players)
    state.side = names.Side[config.board_side.upper()]
    state.difficulty = names.Difficulty[config.difficulty.upper()]
    state.task.kind = Do.SET_UP
    for field, chosen, choices in (
        ("path", config.seat_paths, labels(names.Path)),
        ("leader", config.leaders, names.LEADERS),
        ("evacuation", config.evacuations, names.EVACUATIONS),
    ):
        for seat, name in enumerate(chosen or ()):
            if name is not None:
                setattr(state.players[seat], field, choices.index(name))
    state.challenges = sum(1 << Challenge[name.upper()] for name in config.challenges)
    state.players[SEAT].vp = config.handicap
    if config.opponent == "chronossus":
        state.shuffled_tiles = config.action_tiles == "random"
        for slot, tile in enumerate(config.slot_tiles):
            state.chronossus.tiles[slot] = ActionTile[tile.upper()]
    return bytes(state)
