"""What the text and the picture both read off the table. Only `Secrets` holds anything hidden."""

from collections.abc import Sequence
from dataclasses import dataclass

from anachrony_env.arguments import whole_number
from anachrony_env.errors import AnachronyError
from anachrony_env.game import Game
from anachrony_env.io.spelling import printable
from anachrony_env.native.record import NONE, labels
from anachrony_env.render.words import cards, terms
from anachrony_env.render.words.decisions import decision_text
from anachrony_env.render.words.moves import warp_text
from anachrony_env.render.words.opponents import opponent_words
from anachrony_env.render.words.terms import counted, listing, seat_name, tally, title
from anachrony_env.rules import names
from anachrony_env.rules.holdings import perk
from anachrony_env.rules.modules import adventures, drafts
from anachrony_env.rules.names import Score
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.vocabulary import Perk


@dataclass(frozen=True)
class Secrets:
    """What a viewer can see of one seat's sealed Warp and draft cards."""

    warp: str
    hand: list[str]
    picks: list[str]


def checked_viewer(game: Game, seat: int | None) -> int | None:
    return None if seat is None else whole_number("seat", seat, 0, game.state.seat_count - 1)


def checked_names(game: Game, players: Sequence[str] | None) -> list[str]:
    """One printable name for each seat, empty where there is none."""
    if players is not None and (isinstance(players, str) or len(players) != game.config.players):
        raise AnachronyError(f"players: expected {counted(game.config.players, 'name')}")
    given = [printable(str(name)) for name in players or ()]
    return given + [""] * (game.state.seat_count - len(given))


def secrets_of(game: Game, seat: int, viewer: int | None) -> Secrets:
    state, sealed = game.state, game.state.players[seat].sealed_warp
    if seat != viewer:
        return Secrets("" if sealed == NONE else "hidden", [], [])
    hand, picks = [], []
    for card in range(drafts.CARDS if state.draft.kind != NONE else 0):
        if drafts.picker(state, card) == seat:
            picks.append(_draft_card(game, card))
        elif drafts.rounds_seen(state, seat, card) >> max(0, state.draft.round - 1):
            hand.append(_draft_card(game, card))
    return Secrets("" if sealed == NONE else warp_text(game, sealed), hand, picks)


def _draft_card(game: Game, card: int) -> str:
    if game.state.draft.kind == names.DraftKind.STARTING_ASSETS:
        return cards.asset_card_text(game.box, card)
    return cards.condition_name(card)


def heading(state: State) -> str:
    return f"Era {state.era}: {terms.PHASES[state.phase]}"


def prompt(game: Game) -> str:
    """Who is to move and what they are asked, or the result."""
    if game.seat >= 0:
        return f"{seat_name(game.state, game.seat)}: {decision_text(game)}"
    return decision_text(game)


def under_way(game: Game) -> list[str]:
    """The dice, bill or Adventure cards of an Action that is not finished."""
    state, notes = game.state, []
    faces = ((state.dice.shape, terms.SHAPES), (state.dice.icon, terms.ICONS))
    if dice := [words[face] for face, words in faces if face != NONE]:
        notes.append(f"Research dice: {listing(dice)}")
    if bill := tally(state.bill, terms.ASSETS):
        notes.append(f"To pay: {listing(bill)}")
    if hand := adventure_hand(state):
        drawn = listing(map(terms.card_name, hand))
        notes.append(f"Adventure with Power {state.pioneers.power} and a die: {drawn}")
    return notes


def adventure_hand(state: State) -> list[int]:
    hand = list(state.pioneers.hand)[: state.pioneers.hand_count]
    return [names.FIRST_ADVENTURE + card for card in hand]


def deck_size(state: State, deck: int) -> int:
    return adventures.unseen_cards(state.pioneers, deck) + state.pioneers.decks[deck].returned_count


def adventures_of(state: State, seat: int) -> list[int]:
    owners = enumerate(state.pioneers.owner)
    return [names.FIRST_ADVENTURE + card for card, owner in owners if owner == seat]


def badges(game: Game, seat: int) -> list[str]:
    state, me = game.state, game.state.players[seat]
    marks = {
        "winner": seat in game.winners(),
        "to move": game.seat == seat,
        "First Player": state.first_player == seat,
        "passed": me.passed,
    }
    return [mark for mark, applies in marks.items() if applies]


def is_laid_out(state: State, seat: int) -> bool:
    """With chance driven by hand, a seat has no board until its Path is dealt."""
    return seat >= state.player_count or state.players[seat].path != NONE


def busy_workers(me: Player) -> list[int]:
    return [sum(fate[worker] for fate in me.busy) for worker in names.Worker]


def breakthroughs_of(me: Player) -> list[int]:
    return [tile for tile, copies in enumerate(me.breakthroughs) for _ in range(copies)]


def paradox_limit(game: Game, seat: int) -> int:
    extra = perk(game.state.players[seat], Perk.PARADOX_LIMIT)
    return game.box.main.paradox_limit + (extra if seat < game.state.player_count else 0)


def warps_on(state: State, seat: int, era: int) -> list[int]:
    return [tile for tile, placed in enumerate(state.players[seat].warps) if placed == era]


def score_rows(game: Game) -> list[tuple[str, list[int]]]:
    """The score sheet: each line with every seat's VP, and the total last."""
    sheet = game.score_sheet()
    own = {"endgame_conditions": opponent_words(game).goals}
    rows = [(own.get(line, title(line)), [vp[line] for vp in sheet]) for line in labels(Score)]
    return [*rows, ("Total", game.scores())]


def is_kept(state: State, adventure_card: int) -> bool:
    """Whether an Adventure's owner took its lasting benefit."""
    return state.pioneers.benefit[adventure_card - names.FIRST_ADVENTURE]
