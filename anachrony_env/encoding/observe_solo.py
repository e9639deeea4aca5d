"""Writing the solo opponents' blocks."""

from anachrony_env.encoding.blocks import OBSERVE_BLOCK, key_of
from anachrony_env.encoding.views import (
    FULL,
    ChronobotView,
    ChronossusView,
    RevisedChronobotView,
    shown_challenges,
)
from anachrony_env.native.record import NONE, Int8s, clear, copy, overlay
from anachrony_env.rules import first_encoding as first
from anachrony_env.rules.box import Box
from anachrony_env.rules.names import FIRST_SUPERPROJECT, Option
from anachrony_env.rules.seats import has_challenge, is_on
from anachrony_env.rules.solo import revised_chronobot
from anachrony_env.rules.solo.chronobot import LEAST_ACTIONS
from anachrony_env.rules.solo.chronossus import objectives, pioneers, turns
from anachrony_env.rules.state import State

FIRST_ADDED_TILE = len(first.TILES)
REVISED_CHALLENGES = shown_challenges(Option.REVISED_CHRONOBOT)
CHRONOSSUS_CHALLENGES = shown_challenges(Option.CHRONOSSUS)


@OBSERVE_BLOCK.on(key_of(ChronobotView))
def observe_chronobot(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    view = overlay(ChronobotView, buffer, offset)
    clear(view)
    view.difficulty[game.difficulty] = True
    for token, space in enumerate(game.chronobot.tokens):
        view.tokens[token][space] = True
    view.actions = min(game.opponent.actions, LEAST_ACTIONS)
    view.anomalies = game.opponent.anomalies
    for tile in game.opponent.superprojects:
        if NONE < tile < FIRST_ADDED_TILE:
            view.superprojects[tile - FIRST_SUPERPROJECT] = True


@OBSERVE_BLOCK.on(key_of(RevisedChronobotView))
def observe_revised_chronobot(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    view, chronobot = overlay(RevisedChronobotView, buffer, offset), game.revised_chronobot
    clear(view)
    for place, challenge in enumerate(REVISED_CHALLENGES):
        view.challenges[place] = has_challenge(game, challenge)
    for token, space in enumerate(chronobot.tokens):
        view.tokens[token][space] = True
        view.commands[token][revised_chronobot.command_at(box, space)] = True
    copy(view.on_top, chronobot.on_top)
    view.took_extra_turn = chronobot.took_extra_turn
    view.actions = game.opponent.actions
    view.anomalies = game.opponent.anomalies
    for tile in game.opponent.superprojects:
        if NONE < tile < FIRST_ADDED_TILE:
            view.superprojects[tile - FIRST_SUPERPROJECT] = True


@OBSERVE_BLOCK.on(key_of(ChronossusView))
def observe_chronossus(
    game: State, box: Box, seat: int, subject: int, buffer: Int8s, offset: int
) -> None:
    view, chronossus = overlay(ChronossusView, buffer, offset), game.chronossus
    clear(view)
    for place, challenge in enumerate(CHRONOSSUS_CHALLENGES):
        view.challenges[place] = has_challenge(game, challenge)
    for token, step in enumerate(chronossus.tokens):
        view.tokens[token][step] = True
        view.commands[token][turns.command_at(game, turns.space_of(game, box, token))] = True
    for slot, tile in enumerate(chronossus.tiles):
        view.tiles[slot][tile] = True
    copy(view.pool, chronossus.pool)
    copy(view.drawn, chronossus.drawn)
    view.actions = game.opponent.actions
    view.anomalies = game.opponent.anomalies
    for tile in game.opponent.superprojects:
        if NONE < tile < FIRST_ADDED_TILE:
            view.superprojects[tile - FIRST_SUPERPROJECT] = True
    for objective in range(len(view.objectives)):
        view.objectives[objective] = chronossus.objectives[objective]
        if view.objectives[objective] and game.players[0].path != NONE:
            view.progress[objective] = max(0, min(objectives.progress(game, box, objective), FULL))
    copy(view.markers, chronossus.markers)
    copy(view.upgrades, chronossus.upgrades)
    view.power_tokens = chronossus.power_tokens
    if is_on(game, Option.PIONEERS):
        view.power = min(pioneers.exosuit_power(game, box), FULL)
