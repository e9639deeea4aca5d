"""Notes down what an action alone does not tell: the values behind it, and whose choice it was."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from agents.base import Agent
from anachrony_env import AnachronyError, Game
from anachrony_env.episodes.game_log import LogReceiver, log_receiver


def require_action_values(agents: Iterable[Agent]) -> None:
    if not any(agent.has_action_values for agent in agents):
        raise AnachronyError(
            "action_values: none of these agents has any; champion, heuristic and searches do"
        )


class Note(NamedTuple):
    values: dict[int, float]
    is_fallback: bool


class Recorder(Agent):
    """Plays as `agent` does, and adds to `notes` at each move."""

    def __init__(self, agent: Agent, notes: list[Note], wants_values: bool) -> None:
        super().__init__()
        self.name = agent.name
        self._notes = notes
        self._player = agent
        self._wants_values = wants_values and agent.has_action_values

    def with_seed(self, seed: int) -> Self:
        other = super().with_seed(seed)
        other._player = self._player.with_seed(seed)
        return other

    @property
    def receive_log(self) -> LogReceiver | None:
        return log_receiver(self._player)

    @property
    def fallbacks(self) -> int | None:  # type: ignore[override]
        return self._player.fallbacks

    def act(self, game: Game) -> int:
        before = self.fallbacks
        action, values = self._move_and_values(game)
        self._notes.append(Note(values, is_fallback=self.fallbacks != before))
        return action

    def _move_and_values(self, game: Game) -> tuple[int, dict[int, float]]:
        if not self._wants_values:
            return self._player.act(game), {}
        decision = self._player.decide(self._player.batch_of(game))
        return int(decision.actions[0]), decision.values_in(0)
