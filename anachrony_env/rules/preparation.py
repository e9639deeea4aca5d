"""Phase 1: Preparation."""

from anachrony_env.native.record import clear, copy
from anachrony_env.rules import hooks
from anachrony_env.rules.box import Box
from anachrony_env.rules.moves import Act
from anachrony_env.rules.names import ERAS, POOL_CARDS, Asset, Phase, Row
from anachrony_env.rules.stacks import shift_offer
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.tasks import APPLY, OFFER, RUN, offer, queue
from anachrony_env.rules.vocabulary import Do


@RUN.on(Do.PREPARATION)
def preparation(game: State, box: Box, task: Task) -> None:
    game.phase = Phase.PREPARATION
    if game.era < ERAS:
        queue(game, Do.REVEAL_SUPERPROJECT, era=game.era + 1)
    hooks.PREPARE(game.options, game, box)
    for row in range(len(Row)):
        shift_offer(game, row)
    queue(game, Do.DRAW_RECRUIT_CARD)
    queue(game, Do.DRAW_MINE_CARD)
    queue(game, Do.PARADOX_PHASE)


@OFFER.on(Do.DRAW_RECRUIT_CARD)
def offer_recruit_cards(game: State, box: Box, task: Task) -> None:
    for card in range(POOL_CARDS):
        if not game.recruit_cards_drawn[card]:
            offer(game, Act.RECRUIT_CARD, card)


@APPLY.on(Do.DRAW_RECRUIT_CARD)
def fill_recruit_pool(game: State, box: Box, task: Task, act: int, card: int) -> None:
    game.recruit_cards_drawn[card] = True
    game.recruit_card = card
    copy(game.recruit_pool, box.recruit_cards[card])


@OFFER.on(Do.DRAW_MINE_CARD)
def offer_mine_cards(game: State, box: Box, task: Task) -> None:
    for card in range(POOL_CARDS):
        if not game.mine_cards_drawn[card]:
            offer(game, Act.MINE_CARD, card)


@APPLY.on(Do.DRAW_MINE_CARD)
def fill_mine_pool(game: State, box: Box, task: Task, act: int, card: int) -> None:
    game.mine_cards_drawn[card] = True
    clear(game.mine_pool)
    for place, resource in enumerate(box.mine_cards[card].resources):
        game.mine_pool[Asset.NEUTRONIUM if place == 0 and game.impacted else resource] += 1
