"""Plays one game, and never lets an agent see the live one."""

import hashlib
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import thread_time
from typing import NamedTuple

from agents.base import Agent, chosen_id
from agents.matches.outcomes import Failure, GameResult, printable, revealed_tiles, seat_results
from agents.matches.schedules import ScheduledGame
from anachrony_env import ACTION_NAMES, Game, IllegalActionError
from anachrony_env.records import GameRecord

MAX_MOVES = 5_000
"""Several times the longest real game, so that an agent that goes round in circles is stopped."""


class PlayedGame(NamedTuple):
    result: GameResult | Failure
    seconds: list[float]
    """The CPU time of each seat's moves."""
    actions: list[int]
    record: str | None


class AbandonedError(Exception):
    """The run is over, so this game is no longer wanted."""


def private_seed(seed: int, purpose: int) -> int:
    """A seed that is derived from the game's, and from which its dice cannot be worked out."""
    digest = hashlib.blake2b(f"{seed} {purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) >> 2


@dataclass(frozen=True)
class Referee:
    """A result depends only on its `ScheduledGame`, so any thread or machine can play it."""

    agents: Mapping[str, Agent]
    records: bool = False

    def play_all(self, job: Sequence[tuple[int, ScheduledGame]]) -> list[PlayedGame]:
        return [self.play(number, scheduled) for number, scheduled in job]

    def play(
        self, number: int, scheduled: ScheduledGame, stopped: Callable[[], bool] = bool
    ) -> PlayedGame:
        config, seed, lineup, setup = scheduled
        game = Game(config, seed, "numba")
        actions: list[int] = []
        by_seat: list[list[int]] = [[] for _ in lineup]
        seconds = [0.0] * len(lineup)
        redraw, players = private_seed(seed, -1), []
        result: GameResult | Failure
        try:
            for seat, name in enumerate(lineup):
                players.append(self.agents[name].with_seed(private_seed(seed, seat)))
            seat, clock = game.seat, thread_time()
            while seat >= 0:
                if stopped():
                    raise AbandonedError
                if len(actions) == MAX_MOVES:
                    raise IllegalActionError(f"the game is not over after {MAX_MOVES:,} moves")
                action = players[seat].act(game.determinize(seat, redraw + len(actions)))
                game.step(action)
                actions.append(chosen_id(action))
                by_seat[seat].append(actions[-1])
                # This clock ignores other threads, but is too slow to read at every move.
                if (following := game.seat) != seat:
                    before, clock = clock, thread_time()
                    seconds[seat] += clock - before
                    seat = following
        except AbandonedError:
            raise
        except (Exception, SystemExit) as error:
            history = tuple(ACTION_NAMES[action] for action in actions)
            cause = _describe(error)
            result = Failure(number, seed, lineup[seat], seat, cause, config.to_dict(), history)
        else:
            result = GameResult(
                *(number, seed, 1 if setup else 0),
                difficulty=config.difficulty if config.players == 1 else None,
                eras=game.state.era,
                moves=len(actions),
                revealed=revealed_tiles(game),
                seats=seat_results(game, lineup, by_seat),
            )
        record = None
        if self.records:
            record = GameRecord.from_actions(config, seed, actions, lineup).to_json()
        return PlayedGame(result, seconds, actions, record)


def _describe(error: BaseException) -> str:
    text = f"{type(error).__name__}: {error}"
    if isinstance(error, IllegalActionError):
        return printable(text)
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return printable(f"{text:.400} ({Path(frame.filename).name}, line {frame.lineno})")
