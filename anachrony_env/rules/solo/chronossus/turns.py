"""The Chronossus's turns: its Command tokens, Action tiles and Autoleap."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.goods import gain_vp
from anachrony_env.rules.names import Level, Option, Side
from anachrony_env.rules.seats import has_challenge, is_on
from anachrony_env.rules.solo.actions import SEAT, next_suit, start_action
from anachrony_env.rules.solo.chronossus.doomsday import experiment
from anachrony_env.rules.solo.chronossus.energy import gain_cores
from anachrony_env.rules.solo.chronossus.guardians import acquire_guardian
from anachrony_env.rules.solo.chronossus.pioneers import go_adventuring
from anachrony_env.rules.solo.commands import offer_ai_die, take_action
from anachrony_env.rules.solo_names import (
    FIRST_SLOT,
    FIRST_TOKEN,
    STEPS,
    ActionTile,
    Challenge,
    Command,
    Outcome,
)
from anachrony_env.rules.solo_setups import B_SIDES
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, queue
from anachrony_env.rules.vocabulary import Do

HARDER_FAILED_VP = 2

OFFER.on(Do.CHRONOSSUS_TURN)(offer_ai_die)


@hooks.OPPONENT_TURN.on(Option.CHRONOSSUS)
def take_turn(game: State, box: Box) -> None:
    queue(game, Do.CHRONOSSUS_TURN, SEAT)


def space_of(game: State, box: Box, token: int) -> int:
    return box.chronossus.loops[token][game.chronossus.tokens[token]]


def tile_on(game: State, space: int) -> int:
    """The Action tile that lies on a space of the board, or NONE."""
    if space >= FIRST_SLOT:
        return game.chronossus.tiles[space - FIRST_SLOT]
    is_covered = space == Command.GENIUS_OR_RESEARCH and is_on(game, Option.PIONEERS)
    return ActionTile.C10 if is_covered else NONE


def side_of(game: State, tile: int) -> int:
    return Side.B if has_challenge(game, B_SIDES[tile]) else Side.A


def has_autoleap(game: State, tile: int) -> bool:
    if tile in (ActionTile.C01, ActionTile.C03):
        return side_of(game, tile) == Side.B
    return tile == ActionTile.C11


def command_at(game: State, space: int) -> int:
    """A tile that only gives VP or Energy Cores has no Action besides, like Reboot."""
    match tile_on(game, space):
        case ActionTile.C01 | ActionTile.C02 | ActionTile.C03:
            return Command.REBOOT
        case ActionTile.C07:
            return Command.LEVEL_1_EXPERIMENT
        case ActionTile.C08:
            return Command.LEVEL_2_EXPERIMENT
        case ActionTile.C09 | ActionTile.C10:
            return Command.ADVENTURE
        case ActionTile.C11:
            return Command.ACQUIRE_GUARDIAN
    return space


def needs_exosuit(command: int) -> bool:
    return command not in (
        Command.TIME_TRAVEL,
        Command.REMOVE_ANOMALY,
        Command.REBOOT,
        Command.ACQUIRE_GUARDIAN,
    )


@APPLY.on(Do.CHRONOSSUS_TURN)
def follow_token(game: State, box: Box, task: Task, act: int, face: int) -> None:
    bot, token = game.players[SEAT], face - FIRST_TOKEN
    if needs_exosuit(command_at(game, space_of(game, box, token))) and sum(bot.powered) == 0:
        bot.passed = True
    else:
        obey(game, box, token)


def obey(game: State, box: Box, token: int) -> None:
    start_action(game)
    outcome = carry_out(game, box, command_at(game, space_of(game, box, token)))
    game.opponent.outcome = outcome
    if outcome != Outcome.DONE:
        fail(game, box, outcome)
    queue(game, Do.CHRONOSSUS_MOVE, SEAT, what=token)


def carry_out(game: State, box: Box, command: int) -> int:
    match command:
        case Command.LEVEL_1_EXPERIMENT:
            return experiment(game, box, Level.LEVEL_1)
        case Command.LEVEL_2_EXPERIMENT:
            return experiment(game, box, Level.LEVEL_2)
        case Command.ADVENTURE:
            go_adventuring(game, box)
            return Outcome.DONE
        case Command.ACQUIRE_GUARDIAN:
            return acquire_guardian(game)
    return take_action(game, box, command)


def fail(game: State, box: Box, outcome: int) -> None:
    bot = game.players[SEAT]
    is_harder = has_challenge(game, Challenge.FAILURES_2VP) or (
        outcome == Outcome.AFTER_IMPACT and has_challenge(game, Challenge.LATE_GUARDIAN_2VP)
    )
    gain_vp(bot, HARDER_FAILED_VP if is_harder else box.solo.failed_vp)
    if outcome == Outcome.NO_SPACE:
        bot.powered[next_suit(bot)] -= 1


@RUN.on(Do.CHRONOSSUS_MOVE)
def end_action(game: State, box: Box, task: Task) -> None:
    """Give the tile's bonus and move the token on. An Autoleap tile acts as the token arrives."""
    token = task.what
    tile = tile_on(game, space_of(game, box, token))
    if tile != NONE:
        bonus = box.chronossus.tiles[tile][side_of(game, tile)]
        gain_vp(game.players[SEAT], bonus.vp)
        gain_cores(game, bonus.energy_cores)
    step = game.chronossus.tokens[token] + 1
    is_last = step == len(STEPS) or box.chronossus.loops[token][step] == NONE
    game.chronossus.tokens[token] = 0 if is_last else step
    if has_autoleap(game, tile_on(game, space_of(game, box, token))):
        obey(game, box, token)
