"""The rules in brief, with the values in play and only the options that are on."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from agents.text.shorthand import shortened
from anachrony_env import Game
from anachrony_env.render.words import cards, terms
from anachrony_env.render.words.effects import deal_text, perk_texts
from anachrony_env.render.words.options import DESCRIPTIONS
from anachrony_env.rules import names
from anachrony_env.rules.box import Box
from anachrony_env.rules.holdings import board_of
from anachrony_env.rules.names import Option
from anachrony_env.rules.seats import is_on
from anachrony_env.rules.vocabulary import MENU_START, Menu


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("agents.text", ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["steps"] = lambda values: "/".join(map(str, values))
    return environment.get_template("primer.jinja")


def primer(game: Game) -> str:
    """The rules as they apply to the seat to move, whose Player board they describe."""
    state, box = game.state, game.box
    board = board_of(state, box, state.players[game.seat])
    rules = _template().render(
        on={option.name.lower() for option in Option if is_on(state, option)},
        config=game.config,
        box=box,
        main=box.main,
        board=board,
        names=names,
        terms=terms,
        descriptions=DESCRIPTIONS,
        recruit_bonuses=[
            f"{worker} {deal_text(box, MENU_START[Menu.RECRUIT_BONUS] + index)}"
            for index, worker in enumerate(terms.WORKERS[:-1])
        ],
        swaps=_swaps(box),
        board_perks=perk_texts(box, board.perks),
        board_actions={
            action: cards.owned_card_text(game, game.seat, names.FIRST_BOARD_ACTION + index)
            for index, action in enumerate(names.BOARD_ACTIONS)
        },
    )
    return shortened(rules.strip())


def _swaps(box: Box) -> list[str]:
    """The Nomads' deals. One that can be made both ways is listed once."""
    swaps: list[str] = []
    for deal in range(MENU_START[Menu.TRADE], MENU_START[Menu.TRADE + 1]):
        swap = deal_text(box, deal, brief=True)
        if (reverse := " -> ".join(reversed(swap.split(" -> ")))) in swaps:
            swaps[swaps.index(reverse)] = reverse.replace("->", "<->")
        else:
            swaps.append(swap)
    return swaps
