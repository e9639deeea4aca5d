"""What each decision of one game cost.

Three independent sets of luck pick the best move, screen it against the move played, and measure
the loss. Only the last counts, so a lucky pick never inflates a loss, and a game's losses add up
to what the judge would have gained.
"""

from dataclasses import dataclass

import numpy as np

from agents.measuring.statistics.estimates import mean
from agents.reviewing.games import ReviewedGame, ReviewedMove
from agents.reviewing.habits import habit_of, kind_of
from agents.reviewing.judge import Judge
from agents.scores import margins_of
from anachrony_env import Game
from anachrony_env.records import GameRecord
from anachrony_env.render.words.moves import line_text, move_name
from anachrony_env.rules.moves import MOVE_NAMES

SCREENING_ROLLOUTS = 8
"""They end with the next Era's first turn, so they are cheap and steady, but overstate a loss."""
ERAS_AHEAD = 3
"""By then the network has forgotten why it picked its move. Going on would mostly add noise."""
SUSPICIOUS = 0.5
"""In VP, by the screening."""
PRIME_SUSPECTS = 6
"""So many of a player's moves get more rollouts, by the factor `CLOSER_LOOK`."""
CLOSER_LOOK = 4
LEAST_MISTAKE = 1.0
"""In VP."""


@dataclass(frozen=True)
class ReviewJob:
    """One game to review."""

    record: GameRecord
    name: str
    seats: tuple[int, ...]
    rollouts: int
    seed: int


class _Decision:
    """A move, with the judge's own and a first look at the difference."""

    def __init__(self, judge: Judge, number: int, game: Game, played: int, seed: int) -> None:
        # The key holds nothing that the player could not see.
        luck = np.random.default_rng([game.key(), seed])
        self.pick_seed, screen_seed, self.measure_seed = luck.integers(2**62, size=3).tolist()
        self.number = number
        self.game = game
        self.played = played
        self.best = judge.best_move(game, self.pick_seed)
        self.screened = np.zeros(1)
        if self.best != played:
            self.screened = judge.gains(
                game, self.best, over=played, rollouts=SCREENING_ROLLOUTS, eras=1, seed=screen_seed
            )
        self.suspicion = float(self.screened.mean())


def review_game(judge: Judge, job: ReviewJob) -> ReviewedGame:
    record = job.record
    decisions = [
        _Decision(judge, number, game, move, job.seed)
        for number, (game, move) in enumerate(record.replay(), 1)
        if game.seat in job.seats
    ]
    suspects = [decision for decision in decisions if decision.suspicion >= SUSPICIOUS]
    suspects.sort(key=lambda decision: -decision.suspicion)
    prime_suspects = [
        suspect
        for seat in job.seats
        for suspect in [own for own in suspects if own.game.seat == seat][:PRIME_SUSPECTS]
    ]
    moves = [_measured(judge, job, each, is_prime=each in prime_suspects) for each in decisions]
    end = record.last_position()
    margins = margins_of(np.array(end.scores(), float))[: record.config.players]
    return ReviewedGame(
        name=job.name,
        players=record.players,
        seats=job.seats,
        margins=tuple(margins.round(3).tolist()) if end.is_over else None,
        moves=tuple(moves),
        events=tuple(judge.luck(record)),
    )


def _measured(judge: Judge, job: ReviewJob, decision: _Decision, is_prime: bool) -> ReviewedMove:
    game = decision.game
    played = decision.played
    best = decision.best
    rollouts = 0
    gains = np.zeros(2)
    # Moves that always lead to one position, as the same Actions in another order do, are equal.
    if decision.screened.any():
        rollouts = job.rollouts * (CLOSER_LOOK if is_prime else 1)
        gains = judge.gains(
            game, best, over=played, rollouts=rollouts, eras=ERAS_AHEAD, seed=decision.measure_seed
        )
    loss = mean(list(enumerate(gains.tolist())))
    low = loss.value if loss.low is None else loss.low
    high = loss.value if loss.high is None else loss.high
    # Of a game's many harmless moves, one in forty has an interval above 0 by chance.
    least_low = 0 if decision.suspicion >= SUSPICIOUS else LEAST_MISTAKE
    rest = judge.rest_of_turn(game, best, decision.pick_seed)
    return ReviewedMove(
        game=job.name,
        number=decision.number,
        seat=game.seat,
        player=job.record.players[game.seat],
        era=game.era,
        kind=kind_of(game),
        played=MOVE_NAMES[played],
        best=MOVE_NAMES[best],
        rest_of_turn=tuple(MOVE_NAMES[move] for move in rest),
        loss=round(loss.value, 3),
        low=round(low, 3),
        high=round(high, 3),
        standard_error=round(float(gains.std(ddof=1) / np.sqrt(len(gains))), 3),
        rollouts=rollouts,
        is_mistake=loss.value >= LEAST_MISTAKE and low > least_low,
        habit=None if best == played else habit_of(game, played, best, rest),
        played_text=move_name(game, played),
        best_text=line_text(game, [best, *rest]),
    )
