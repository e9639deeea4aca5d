"""Runs the game for the browser or the terminal: the agents' moves, saving, undo and hints."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from agents.asking import chosen_id
from agents.base import Agent
from agents.decision import ValueKind
from anachrony_app.table.players import DEFAULT_AGENT, AvailableAgents, is_human
from anachrony_app.table.save import start_afresh
from anachrony_app.table.snapshot import TableSnapshot
from anachrony_env import AnachronyError, Game, GameConfig, GameLog
from anachrony_env.arguments import checked_seed
from anachrony_env.episodes.game_log import log_receiver
from anachrony_env.records import GameRecord
from anachrony_env.render.words.terms import counted

HINTED_MOVES = 5
VALUE_FORMS = {
    ValueKind.PROBABILITY: ("{:.0%}", "Each number is how likely it is to play the move."),
    ValueKind.LEAD: (
        "{:+.1f} VP",
        "Each number is the final lead that it expects for you after the move.",
    ),
    ValueKind.VP: (
        "{:.1f} VP",
        "Each number rates the position after the move. Only the gaps matter.",
    ),
    ValueKind.RATING: (
        "{:.2f}",
        "Each number is its own rating of the move, and higher is better.",
    ),
}
"""How to print an agent's values, and what they mean."""


@dataclass(frozen=True)
class Hint:
    adviser: str
    moves: dict[int, str]
    """The best first, each with its value as text, which is empty if the agent gives no values."""
    meaning: str = ""
    """What the values are."""
    caveats: tuple[str, ...] = ()


class GameController:
    """A move counts only once it is saved, so the table never runs ahead of its file."""

    def __init__(self, available: AvailableAgents, file: Path) -> None:
        self.available, self.file = available, file
        self.snapshot: TableSnapshot | None = None
        self.ticket = secrets.token_hex(16)
        """Changes with every move, undo and restart. A page sends back the one it was made with."""
        self._seated: dict[int, Agent] = {}
        self._replies: dict[tuple[int, ...], int] = {}

    @property
    def current(self) -> TableSnapshot:
        if self.snapshot is None:
            raise AnachronyError("no game has been started")
        return self.snapshot

    @property
    def caveats(self) -> list[str]:
        """Why an agent at this table may play below its strength."""
        record, lines = self.current.record, list[str]()
        for seat, agent in self._seated.items():
            lines += agent.caveats(record.config)
            if agent.fallbacks:
                moves = counted(agent.fallbacks, "move")
                lines.append(f"{record.players[seat]} gave no usable answer for {moves}")
        return list(dict.fromkeys(lines))

    def resume(self) -> None:
        """Take up the saved game, if there is one. A save that is refused is left as it is."""
        if self.file.exists():
            record = GameRecord.load(self.file)
            try:
                snapshot = TableSnapshot.of(record)
                self._seat(snapshot, {} if snapshot.game.is_over else self._agents_of(record))
            except AnachronyError as error:
                raise AnachronyError(f"{self.file}: {error}") from None

    def start(self, config: GameConfig, players: Sequence[str], seed: int | None) -> str:
        """Begin a game, and return a notice of where the old save went.

        An empty name in `players` stands for the default agent.
        """
        players = [player or DEFAULT_AGENT for player in players]
        record = GameRecord.from_actions(config, checked_seed(seed), [], players)
        snapshot, seated = TableSnapshot.of(record), self._agents_of(record)
        kept = start_afresh(self.file, record)
        self._seat(snapshot, seated)
        return f"The previous save is kept as {kept}" if kept else ""

    def _agents_of(self, record: GameRecord) -> dict[int, Agent]:
        return {
            seat: self.available.agent(player, record.config).with_seed(_seed(record.seed, seat))
            for seat, player in enumerate(record.players)
            if not is_human(player)
        }

    def _seat(self, snapshot: TableSnapshot, seated: dict[int, Agent]) -> None:
        self.snapshot, self._seated, self._replies = snapshot, seated, {}
        self.ticket = secrets.token_hex(16)

    def play(self, name: str) -> None:
        """Play a person's action, given by its name."""
        snapshot = self._persons_turn()
        self._commit(snapshot.after(_legal(snapshot.game, name)))

    def let_agents_play(self) -> None:
        """Play up to a person's next choice. If an agent fails, the moves before it stand."""
        while (snapshot := self.current).awaits_agent:
            seat, history = snapshot.game.seat, snapshot.record.moves
            if seat not in self._seated:  # A finished game was loaded, and then undone.
                self._seated = self._agents_of(snapshot.record)
            # After an undo the same move gets the same reply, even from a bot that is not seeded.
            if history not in self._replies:
                agent = _seeded_for_move(self._seated[seat], snapshot)
                with _view_for(agent, snapshot) as seen:
                    self._replies[history] = _legal(snapshot.game, agent.act(seen))
            self._commit(snapshot.after(self._replies[history]))

    def undo(self) -> None:
        """Go back to the last choice of a person. Everything before that stays as it was."""
        if self.current.earlier is None:
            raise AnachronyError("there is no move of yours to undo")
        self._commit(self.current.earlier)

    def hint(self) -> Hint:
        snapshot = self._persons_turn()
        name = self.available.adviser
        agent = self.available.agent(name, snapshot.record.config).with_seed(0)
        agent = _seeded_for_move(agent, snapshot)
        caveats = agent.caveats(snapshot.record.config)
        with _view_for(agent, snapshot) as seen:
            if not (values := agent.action_values(seen)):
                return Hint(name, {_legal(snapshot.game, agent.act(seen)): ""}, caveats=caveats)
        form, meaning = VALUE_FORMS[agent.value_kind]
        best = sorted(values, key=lambda move: -values[move])[:HINTED_MOVES]
        return Hint(name, {move: form.format(values[move]) for move in best}, meaning, caveats)

    def _persons_turn(self) -> TableSnapshot:
        snapshot = self.current
        if not snapshot.awaits_person:
            raise AnachronyError(
                "the game is over" if snapshot.game.is_over else "it is not your turn"
            )
        return snapshot

    def _commit(self, snapshot: TableSnapshot) -> None:
        snapshot.record.save(self.file)
        self.snapshot, self.ticket = snapshot, secrets.token_hex(16)


def _seed(*parts: int) -> int:
    return int(np.random.SeedSequence(parts).generate_state(1)[0])


def _seeded_for_move(agent: Agent, snapshot: TableSnapshot) -> Agent:
    """Its dice depend only on the seed and the move's number, so a resumed game plays on alike."""
    seed = _seed(snapshot.record.seed, snapshot.game.seat, 1 + len(snapshot.record.moves))
    if not agent.has_memory:
        return agent.with_seed(seed)
    agent.seed_games(np.array([seed]))  # a copy would forget the game so far
    return agent


@contextmanager
def _view_for(agent: Agent, snapshot: TableSnapshot) -> Iterator[Game]:
    """The copy that an agent may see."""
    game, record = snapshot.game, snapshot.record
    seen = game.determinize(game.seat, _seed(record.seed, game.seat, len(record.moves), 1))
    seen.state.manual_chance = False
    try:
        if log_receiver(agent):
            GameLog.of(record).tell(agent, game.seat)
        yield seen
    except Exception as error:  # A user's own bot can raise anything.
        cause = error if isinstance(error, AnachronyError) else repr(error)
        raise AnachronyError(f"{agent.name} failed: {cause}") from error


def _legal(game: Game, action: int | str) -> int:
    game.clone().step(action)
    return chosen_id(action)
