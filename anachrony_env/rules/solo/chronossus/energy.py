"""The Chronossus's Energy Pool, and its Power up phase."""

from anachrony_env.native.record import clear
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.goods import gain_vp
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import Option, Suit
from anachrony_env.rules.seats import has_challenge
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo_names import Challenge, Core
from anachrony_env.rules.state import MAX_CORES, State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue, repeat
from anachrony_env.rules.vocabulary import Do

DRAWS = 3


def gain_cores(game: State, cores: int) -> None:
    pool = game.chronossus.pool
    pool[Core.ENERGY] = min(pool[Core.ENERGY] + cores, MAX_CORES)


@hooks.OPPONENT_POWER_UP.on(Option.CHRONOSSUS)
def draw_from_pool(game: State, box: Box) -> None:
    queue(game, Do.DRAW_CORE, SEAT, DRAWS)
    queue(game, Do.CHRONOSSUS_POWER_UP, SEAT)


@OFFER.on(Do.DRAW_CORE)
def offer_pool(game: State, box: Box, task: Task) -> None:
    pool = game.chronossus.pool
    for core, copies in enumerate(pool):
        # With one kind left there is nothing to draw for.
        for _ in range(min(copies, 1) if copies == sum(pool) else copies):
            offer(game, Act.POOL_CORE, core)


@APPLY.on(Do.DRAW_CORE)
def draw_core(game: State, box: Box, task: Task, act: int, core: int) -> None:
    game.chronossus.pool[core] -= 1
    game.chronossus.drawn[core] += 1
    repeat(game, task)


@RUN.on(Do.CHRONOSSUS_POWER_UP)
def power_up(game: State, box: Box, task: Task) -> None:
    bot, chronossus = game.players[SEAT], game.chronossus
    printed = box.chronossus.after_impact if game.impacted else box.chronossus.before_impact
    exosuits = printed.exosuits + chronossus.drawn[Core.ENERGY]
    if has_challenge(game, Challenge.EXTRA_EXOSUIT):
        exosuits += 1
        gain_vp(bot, max(0, exosuits - printed.most_exosuits) * box.chronossus.excess_core_vp)
    exosuits = min(exosuits, printed.most_exosuits)
    bot.powered[Suit.GUARDIAN] = min(exosuits, bot.suits[Suit.GUARDIAN])
    bot.powered[Suit.EXOSUIT] = exosuits - bot.powered[Suit.GUARDIAN]
    if chronossus.drawn[Core.EXHAUSTED] > 0:
        chronossus.pool[Core.EXHAUSTED] += 1
    clear(chronossus.drawn)
