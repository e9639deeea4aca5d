"""Runs the game for either face: plays the agents, saves each move, undoes and gives hints."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agents import Agent
from agents.policy import PolicyAgent
from agents.search.planner import Planner
from anachrony_app.table.match import Match
from anachrony_app.table.roster import Roster, is_human
from anachrony_app.table.save import start_afresh
from anachrony_env import AnachronyError, Game, GameConfig, action_id
from anachrony_env.records import GameRecord
from anachrony_env.runtime.arguments import checked_seed

HINTED_MOVES = 5


@dataclass(frozen=True)
class Hint:
    adviser: str
    moves: dict[int, str]
    """The best first, each with its value in words. That is empty if the agent gives none."""


class Host:
    """A move counts only once it is saved, so the table never runs ahead of its file."""

    def __init__(self, roster: Roster, file: Path) -> None:
        self.roster, self.file = roster, file
        self.match: Match | None = None
        self.ticket = secrets.token_hex(16)
        """Changes with every move, undo and restart. A page sends back the one it was made with."""
        self._seated: dict[int, Agent] = {}
        self._replies: dict[tuple[int, ...], int] = {}

    @property
    def current(self) -> Match:
        if self.match is None:
            raise AnachronyError("no game has been started")
        return self.match

    def resume(self) -> None:
        """Take up the saved game, if there is one. A save that is refused is left as it is."""
        if self.file.exists():
            record = GameRecord.load(self.file)
            try:
                match = Match.of(record)
                self._seat(match, {} if match.game.is_over else self._agents_of(record))
            except AnachronyError as error:
                raise AnachronyError(f"{self.file}: {error}") from None

    def start(self, config: GameConfig, players: Sequence[str], seed: int | None) -> str:
        """Begin a game, where an empty name is the strongest agent. Says where the old one went."""
        players = [player or self.roster.strongest(config) for player in players]
        record = GameRecord.from_actions(config, checked_seed(seed), [], players)
        match, seated = Match.of(record), self._agents_of(record)
        kept = start_afresh(self.file, record)
        self._seat(match, seated)
        return f"The previous save is kept as {kept}" if kept else ""

    def _agents_of(self, record: GameRecord) -> dict[int, Agent]:
        return {
            seat: self.roster.agent(player, record.config).with_seed(_seed(record.seed, seat))
            for seat, player in enumerate(record.players)
            if not is_human(player)
        }

    def _seat(self, match: Match, seated: dict[int, Agent]) -> None:
        self.match, self._seated, self._replies = match, seated, {}
        self.ticket = secrets.token_hex(16)

    def play(self, name: str) -> None:
        """A person's action, by name."""
        match = self._persons_turn()
        self._commit(match.after(action_id(name)))

    def let_agents_play(self) -> None:
        """Up to a person's next choice. If an agent fails, the moves before it stand."""
        while (match := self.current).awaits_agent:
            seat, history = match.game.seat, match.record.moves
            if seat not in self._seated:  # A finished game was loaded, and then undone.
                self._seated = self._agents_of(match.record)
            # After an undo the same move gets the same reply, even from a bot that is not seeded.
            if history not in self._replies:
                agent = self._seated[seat]
                with _consulted(agent, match) as seen:
                    self._replies[history] = _legal(match.game, agent.act(seen))
            self._commit(match.after(self._replies[history]))

    def undo(self) -> None:
        """Go back to the last choice of a person. Everything before that stays as it was."""
        if self.current.earlier is None:
            raise AnachronyError("there is no move of yours to undo")
        self._commit(self.current.earlier)

    def hint(self) -> Hint:
        match = self._persons_turn()
        name = self.roster.adviser(match.record.config)
        agent = self.roster.agent(name, match.record.config).with_seed(0)
        with _consulted(agent, match) as seen:
            if not (values := agent.action_values(seen)):
                return Hint(name, {_legal(match.game, agent.act(seen)): ""})
        form = "{:.0%}" if isinstance(agent, PolicyAgent) else "{:.1f}"
        form += " VP" * isinstance(agent, Planner)
        best = sorted(values, key=lambda move: -values[move])[:HINTED_MOVES]
        return Hint(name, {move: form.format(values[move]) for move in best})

    def _persons_turn(self) -> Match:
        match = self.current
        if not match.awaits_person:
            raise AnachronyError(
                "the game is over" if match.game.is_over else "it is not your turn"
            )
        return match

    def _commit(self, match: Match) -> None:
        match.record.save(self.file)
        self.match, self.ticket = match, secrets.token_hex(16)


def _seed(*parts: int) -> int:
    return int(np.random.SeedSequence(parts).generate_state(1)[0])


@contextmanager
def _consulted(agent: Agent, match: Match) -> Iterator[Game]:
    """The copy that an agent may see. Its dice depend only on the seed and the move's number."""
    game, record = match.game, match.record
    agent.rng = np.random.default_rng(_seed(record.seed, game.seat, 1 + len(record.moves)))
    seen = game.determinize(game.seat, agent.next_seed())
    seen.state.manual_chance = False
    try:
        yield seen
    except Exception as error:  # A user's own bot can raise anything.
        cause = error if isinstance(error, AnachronyError) else repr(error)
        raise AnachronyError(f"{agent.name} failed: {cause}") from error


def _legal(game: Game, action: int | str) -> int:
    game.clone().step(action)
    return action_id(action) if isinstance(action, str) else int(action)
