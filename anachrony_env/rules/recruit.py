"""The Recruit Action."""

from anachrony_env.native.record import NONE
from anachrony_env.native.vectors import bits_of, vector
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import acts_as
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import Worker
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, POSSIBLE, offer, offer_each, queue, queue_script
from anachrony_env.rules.vocabulary import MENU_START, Bonus, Do, Menu


def possible_recruits(game: State, seat: int, recruiter: int) -> int:
    """One bit for each type of Worker that this one can take from the pool."""
    pool = bits_of(vector(game.recruit_pool) != 0)
    if recruiter == NONE or acts_as(game.players[seat], recruiter, Worker.ADMINISTRATOR):
        return pool
    return pool & ~(1 << Worker.GENIUS) if recruiter == Worker.ENGINEER else 0


@POSSIBLE.on(Do.RECRUIT)
def can_recruit(game: State, box: Box, seat: int, amount: int, bonus: int, worker: int) -> bool:
    return possible_recruits(game, seat, worker) != 0


@OFFER.on(Do.RECRUIT)
def offer_recruits(game: State, box: Box, task: Task) -> None:
    offer_each(game, Act.RECRUIT, possible_recruits(game, task.seat, task.worker))


@APPLY.on(Do.RECRUIT)
def recruit_worker(game: State, box: Box, task: Task, act: int, recruit: int) -> None:
    game.recruit_pool[recruit] -= 1
    game.players[task.seat].active[recruit] += 1
    bonuses = 1 + (task.amount if task.what == Bonus.EXTRA_BONUS else 0)
    if recruit == Worker.GENIUS:
        queue(game, Do.CHOOSE, task.seat, bonuses, Menu.RECRUIT_BONUS)
    else:
        bonus = box.deals[MENU_START[Menu.RECRUIT_BONUS] + recruit]
        for _ in range(bonuses):
            queue_script(game, bonus.script, task.seat, NONE, NONE)


@OFFER.on(Do.RECRUIT_FROM_CARD)
def offer_pictured_workers(game: State, box: Box, task: Task) -> None:
    """Zaida recruits from the supply, among the types on this Era's pool card."""
    for recruit, pictured in enumerate(box.recruit_cards[game.recruit_card]):
        if pictured > 0:
            offer(game, Act.RECRUIT, recruit)


@APPLY.on(Do.RECRUIT_FROM_CARD)
def recruit_from_supply(game: State, box: Box, task: Task, act: int, recruit: int) -> None:
    game.players[task.seat].active[recruit] += 1
