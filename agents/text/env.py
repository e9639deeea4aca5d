"""The game as prompts and replies, for reinforcement learning on language models."""

from string import printable
from typing import TYPE_CHECKING, Any

import gymnasium
from gymnasium.error import ResetNeeded

from agents.text.agent import MAX_TRIES, TRIES, checked_log_lines
from agents.transcripts import Transcript
from anachrony_env import Game
from anachrony_env.adapters.gym_env import Info, SeatEnv
from anachrony_env.arguments import whole_number
from anachrony_env.config import ConfigLike
from anachrony_env.io.spelling import lookup

if TYPE_CHECKING:
    from agents.text.question import Question


class _AnyText(gymnasium.spaces.Text):
    """It holds every string, and its samples are short."""

    def __init__(self) -> None:
        super().__init__(max_length=100, charset=printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)


class TextEnv(gymnasium.Env[str, str]):
    """One seat of a game. An observation is a `TextAgent`'s prompt, and an action is a reply.

    Args:
        config: The game. By default, the base game for four.
        tries: How many replies it takes for one move.
        fallback: After the last try, `"forfeit"` ends the game as a loss, and `"random"` plays
            a random legal move.
        log_lines: As for a `TextAgent`.
        **options: Those of `SeatEnv`, such as `opponents`, `seat`, `reward` or `players=1`.
    """

    metadata = SeatEnv.metadata

    def __init__(
        self,
        config: ConfigLike = None,
        *,
        tries: int = TRIES,
        fallback: str = "forfeit",
        log_lines: int | None = None,
        **options: Any,
    ) -> None:
        self.tries = whole_number("tries", tries, 1, MAX_TRIES)
        self.fallback = lookup("fallback", fallback, ("forfeit", "random"))
        self.log_lines = checked_log_lines(log_lines)
        self._env = SeatEnv(config, illegal="forfeit", **options)
        self._env.always_logs = True
        self._question: Question | None = None
        self.render_mode = self._env.render_mode
        self.observation_space = _AnyText()
        self.action_space = _AnyText()
        self.transcript = Transcript()
        """The prompts and replies of the present game, with its outcome once it has ended."""

    @property
    def game(self) -> Game:
        """The live game, secrets included."""
        return self._env.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, Info]:
        """Start a game and give its first prompt. `seed` and `options` are as for `SeatEnv`."""
        self._env.reset(seed=seed, options=options)
        super().reset(seed=None if seed is None else int(seed))
        self.transcript = Transcript()
        return self._ask().prompt, self._info()

    def step(self, action: str) -> tuple[str, float, bool, bool, Info]:
        """Read the reply `action`. If it gives no move, the next prompt asks again."""
        question = self._question
        if question is None:
            raise ResetNeeded("no move is asked for; call reset()")
        call = question.answer(action)
        self.transcript.calls.append(call)
        read = {"action": call.action or "", "error": call.error or ""}
        if call.error and question.refusals < self.tries:
            return question.prompt, 0.0, False, False, self._info() | read
        self._question = None
        _, reward, terminated, truncated, info = self._env.step(call.action or self._fallback())
        if terminated or truncated:
            self.transcript.finish(self.game)
        prompt = "" if terminated else self._ask().prompt
        outcome = {key: info[key] for key in ("score", "is_success") if key in info}
        shown = self._info() | read | outcome
        if truncated:
            self._question = None
        return prompt, reward, terminated, truncated, shown

    def _ask(self) -> "Question":
        # The words and the template are slow to import, and most programs never need them.
        from agents.text.prompts import recent
        from agents.text.question import Question

        log = recent(self._env.log_lines(), self._env.seat, self.log_lines)
        self._question = Question(self.game, log)
        return self._question

    def _info(self) -> Info:
        moves = self._question.moves if self._question else ()
        return {"seat": self._env.seat, "moves": tuple(map(self.game.action_name, moves))}

    def _fallback(self) -> int:
        if self.fallback == "random":
            return int(self.np_random.choice(self.game.legal_actions()))
        return int(self._env.action_masks().argmin())  # an illegal action forfeits

    def render(self) -> Any:
        """The table for people, as `SeatEnv` shows it."""
        return self._env.render()

    def close(self) -> None:
        self._env.close()
