"""What the pending decision asks. It is public, and gives away no secret."""

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.words.effects import effect_text
from anachrony_env.render.words.terms import card_name, seat_name, sentence
from anachrony_env.rules.box import Effect
from anachrony_env.rules.holdings import leader_card
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.state import Player
from anachrony_env.rules.vocabulary import FIRST_CHANCE, Do, Menu

OPPONENT_TURNS = (Do.CHRONOBOT_TURN, Do.REVISED_CHRONOBOT_TURN, Do.CHRONOSSUS_TURN)
# {left} is how many picks remain, when that is more than one.
_ASKS = {
    Do.PICK_RESOURCE: "take a Titanium, Uranium or Gold{left}",
    Do.PAY_RESOURCE: "pay a Titanium, Uranium or Gold{left}",
    Do.LOSE_WORKER: "choose a Worker to lose{left}",
    Do.PICK_EXOSUIT: "choose what to power up{left}",
    Do.SPEND_BREAKTHROUGH: "spend a Breakthrough{left}",
    Do.PICK_LEADER: "choose a Leader{idle}",
    Do.PLACE_ANOMALY: "place an Anomaly",
    Do.REMOVE_ANOMALY: "choose the Anomaly to remove",
    Do.POWER_UP: "power up Exosuits, one slot at a time",
    Do.HYDROCORES: "swap Water and Energy Cores",
    Do.WARP: "choose up to two Warp tiles{secretly}",
    Do.TURN: "take an Action, or pass",
    Do.PICK_WORKER: "choose the Worker to place",
    Do.CAPITAL_ACTION: "choose a Capital Action",
    Do.WORLD_COUNCIL: "copy a Capital Action that has no free hex",
    Do.CONSTRUCT: "choose what to Construct",
    Do.DISCOUNT: "choose a Resource to leave out of the price{left}",
    Do.PAY_BREAKTHROUGHS: "pay the Breakthroughs",
    Do.PLACE_SUPERPROJECT: "choose two spots for the Superproject",
    Do.RECRUIT: "choose a Worker to Recruit",
    Do.RESEARCH: "set a Research die",
    Do.PICK_ICON: "choose the Breakthrough's icon",
    Do.REROLL: "reroll a die, as no such Breakthrough is left",
    Do.MINE: "take a Resource from the Mine pool",
    Do.FOCUS: "move the Focus to a past Era",
    Do.REPAY: "repay a Warp tile of the Era in Focus",
    Do.RETRIEVE_WARP: "take back a Warp tile for free{left}",
    Do.ADVENTURE: "choose an Adventure deck",
    Do.PICK_ADVENTURE: "choose the Adventure to attempt",
    Do.ENLIST: "enlist a Guardian",
    Do.ORDER_WARPS: "choose which Warp tile is placed first",
    Do.DRAFT: "draft a card in secret",
    Do.PAY_EXPERIMENT: "choose how to pay for the Experiment",
}
_MENUS = {
    Menu.TRADE: "trade with the Nomads",
    Menu.RECRUIT_BONUS: "choose a Recruit bonus{left}",
    Menu.SEAL_ANOMALY: "choose how to pay",
    **dict.fromkeys((Menu.ZAIDA, Menu.SAMIRA, Menu.CORNELLA), "use your Leader's ability"),
}


def pending_effect(game: Game) -> str:
    """The pending task, worded as the effect on a card."""
    task, effect = game.state.task, Effect()
    effect.kind, effect.amount, effect.what = task.kind, task.amount, task.what
    return effect_text(game.box, effect)


def decision_text(game: Game) -> str:
    """Such as "Choose the Worker to place (Factory 201)", or who has won."""
    state, task = game.state, game.state.task
    if game.is_over:
        winners = [seat_name(state, seat) for seat in game.winners()]
        return " and ".join(winners) + (" wins" if len(winners) == 1 else " share the win")
    if task.kind in OPPONENT_TURNS:
        return f"The {seat_name(state, task.seat)} takes a turn"
    if task.kind >= FIRST_CHANCE:
        is_roll = Act(ACT_OF[state.legal[0]]).name.endswith("_DIE")
        return "A die is rolled" if is_roll else "A card or a piece is drawn"
    text = f"you may {ask_text(game)}" if task.optional else ask_text(game)
    return sentence(text) + source_text(game)


def ask_text(game: Game) -> str:
    """What a player is to do, such as "enlist a Guardian"."""
    task = game.state.task
    verb = Do(task.kind)
    ask = _MENUS.get(Menu(task.what), "choose one{left}") if verb == Do.CHOOSE else _ASKS.get(verb)
    if not ask or (verb in (Do.CONSTRUCT, Do.RECRUIT, Do.RESEARCH) and task.what != NONE):
        return pending_effect(game)
    return ask.format(
        left=f", {task.amount} to go" if task.amount > 1 else "",
        secretly=" in secret" * (game.state.player_count > 1),
        idle=", who has no ability in this game" * (not leaders_have_abilities(game)),
    )


def leaders_have_abilities(game: Game) -> bool:
    """The Expert level and the No Leader challenge take them away."""
    anyone = Player()
    anyone.leader = 0
    return leader_card(game.state, anyone) != NONE


def deed_text(game: Game) -> str:
    """What a player may do or leave, such as "Construct a Superproject"."""
    is_effect = game.state.task.kind in (Do.CONSTRUCT, Do.RECRUIT, Do.RESEARCH, Do.RETRIEVE_WARP)
    return pending_effect(game) if is_effect else ask_text(game)


def source_text(game: Game) -> str:
    """The card that the pending task comes from, in brackets."""
    card = game.state.task.card
    return "" if card == NONE else f" ({card_name(card)})"
