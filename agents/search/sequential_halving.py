"""Sequential halving: which moves get the rollouts of a search.

Each round tries its candidates in the same redrawn games, or *worlds*, so that luck cancels
between them, and then drops the worse half. These functions run both compiled and as they are.
"""

from agents.search.lookahead.move_values import WORST, MoveValues
from anachrony_env.native.record import Record, number, real
from anachrony_env.rules.state import MAX_OPTIONS


class Budget(Record):
    simulations: int = number(1, 1_000_000)  # for one move
    candidates: int = number(1, MAX_OPTIONS)
    window: float = real()  # moves that look this much worse than the best are not searched
    turns: int = number(1, 99)  # a rollout ends after this many own turns, or with the Era
    eras: int = number(0, 99)  # if not 0, it ends instead at the mover's first turn so many Eras on
    breadth: int = number(1, 10_000)  # at most, of the lookaheads inside a rollout
    rival_temperature: float = real()  # in VP; with 0, the other seats play their best moves
    prior: float = real()  # a move's value before the search counts as this many rollouts


class Halving(Record):
    """It starts zeroed, but for the moves and their prior values in `ranked`."""

    ranked: MoveValues  # its count is that of the candidates, and the dropped moves follow them
    moves: int = number(0, MAX_OPTIONS)
    leader_value: float = real()  # that of the first candidate, when the round began
    rounds: int = number(0, 7)
    round: int = number(0, 7)
    worlds: int = number(0, 1_000_000)
    worlds_left: int = number(0, 1_000_000)  # in this round


def make_budget(simulations: int, **fields: float) -> Budget:
    budget = Budget()
    budget.simulations = simulations
    for name, value in fields.items():
        setattr(budget, name, value)
    return budget


def candidates_for(rollouts: int, most: int) -> int:
    return min(max(2, rollouts // 2), most)


def keep_best(halving: Halving, most: int, window: float) -> None:
    """Sort the `most` best candidates to the front, and drop the others and those far behind."""
    ranked = halving.ranked
    kept = 0
    while kept < min(most, ranked.count):
        for other in range(kept + 1, ranked.count):
            if ranked.values[other] > ranked.values[kept]:
                ranked.moves[kept], ranked.moves[other] = ranked.moves[other], ranked.moves[kept]
                value = ranked.values[kept]
                ranked.values[kept] = ranked.values[other]
                ranked.values[other] = value
        if ranked.values[kept] < ranked.values[0] - window:
            break
        kept += 1
    ranked.count = kept
    halving.leader_value = ranked.values[0]


def pick_candidates(budget: Budget, halving: Halving) -> None:
    halving.moves = halving.ranked.count
    keep_best(halving, min(budget.candidates, max(2, budget.simulations)), budget.window)
    while 1 << halving.rounds < halving.ranked.count:
        halving.rounds += 1


def follow_leader(halving: Halving) -> None:
    """A dropped move meets no more luck, so it keeps its distance from the move that beat it."""
    ranked = halving.ranked
    for place in range(ranked.count, halving.moves):
        behind = max(halving.leader_value - ranked.values[place], 0.0)
        ranked.values[place] = ranked.values[0] - behind


def start_round(budget: Budget, halving: Halving) -> bool:
    """Return false if the search is over."""
    follow_leader(halving)
    if halving.round == halving.rounds:
        return False
    if halving.round > 0:
        keep_best(halving, (halving.ranked.count + 1) // 2, -WORST)
    halving.round += 1
    halving.worlds_left = max(1, budget.simulations // (halving.rounds * halving.ranked.count))
    return True


def start_world(halving: Halving) -> None:
    halving.worlds_left -= 1
    halving.worlds += 1


def add_rollout(budget: Budget, halving: Halving, place: int, value: float) -> None:
    values = halving.ranked.values
    values[place] += (value - values[place]) / (halving.worlds + budget.prior)
