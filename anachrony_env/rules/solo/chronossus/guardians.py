"""The Chronossus with Guardians of the Council: its Acquire Guardian Action."""

from anachrony_env.native.record import NONE
from anachrony_env.rules.names import GUARDIANS, Space, Suit, Worker
from anachrony_env.rules.solo.actions import SEAT, occupy
from anachrony_env.rules.solo_names import Outcome
from anachrony_env.rules.state import Player, State

PAYING_ORDER = (Worker.SCIENTIST, Worker.ENGINEER, Worker.ADMINISTRATOR, Worker.GENIUS)


def enlist(game: State) -> None:
    """Take the leftmost Guardian that is left."""
    for slot in range(GUARDIANS):
        if game.guardians.owner[slot] == NONE:
            game.guardians.owner[slot] = SEAT
            game.players[SEAT].suits[Suit.GUARDIAN] += 1
            return


def pay_worker(bot: Player) -> bool:
    most = PAYING_ORDER[0]
    for worker in PAYING_ORDER:
        if bot.active[worker] > bot.active[most]:
            most = worker
    if bot.active[most] == 0:
        return False
    bot.active[most] -= 1
    return True


def acquire_guardian(game: State) -> int:
    bot = game.players[SEAT]
    if game.impacted:
        return Outcome.AFTER_IMPACT
    if NONE not in game.guardians.owner:
        return Outcome.NOTHING_ON_OFFER
    at_council = sum(bot.powered) > 0 and occupy(game, Space.COUNCIL_LEFT, Space.COUNCIL_LEFT)
    if not at_council and not pay_worker(bot):
        return Outcome.CANNOT_PAY
    enlist(game)
    return Outcome.DONE
