"""Setting up the Chronossus, and what it scores."""

from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import Option, Score
from anachrony_env.rules.seats import degree_of, has_challenge
from anachrony_env.rules.solo.chronossus.guardians import enlist
from anachrony_env.rules.solo.commands import score
from anachrony_env.rules.solo_names import SLOTS, Challenge, Core
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, queue, repeat
from anachrony_env.rules.vocabulary import Do

OBJECTIVES_IN_PLAY = 3


@hooks.OPPONENT_SET_UP.on(Option.CHRONOSSUS)
def set_up(game: State, box: Box) -> None:
    chronossus = game.chronossus
    extra_cores = degree_of(game, Challenge.EXTRA_CORES_1, Challenge.EXTRA_CORES_3)
    chronossus.pool[Core.ENERGY] = box.chronossus.pool[Core.ENERGY] + extra_cores
    chronossus.pool[Core.EXHAUSTED] = box.chronossus.pool[Core.EXHAUSTED]
    for era in range(2, 2 + degree_of(game, Challenge.EARLY_MARKERS_1, Challenge.EARLY_MARKERS_6)):
        chronossus.markers[era - 1] = True
    if has_challenge(game, Challenge.STARTING_GUARDIAN):
        enlist(game)
    if game.shuffled_tiles:
        queue(game, Do.DEAL_ACTION_TILE, amount=len(SLOTS))
    fewer = degree_of(game, Challenge.OBJECTIVES_2, Challenge.OBJECTIVES_0)
    if fewer < OBJECTIVES_IN_PLAY:
        queue(game, Do.DEAL_OBJECTIVE, amount=OBJECTIVES_IN_PLAY - fewer)


@OFFER.on(Do.DEAL_ACTION_TILE)
def offer_undealt_tiles(game: State, box: Box, task: Task) -> None:
    """The tiles that are still to be dealt wait on the slots that are still to be filled."""
    for slot in range(len(SLOTS) - task.amount, len(SLOTS)):
        offer(game, Act.ACTION_TILE, game.chronossus.tiles[slot])


@APPLY.on(Do.DEAL_ACTION_TILE)
def deal_tile(game: State, box: Box, task: Task, act: int, tile: int) -> None:
    tiles, slot = game.chronossus.tiles, len(SLOTS) - task.amount
    for other in range(slot, len(SLOTS)):
        if tiles[other] == tile:
            tiles[other] = tiles[slot]
    tiles[slot] = tile
    repeat(game, task)


@hooks.OPPONENT_SCORE.on(Option.CHRONOSSUS)
def score_with_challenges(game: State, box: Box, category: int) -> int:
    total = score(game, box, category)
    if category == Score.VP_TOKENS:
        if has_challenge(game, Challenge.CORES_SCORE):
            total += game.chronossus.pool[Core.ENERGY]
        if has_challenge(game, Challenge.TOKENS_SCORE):
            total += game.chronossus.power_tokens
    return total
