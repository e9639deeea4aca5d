"""When a game will end, and afterwards why it did and how it was decided."""

from anachrony_env.game import Game
from anachrony_env.native.record import NONE
from anachrony_env.render.words import cards
from anachrony_env.render.words.impact import impact_of
from anachrony_env.render.words.opponents import opponent_words
from anachrony_env.render.words.terms import counted, listing, seat_name
from anachrony_env.rules import hooks
from anachrony_env.rules.clean_up import capital_has_collapsed
from anachrony_env.rules.counts import count
from anachrony_env.rules.engine import take_next_task
from anachrony_env.rules.names import CAPITAL_HEXES, ERAS, Asset, Phase
from anachrony_env.rules.scoring import leads_in, resources
from anachrony_env.rules.state import State
from anachrony_env.rules.tasks import queue
from anachrony_env.rules.vocabulary import Do

_FEW_HEXES = 3
_NO_BEARING_ON_THE_END = {
    Do.REVEAL_BUILDING,
    Do.REVEAL_EXPERIMENT,
    Do.ROLL_TRAJECTORY,
    Do.DRAW_COLLAPSING_TILE,
}


def _free_capital_hexes(state: State) -> int:
    hexes = list(state.hexes)[:CAPITAL_HEXES]
    return sum(not spot.closed and spot.occupant == NONE for spot in hexes)


def _why_last_era(game: Game) -> str | None:
    """None if the present Era is not certain to be the last. Era 7 needs no reason."""
    if game.state.era == ERAS:
        return ""
    if impact_of(game).status == "averted":
        return ", as Earth is saved"
    if game.state.impacted and not _free_capital_hexes(game.state):
        return ", as every Capital hex is taken or gone"
    return None


def era_warning(game: Game) -> str:
    """That this Era is the last, or is a few placements from it, or has had its fate sealed."""
    state, free = game.state, _free_capital_hexes(game.state)
    if game.is_over:
        return ""
    if (reason := _why_last_era(game)) is not None:
        return f"This is the last Era{reason}"
    if impact_of(game).status == "sealed":
        return "The Impact strikes at the end of this Era, as Earth's fate is sealed"
    if not state.impacted or free > _FEW_HEXES or state.phase == Phase.CLEAN_UP:
        return ""
    hexes_left = "last Capital hex is" if free == 1 else f"last {free} Capital hexes are"
    return f"This Era is the last if the {hexes_left} taken"


def turning_point(game: Game, move: int) -> str:
    """What a legal move does to the Impact or to the game's end, whatever the dice then show."""
    if game.is_chance or game.state.phase < Phase.ACTION_ROUNDS:
        return ""
    after = game.clone()
    after.state.manual_chance = True
    after.step(move)
    was, now = impact_of(game).status, impact_of(after).status
    is_last_era = after.era == game.era and _why_last_era(after) is not None
    while is_last_era and after.is_chance and after.state.task.kind in _NO_BEARING_ON_THE_END:
        after.step(after.legal_actions()[0])
    if now == "averted" != was:
        return "saves Earth and ends the game" + " after this Era" * (not after.is_over)
    if after.is_over:
        return "ends the game"
    if now == "sealed" != was:
        return "seals Earth's fate, so the Impact strikes at the end of this Era"
    if not is_last_era:
        return "ends the Era, and the Impact strikes" * (now == "struck" != was)
    if _why_last_era(game) is None:
        return "ends the game after this Era"
    return "your last turn of the game" * _is_last_turn(game, after)


def _is_last_turn(game: Game, after: Game) -> bool:
    """Whether the mover has passed, or will have no other choice. It uses `after` up."""
    state, seat = after.state, game.seat
    if game.state.phase == Phase.CLEAN_UP:
        return all(task.seat != seat for task in (state.task, *list(state.stack)[: state.depth]))
    if state.turn_seat == seat:
        return False
    if state.players[seat].passed:
        return True
    state.water_paid = False
    queue(state, Do.TURN, seat)
    return not take_next_task(state, after.box)


def why_it_ended(game: Game) -> str:
    state = game.state
    if state.doomsday.earth_saved:
        return f"The game ended in Era {state.era}, as Earth was saved"
    if state.era < ERAS and capital_has_collapsed(state):
        return f"The game ended in Era {state.era}, as the last Capital hex collapsed"
    return f"The game ended after Era {state.era}, the last on the Timeline"


def tie_break(game: Game) -> str:
    """Empty unless several seats have the most VP."""
    state, scores, winners = game.state, game.scores(), game.winners()
    tied = [seat for seat, vp in enumerate(scores) if vp == max(scores)]
    if len(tied) == 1:
        return ""
    start = f"{' and '.join(seat_name(state, seat) for seat in tied)} tie on {max(scores)} VP"
    if hooks.OPPONENT_WINS_TIES(state.options, state):
        return f"{start}, and the {seat_name(state, winners[0])} wins a tie"
    if len(winners) == len(tied):
        return f"{start}, on Water and on Resources"
    water = {seat: state.players[seat].stock[Asset.WATER] for seat in tied}
    level = [seat for seat in tied if water[seat] == max(water.values())]
    if level == winners:
        return f"{start}, and Water decides: {_standings(game, water)}"
    held = {seat: resources(state.players[seat]) for seat in level}
    return f"{start}. Water does not settle it, so Resources decide: {_standings(game, held)}"


def _standings(game: Game, amounts: dict[int, int]) -> str:
    return listing(f"{seat_name(game.state, seat)} {amount}" for seat, amount in amounts.items())


def conditions_in_play(game: Game) -> dict[int, list[int]]:
    """Each Endgame Condition, with the seats that now lead in it."""
    state, box = game.state, game.box
    seats = range(state.player_count if state.phase != Phase.SETUP else 0)
    return {
        card: [seat for seat in seats if leads_in(state, box, seat, box.conditions[card].count)]
        for card, in_play in enumerate(state.conditions)
        if in_play
    }


def goals_scored(game: Game) -> list[str]:
    """A sentence for each Endgame Condition or Solo Objective."""
    state, box, lines = game.state, game.box, []
    scored = [0] * state.player_count
    for card, leaders in conditions_in_play(game).items():
        printed = box.conditions[card]
        who = " and ".join(seat_name(state, seat) for seat in leaders)
        best = count(state, box, leaders[0], printed.count)
        lines.append(f"{cards.condition_name(card)}: {printed.vp} VP for {who}, with {best}")
        for seat in leaders:
            scored[seat] += printed.vp
    for objective in opponent_words(game).objectives(game):
        lines.append(f"Solo Objective {objective}")
        scored[0] += objective.vp
    for seat, sheet in enumerate(game.score_sheet()[: state.player_count]):
        if extra := sheet["endgame_conditions"] - scored[seat]:
            more = counted(extra, "VP")
            lines.append(f"Forgotten Time Capsule: {more} more for {seat_name(state, seat)}")
    return lines


def ending(game: Game) -> list[str]:
    """The sentences that explain a finished game. Empty until then."""
    if not game.is_over:
        return []
    return [
        f"{text}." for text in (why_it_ended(game), *goals_scored(game), tie_break(game)) if text
    ]
