"""An agent that asks a function for each move, in words."""

import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Self

from agents.base import Agent, AgentUnavailableError
from agents.text.counts import ReplyCounts, ReplyWarning
from anachrony_env import AnachronyError, Game
from anachrony_env.arguments import as_integer, whole_number
from anachrony_env.episodes.game_log import RECENT_LINES
from anachrony_env.io.spelling import lookup

if TYPE_CHECKING:
    from agents.text.memory import OwnMoves
    from anachrony_env.render.log import LogLine

MAX_TRIES = 100
RETRIES = 6
LONGEST_WAIT = 60
"""In seconds, between two calls of an `ask` that raises."""


class TextAgent(Agent):
    """Plays the moves that a language model names.

    Args:
        ask: It maps a prompt to a reply. Each prompt is complete, so it needs no memory.
        seed: The seed for its random moves.
        tries: The most times that it asks for one move.
        fallback: After the last try, `"random"` plays a random legal move, and `"raise"` raises
            an error.
        log_lines: How many of the log's last lines the prompt shows.
        retries: If `ask` raises, it is called again up to this many times, after 1, 2, 4 and so
            on seconds. Then the agent raises `AgentUnavailableError`.
    """

    name = "text"
    fallbacks: int
    observation = None
    prefers_batches = False
    is_remote = True
    releases_gil = True
    is_trusted = True

    def __init__(
        self,
        ask: Callable[[str], str],
        seed: int | None = 0,
        *,
        tries: int = 3,
        fallback: str = "random",
        log_lines: int = 40,
        retries: int = RETRIES,
    ) -> None:
        super().__init__(seed)
        if not callable(ask):
            raise AnachronyError(f"ask must be a function from prompt to reply, not {ask!r:.60}")
        self.ask = ask
        self.tries = whole_number("tries", tries, 1, MAX_TRIES)
        self.fallback = lookup("fallback", fallback, ("random", "raise"))
        self.log_lines = whole_number("log_lines", log_lines, 0, RECENT_LINES)
        self.retries = whole_number("retries", retries, 0, MAX_TRIES)
        self.counts = ReplyCounts()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._received: Sequence[LogLine] | None = None
        self._own_moves: dict[int, OwnMoves] = {}
        self.fallbacks = 0

    @property
    def failures(self) -> int:
        """How many replies could not be read, in this agent and all its copies."""
        return self.counts.failures

    def with_seed(self, seed: int) -> Self:
        other = super().with_seed(seed)
        other._start_afresh()
        return other

    def receive_log(self, lines: Sequence["LogLine"]) -> None:
        """Take the log's `lines` for the next move, as the seat to move saw it."""
        self._received = lines

    def act(self, game: Game) -> int:
        self.require_move(game)
        # The words and the template are slow to import, and most programs never need them.
        from agents.text.memory import OwnMoves
        from agents.text.prompts import Question

        # A prompt that is made from this copy cannot hold a secret, even if `game` is the live one.
        seen = game.determinize(game.seat, 0)
        own = self._own_moves.setdefault(seen.seat, OwnMoves())
        received, self._received = self._received, None
        lines = own.lines_up_to(seen) if received is None else received
        recent = lines[max(0, len(lines) - self.log_lines) :]
        question = Question(seen, recent, is_whole_log=received is not None)
        move = self._answer(question.text, question.moves, seen)
        if received is None:
            own.add(seen, move)
        return move

    def _answer(self, prompt: str, moves: Mapping[int, str], game: Game) -> int:
        from agents.text.answers import ReplyError
        from agents.text.prompts import asked_again
        from agents.text.replies import ReplyReader

        reader, asked = ReplyReader(game, moves), prompt
        self.counts.add(moves=1)
        for _ in range(self.tries):
            reply = _text_of(self._ask_patiently(asked))
            self.counts.add(replies=1)
            try:
                return reader.read(reply)
            except ReplyError as error:
                self.counts.add(failures=1)
                reason = str(error)
                asked = asked_again(prompt, reply, reason)
        self.counts.add(unanswered=1)
        if self.fallback == "raise":
            raise AnachronyError(f"{self.name} got no move in {self.tries} tries. {reason}")
        self.fallbacks += 1
        return int(self.rng.choice(game.legal_actions()))

    def _ask_patiently(self, prompt: str) -> object:
        import tenacity

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            stop=tenacity.stop_after_attempt(1 + self.retries),
            wait=tenacity.wait_exponential(max=LONGEST_WAIT),
            before_sleep=tenacity.before_sleep_log(logging.getLogger(__name__), logging.WARNING),
        )
        try:
            return retrying(self.ask, prompt)
        except tenacity.RetryError as failed:
            error = failed.last_attempt.exception()
            raise AgentUnavailableError(
                f"the model gave no reply: with {self.retries} retries, ask raised {error!r:.400}"
            ) from error


def _may_pass(error: BaseException) -> bool:
    """Not Ctrl-C, nor an `ask` that has given up by itself."""
    return isinstance(error, Exception) and not isinstance(error, AgentUnavailableError)


def _text_of(reply: object) -> str:
    """Some clients return None when a model says nothing."""
    if isinstance(reply, str) or reply is None:
        return reply or ""
    if (number := as_integer(reply)) is None:
        raise AnachronyError(f"ask must return text, not {type(reply).__name__}: {reply!r:.60}")
    return str(number)


def warn_of_replies(agents: Mapping[str, object], stacklevel: int) -> None:
    """Say which agents had replies that could not be read, as their results depend on it."""
    for name, agent in agents.items():
        counts = getattr(agent, "counts", None)
        if isinstance(counts, ReplyCounts) and counts.failures:
            warnings.warn(f"{name}: {counts}", ReplyWarning, stacklevel=stacklevel + 1)
