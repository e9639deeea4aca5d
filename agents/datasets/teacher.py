"""Notes down an agent's action values while it plays."""

from collections.abc import Iterable
from typing import Self

from agents.base import Agent
from agents.search.planner import Planner
from agents.search.value import ValueAgent
from anachrony_env import AnachronyError, Game
from anachrony_env.runtime.game_log import LogReceiver, log_receiver


def require_action_values(agents: Iterable[Agent]) -> None:
    if not any(agent.has_action_values for agent in agents):
        raise AnachronyError(
            "action_values: none of these agents has any; champion, heuristic and searches do"
        )


class Teacher(Agent):
    """Plays as `agent` does, and adds that agent's action values to `notes` at each move."""

    def __init__(self, agent: Agent, notes: list[dict[int, float]]) -> None:
        super().__init__()
        self.name, self._notes = agent.name, notes
        self._player = self._valuer = agent

    def with_seed(self, seed: int) -> Self:
        # A second copy is asked for the values, so that asking cannot change the moves.
        other = super().with_seed(seed)
        other._player, other._valuer = self._player.with_seed(seed), self._player.with_seed(seed)
        return other

    @property
    def receive_log(self) -> LogReceiver | None:
        return log_receiver(self._player)

    def choose(self, game: Game) -> int:
        # Not for a user's subclass, which may choose in its own way.
        if isinstance(self._player, Planner) and type(self._player) in (Planner, ValueAgent):
            action, values = self._player.act_with_values(game)
            self._notes.append(values)
            return action
        values, legal = self._valuer.action_values(game.clone()), set(game.legal_actions())
        if illegal := values.keys() - legal:
            raise AnachronyError(f"action_values: {illegal.pop()!r:.60} is not a legal action's id")
        self._notes.append({int(action): float(value) for action, value in values.items()})
        return self._player.act(game)
