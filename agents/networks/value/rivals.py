"""The counts that every way of valuing a leaf needs."""

from anachrony_env.encoding.features.seat_summary import SeatSummary
from anachrony_env.native.record import Array, Record, array, clear, number, scratch
from anachrony_env.rules.box import Box
from anachrony_env.rules.counts import count
from anachrony_env.rules.names import CONDITIONS, ERAS, Phase, Score
from anachrony_env.rules.paradox import warps_on
from anachrony_env.rules.scoring import score
from anachrony_env.rules.state import Player, State
from anachrony_env.rules.vocabulary import Do


class Rivals(Record):
    """What the other seats hold. It cannot change during a lookahead, so it is counted once."""

    most_warps: Array[int] = array(ERAS, number(0, 9))  # on each Era's tile
    best_count: Array[int] = array(CONDITIONS, number(0, 2**20))


def count_rivals(game: State, box: Box, seat: int, rivals: Rivals) -> None:
    clear(rivals)
    for other in range(game.seat_count):
        if other == seat:
            continue
        for index in range(game.era):
            tiles = warps_on(game.players[other], index + 1)
            rivals.most_warps[index] = max(rivals.most_warps[index], tiles)
        for condition, in_play in enumerate(game.conditions):
            if in_play:
                held = count(game, box, other, box.conditions[condition].count)
                rivals.best_count[condition] = max(rivals.best_count[condition], held)


def condition_lead(game: State, box: Box, seat: int, rivals: Rivals, condition: int) -> int:
    return count(game, box, seat, box.conditions[condition].count) - rivals.best_count[condition]


class WarpsByEra(Record):
    tiles: Array[int] = array(ERAS + 1, number(0, 9))


def paradox_rolls(me: Player, rivals: Rivals) -> int:
    """How often the player would roll, if the Paradox phase came now."""
    mine, rolls = scratch(WarpsByEra), 0
    for era in me.warps:
        mine.tiles[era] += 1
    for era in range(1, ERAS + 1):
        rolls += mine.tiles[era] >= max(1, rivals.most_warps[era - 1])
    return rolls


def keeps_the_turn(leaf: State) -> bool:
    return leaf.depth > 0 and leaf.stack[leaf.depth - 1].kind == Do.TURN


def settled_score(game: State, box: Box, seat: int) -> int:
    """The score without the two lines that only the end of the game settles."""
    total = 0
    for line in range(Score.TIMELINE):
        total += score(game, box, seat, line)
    return total


def settled_in(game: State, summary: SeatSummary) -> int:
    """A player's `settled_score`, from the features' summary of the seat."""
    return 0 if game.phase == Phase.SETUP else summary.vp - summary.lines[Score.TIMELINE]
