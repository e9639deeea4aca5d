"""The Chronossus's Action tiles, loops, Energy Pool and Upgrade board in words."""

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.words import terms
from anachrony_env.render.words.opponents.actions import command_name
from anachrony_env.render.words.terms import listing, tally
from anachrony_env.rules.solo.chronossus import turns
from anachrony_env.rules.solo.chronossus.pioneers import exosuit_power
from anachrony_env.rules.solo_names import ActionTile, Command

CORES = ("Energy Core", "Exhausted core")
SLOTS = ("I", "II", "III")


def tile_name(game: Game, tile: int) -> str:
    return ActionTile(tile).name + "AB"[turns.side_of(game.state, tile)]


def action_name(game: Game, space: int) -> str:
    """The Action on a space of its board. A tile that has none goes by what it gives."""
    command = turns.command_at(game.state, space)
    if command == Command.REBOOT and (bonus := _bonus(game, space)):
        return f"Gain {bonus}"
    return command_name(command)


def _bonus(game: Game, space: int) -> str:
    if (tile := turns.tile_on(game.state, space)) == NONE:
        return ""
    bonus = game.box.chronossus.tiles[tile][turns.side_of(game.state, tile)]
    return " and ".join(tally((bonus.vp, bonus.energy_cores), ("VP", CORES[0])))


def space_text(game: Game, space: int) -> str:
    """Such as "Mine", or "C11B: Acquire Guardian, +2 VP, Autoleap"."""
    state, text = game.state, action_name(game, space)
    if (tile := turns.tile_on(state, space)) == NONE:
        return text
    if turns.command_at(state, space) != Command.REBOOT and (bonus := _bonus(game, space)):
        text += f", +{bonus}"
    return f"{tile_name(game, tile)}: {text}" + ", Autoleap" * turns.has_autoleap(state, tile)


def loop_of(game: Game, token: int) -> list[int]:
    return [space for space in game.box.chronossus.loops[token] if space != NONE]


def pool_text(game: Game) -> str:
    chronossus = game.state.chronossus
    drawn = listing(tally(chronossus.drawn, CORES), "")
    return listing(tally(chronossus.pool, CORES), "empty") + f"; drawn: {drawn}" * bool(drawn)


def upgrades_text(game: Game) -> str:
    chronossus = game.state.chronossus
    fitted = tally(
        (*map(int, chronossus.upgrades), chronossus.power_tokens),
        (*terms.ASSETS[: len(chronossus.upgrades)], "VP token"),
    )
    return f"Power {exosuit_power(game.state, game.box)}, with {listing(fitted, 'no upgrade')}"
