"""The Solo Objectives, which only the player scores."""

from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.counts import count
from anachrony_env.rules.holdings import perk
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import Option
from anachrony_env.rules.setup import is_in_card_pool
from anachrony_env.rules.solo.actions import PLAYER
from anachrony_env.rules.solo_names import OBJECTIVES
from anachrony_env.rules.state import MAX_STOCK, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, repeat
from anachrony_env.rules.vocabulary import Do, Perk


@OFFER.on(Do.DEAL_OBJECTIVE)
def offer_objectives(game: State, box: Box, task: Task) -> None:
    for objective in range(len(OBJECTIVES)):
        if is_in_card_pool(game, objective) and not game.chronossus.objectives[objective]:
            offer(game, Act.OBJECTIVE, objective)


@APPLY.on(Do.DEAL_OBJECTIVE)
def deal_objective(game: State, box: Box, task: Task, act: int, objective: int) -> None:
    game.chronossus.objectives[objective] = True
    repeat(game, task)


def progress(game: State, box: Box, objective: int) -> int:
    """An Objective counts as the Endgame Condition of the same name does."""
    return count(game, box, PLAYER, box.conditions[objective].count)


def objective_vp(box: Box, objective: int, amount: int) -> int:
    """The VP of the best level that this amount reaches. A level that needs 0 is not printed."""
    vp = 0
    for level, needed in enumerate(box.chronossus.objectives[objective]):
        if 0 < needed <= amount:
            vp = max(vp, box.chronossus.objective_vp[level])
    return vp


@hooks.SCORE_OBJECTIVES.on(Option.CHRONOSSUS)
def score_objectives(game: State, box: Box) -> int:
    """The Forgotten Time Capsule lifts the Objective that gains most to its top level."""
    total = most_missed = 0
    for objective, in_play in enumerate(game.chronossus.objectives):
        if in_play:
            vp = objective_vp(box, objective, progress(game, box, objective))
            total += vp
            most_missed = max(most_missed, objective_vp(box, objective, MAX_STOCK) - vp)
    return total + (most_missed if perk(game.players[PLAYER], Perk.SPARE_CONDITION) > 0 else 0)
