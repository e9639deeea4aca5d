"""The Actions and the score that the revised Chronobot and the Chronossus share."""

from anachrony_env.native.record import NONE
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.breakthroughs import (
    breakthrough_of,
    count_shape,
    return_breakthrough,
    take_breakthrough,
)
from anachrony_env.rules.goods import gain_vp
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import ANY_ICON, ICONS, Capital, Option, Score, Shape, Worker
from anachrony_env.rules.research import is_available
from anachrony_env.rules.seats import has_challenge
from anachrony_env.rules.solo.actions import (
    SEAT,
    best_superproject,
    build,
    gain_worker,
    has_past_warp,
    mine,
    occupy_capital,
    remove_anomaly,
    take_back_warp,
    take_superproject,
    wanted_recruit,
)
from anachrony_env.rules.solo.phases import shared_score
from anachrony_env.rules.solo_names import Challenge, Command, Outcome
from anachrony_env.rules.state import Player, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, offer, queue
from anachrony_env.rules.vocabulary import Do


def offer_ai_die(game: State, box: Box, task: Task) -> None:
    for face in box.solo.die:
        offer(game, Act.AI_DIE, face)


def take_action(game: State, box: Box, command: int) -> int:
    """Carry out one of the Actions that are printed on the boards, and say how it went."""
    if command == Command.GENIUS_OR_RESEARCH and game.recruit_pool[Worker.GENIUS] == 0:
        command = Command.RESEARCH
    match command:
        case Command.REBOOT:
            return Outcome.DONE
        case Command.TIME_TRAVEL:
            return time_travel(game, box)
        case Command.REMOVE_ANOMALY:
            return remove_anomaly(game, water=0)
        case Command.MINE:
            return mine(game, box, box.solo.set_vp)
    if not occupy_capital(game, capital_action_of(command)):
        return Outcome.NO_SPACE
    match command:
        case Command.RESEARCH:
            return research(game)
        case Command.RECRUIT:
            return recruit(game, box, wanted_recruit(game))
        case Command.GENIUS_OR_RESEARCH:
            return recruit(game, box, Worker.GENIUS)
        case Command.SUPERPROJECT:
            return build_superproject(game, box)
    return build(game, box, command)


def capital_action_of(command: int) -> int:
    if command <= Command.SUPERPROJECT:
        return Capital.CONSTRUCT
    return Capital.RESEARCH if command == Command.RESEARCH else Capital.RECRUIT


def recruit(game: State, box: Box, worker: int) -> int:
    if worker == NONE:
        return Outcome.NOTHING_ON_OFFER
    game.recruit_pool[worker] -= 1
    gain_vp(game.players[SEAT], box.solo.recruit_vp)
    gain_worker(game.players[SEAT], worker, box.solo.set_vp)
    return Outcome.DONE


def research(game: State) -> int:
    if sum(game.breakthrough_supply) == 0:
        return Outcome.NOTHING_ON_OFFER
    queue(game, Do.OPPONENT_RESEARCH, SEAT)
    return Outcome.DONE


@OFFER.on(Do.OPPONENT_RESEARCH)
def offer_shapes(game: State, box: Box, task: Task) -> None:
    """Leaving out the faces of an exhausted shape is the same as rerolling them."""
    if has_challenge(game, Challenge.NEW_SHAPES):
        for shape in range(len(Shape)):
            if count_shape(game.players[SEAT], shape) == 0 and is_available(game, shape, ANY_ICON):
                offer(game, Act.SHAPE_DIE, shape)
    if game.legal_count == 0:
        for shape in box.main.shape_die:
            if is_available(game, shape, ANY_ICON):
                offer(game, Act.SHAPE_DIE, shape)


@APPLY.on(Do.OPPONENT_RESEARCH)
def take_commonest_icon(game: State, box: Box, task: Task, act: int, shape: int) -> None:
    supply, commonest = game.breakthrough_supply, breakthrough_of(shape, 0)
    for icon in range(1, len(ICONS)):
        if supply[breakthrough_of(shape, icon)] > supply[commonest]:
            commonest = breakthrough_of(shape, icon)
    take_breakthrough(game, SEAT, commonest)


def obstacle_to_superproject(game: State, box: Box) -> int:
    if NONE not in game.opponent.superprojects:
        return Outcome.AT_LIMIT
    if sum(game.players[SEAT].breakthroughs) == 0:
        return Outcome.CANNOT_PAY
    if best_superproject(game, box, game.era) == NONE:
        return Outcome.NOTHING_ON_OFFER
    return Outcome.DONE


def build_superproject(game: State, box: Box) -> int:
    outcome = obstacle_to_superproject(game, box)
    if outcome == Outcome.DONE:
        queue(game, Do.OPPONENT_SUPERPROJECT, SEAT)
    return outcome


def most_of_a_shape(bot: Player) -> int:
    most = 0
    for shape in range(len(Shape)):
        most = max(most, count_shape(bot, shape))
    return most


@OFFER.on(Do.OPPONENT_SUPERPROJECT)
def offer_commonest_shapes(game: State, box: Box, task: Task) -> None:
    bot = game.players[SEAT]
    for shape in range(len(Shape)):
        if count_shape(bot, shape) == most_of_a_shape(bot):
            offer(game, Act.DISCARDED_SHAPE, shape)


@APPLY.on(Do.OPPONENT_SUPERPROJECT)
def pay_for_superproject(game: State, box: Box, task: Task, act: int, shape: int) -> None:
    for icon in range(len(ICONS)):
        if game.players[SEAT].breakthroughs[breakthrough_of(shape, icon)] > 0:
            return_breakthrough(game, SEAT, breakthrough_of(shape, icon))
            break
    take_superproject(game, box, best_superproject(game, box, game.era))


def advance_time_travel(game: State, box: Box, steps: int) -> None:
    bot = game.players[SEAT]
    bot.time_travel = min(bot.time_travel + steps, len(box.solo.time_travel_vp) - 1)


def time_travel(game: State, box: Box) -> int:
    if not has_past_warp(game):
        return Outcome.NO_WARP_TILE
    take_back_warp(game, game.era - 1)
    advance_time_travel(game, box, 1)
    return Outcome.DONE


def score(game: State, box: Box, category: int) -> int:
    if category == Score.TIME_TRAVEL:
        return box.solo.time_travel_vp[game.players[SEAT].time_travel]
    return shared_score(game, box, category)


@hooks.OPPONENT_WINS_TIES.on(Option.REVISED_CHRONOBOT, Option.CHRONOSSUS)
def wins_ties(game: State) -> bool:
    return True
