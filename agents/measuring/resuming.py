"""Whether a run may go on from an earlier one, and which games it need not play again."""

from collections.abc import Iterator, Sequence
from typing import NoReturn

from agents.matches.groups import Group
from agents.matches.outcomes import GameResult
from agents.matches.referee import Referee
from agents.matches.schedules import ScheduledGame
from agents.measuring.merging import KeptGame, difference_between, games_in
from agents.measuring.results import Results
from anachrony_env import AnachronyError

REPLAY_SECONDS = 5
"""A game that took more CPU time is not played again as a check."""


def games_to_reuse(
    file: object, earlier: Sequence[Results], plan: Results, referee: Referee, schedule: Group
) -> list[KeptGame]:
    """The `earlier` games, with their numbers in this schedule, which must have them all."""
    numbers = {game.key: number for number, game in schedule} if earlier else {}
    reused = {}

    def refuse(reason: str) -> NoReturn:
        raise AnachronyError(f"{file}: cannot be resumed, since {reason}")

    for part in earlier:
        if not part.checksums:
            refuse("it is from before results recorded their agents' checksums")
        if difference := difference_between(part, plan):
            refuse(f"it is of another run: {difference}")
        if plan.verdict and not (part.verdict and part.verdict.is_of_test(plan.verdict)):
            refuse("it was not begun with this sequential test")
        for game in games_in(part):
            if game.key not in numbers:
                refuse(
                    f"this run has no game of {' against '.join(game.key.lineup)} on seed "
                    f"{game.key.seed}; give its seed and agents, and at least as many games"
                )
            reused[game.key] = game.numbered(numbers[game.key])
    games = sorted(reused.values(), key=lambda game: game.result.number)
    for changed in _changed_games(games, referee, schedule):
        refuse(f"{' against '.join(changed.lineup)} no longer plays seed {changed.seed} as it did")
    return games


def _changed_games(
    reused: Sequence[KeptGame], referee: Referee, schedule: Group
) -> Iterator[ScheduledGame]:
    """No checksum covers everything, such as a module that a bot imports, so a game is repeated.

    Frozen agents need no check, a model's replies cost money, and a batch's moves may depend on
    the other games in it.
    """
    unchecked = {name for name, agent in referee.agents.items() if not agent.built_in}
    for result, seconds, _ in reused:
        game = schedule[result.number]
        lineup = game[1].lineup
        if unchecked.isdisjoint(lineup) or not isinstance(result, GameResult):
            continue
        is_dear = sum(seconds) > REPLAY_SECONDS or any(referee.agents[n].is_remote for n in lineup)
        if is_dear or referee.is_batched(lineup):
            continue
        unchecked -= {*lineup}
        again = next(referee.play([game])).result
        # If the agents never repeat a game, only their checksums can tell.
        if again != result and again == next(referee.play([game])).result:
            yield game[1]
