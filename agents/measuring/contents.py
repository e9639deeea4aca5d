"""What results hold, and what a result file stores."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import Field

from agents.matches.ladder import Rung
from agents.matches.outcomes import (
    MAX_AGENTS,
    MAX_SETUPS,
    Count,
    Failure,
    GameResult,
    SeatLuck,
    Seed,
    Text,
)
from agents.matches.stored import RecordedSetup
from agents.measuring.adaptations import Adaptation
from agents.measuring.migrations import with_origins
from agents.measuring.reports.tables import SETUPS
from agents.measuring.statistics.samples import entries_of
from agents.measuring.statistics.sequential import Verdict
from agents.transcripts import USAGE
from anachrony_env import AnachronyError
from anachrony_env.errors import unknown

Measurement: TypeAlias = Literal["solo", "ladder", "arena", "study"]


@dataclass(frozen=True)
class ResultContents:
    """The games of a measurement, and how they came about. `Results` works out what they show."""

    kind: Measurement
    """`"solo"`, `"ladder"`, `"arena"` or `"study"`."""
    version: Text
    """The release of anachrony that played the games."""
    suite_version: Count | None
    """Of the opponent's suite, or of the ladder."""
    agents: Annotated[tuple[Text, ...], Field(min_length=1, max_length=MAX_AGENTS)]
    """The agents' names."""
    setups: Annotated[tuple[RecordedSetup, ...], Field(min_length=1, max_length=MAX_SETUPS)]
    """Each has a `config`, and the `fingerprint` and `stand_ins` of its component values."""
    seeds: tuple[Seed, Seed]
    """The lowest and the highest that were played."""
    planned: Count
    """How many games the run was to play."""
    games: tuple[GameResult, ...] = field(repr=False)
    """The finished games."""
    failures: tuple[Failure, ...] = field(repr=False)
    """The games in which an agent failed."""
    seconds: dict[Text, Annotated[float, Field(ge=0, le=1e12)]] = field(compare=False)
    """The CPU time of each agent's moves in the finished games."""
    rungs: tuple[Rung, ...] = ()
    """Of a ladder: the rung that each setup is."""
    time_limit: Annotated[float, Field(gt=0)] | None = None
    """The seconds that were allowed for one move."""
    built_in: dict[Text, Text] = field(default_factory=dict)
    """For each agent that is an unchanged built-in one, its lasting name."""
    only: Seed | None = None
    """The one seed of its run that was asked for."""
    remarks: tuple[Text, ...] = ()
    """The caveats that the games do not show, such as a network outside its training."""
    checksums: dict[Text, Text | None] = field(default_factory=dict, compare=False)
    """For each agent, the SHA-256 of its weights or its code, or None if it has neither."""
    machines: tuple[dict[Text, Text], ...] = field(default=(), compare=False)
    """The `processor`, the `platform` and the packages' versions, wherever games were played."""
    deal_leaders: bool | None = False
    """Whether a study dealt the Leaders. Earlier releases did not say."""
    adaptations: dict[Text, Adaptation | None] = field(default_factory=dict)
    """In a study whose agents were to adapt, how each was fine-tuned. None if it cannot learn."""
    judge: Text | None = None
    """The frozen agent that judged the luck, if the run had `adjust_luck`."""
    luck: dict[Count, tuple[SeatLuck, ...]] = field(default_factory=dict, repr=False)
    """By each game's number, the luck of each of its seats."""
    verdict: Verdict | None = None
    """What the sequential test found, if the run had `until_decided`."""

    def __post_init__(self) -> None:
        rungs = len(self.setups) if self.kind == "ladder" else 0
        if len(self.rungs) != rungs or (not rungs and len(self.setups) > len(SETUPS)):
            raise AnachronyError("a ladder has a setup for each rung, and others have one or two")
        if any(game.setup >= len(self.setups) for game in self.counted_games):
            raise AnachronyError("a game names a setup that is not there")
        games = self.counted_games if self.judge else ()
        if any(len(self.luck.get(g.number, ())) <= s.seat for g in games for s in g.seats):
            raise AnachronyError("luck: it lacks a seat of a game")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(with_origins(state) | state)

    @cached_property
    def counted_games(self) -> list[GameResult]:
        """The finished games, and the losses that the failed ones count as."""
        forfeits = [failure.forfeit for failure in self.failures if failure.forfeit]
        return sorted([*self.games, *forfeits], key=lambda game: game.number)

    @property
    def missing(self) -> int:
        """How many games a run that stopped did not play."""
        return max(self.planned - len(self.games) - len(self.failures), 0)

    @property
    def is_comparison(self) -> bool:
        """Whether this is a study of two setups."""
        return len(self.setups) > 1 and not self.rungs

    @property
    def setup_names(self) -> Sequence[str]:
        """What the tables call each of `setups`."""
        return [f"rung {rung.number}" for rung in self.rungs] or SETUPS[: len(self.setups)]

    def milliseconds_per_move(self) -> dict[str, float]:
        """Each agent's CPU time for a move, on the thread that played the game."""
        moves: Counter[str] = Counter()
        for _, seat in entries_of(self.games):
            moves[seat.agent] += seat.counts.get("moves", 0)
        return {
            name: 1000 * taken / moves[name] for name, taken in self.seconds.items() if moves[name]
        }

    def usage(self, agent: str | None = None) -> dict[str, int]:
        """The `calls`, `prompt_characters` and `reply_characters` of a text `agent`, or of all."""
        self._require_agent(agent)
        seats = [seat for _, seat in entries_of(self.counted_games) if agent in (None, seat.agent)]
        return {key: sum(seat.counts.get(key, 0) for seat in seats) for key in USAGE}

    def _require_agent(self, agent: object) -> None:
        if agent is not None and agent not in self.agents:
            raise AnachronyError(unknown("agent", agent, self.agents))
