"""An agent that asks a function for each move, in words."""

import logging
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Self

from agents.base import Agent, AgentUnavailableError
from agents.text.calling import Ask, CallLimit
from agents.text.counts import ReplyCounts, ReplyWarning
from agents.transcripts import Call, Transcript
from anachrony_env import AnachronyError, Game, action_id
from anachrony_env.arguments import MAX_THREADS, whole_number
from anachrony_env.episodes.game_log import RECENT_LINES
from anachrony_env.io.spelling import lookup

if TYPE_CHECKING:
    from agents.text.memory import OwnMoves
    from agents.text.question import Question
    from anachrony_env.render.log import LogLine

TRIES = 3
MAX_TRIES = 100
RETRIES = 6
LONGEST_WAIT = 60
"""In seconds, between two calls of an `ask` that raises."""


class TextAgent(Agent):
    """Plays the moves that a language model names.

    Args:
        ask: It maps a prompt to a reply, and may be async. Each prompt is complete, so it needs
            no memory.
        seed: The seed for its random moves.
        tries: The most times that it asks for one move.
        fallback: After the last try, `"random"` plays a random legal move, and `"raise"` raises
            an error.
        log_lines: How many of the log's last lines the prompt shows. With None, it shows the
            seat's latest moves and what the others have done since.
        retries: If `ask` raises, it is called again up to this many times, after 1, 2, 4 and so
            on seconds. Then the agent raises `AgentUnavailableError`.
        concurrency: The most calls of `ask` at one time, over all the agent's games. A
            measurement plays enough games at once to reach it, unless it is given `threads`.
    """

    name = "text"
    fallbacks: int
    observation = None
    prefers_batches = False
    is_remote = True
    releases_gil = True
    is_trusted = True

    transcript: Transcript | None = None
    _limit = CallLimit(None)

    def __init__(
        self,
        ask: Ask,
        seed: int | None = 0,
        *,
        tries: int = TRIES,
        fallback: str = "random",
        log_lines: int | None = None,
        retries: int = RETRIES,
        concurrency: int | None = None,
    ) -> None:
        super().__init__(seed)
        if not callable(ask):
            raise AnachronyError(f"ask must be a function from prompt to reply, not {ask!r:.60}")
        self.ask = ask
        self.tries = whole_number("tries", tries, 1, MAX_TRIES)
        self.fallback = lookup("fallback", fallback, ("random", "raise"))
        self.log_lines = checked_log_lines(log_lines)
        self.retries = whole_number("retries", retries, 0, MAX_TRIES)
        if concurrency is not None:
            self.concurrency = whole_number("concurrency", concurrency, 1, MAX_THREADS)
            self._limit = CallLimit(self.concurrency)
        self.counts = ReplyCounts()
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._received: Sequence[LogLine] | None = None
        self._own_moves: dict[int, OwnMoves] = {}
        self.fallbacks = 0
        self.transcript = None

    @property
    def failures(self) -> int:
        """How many replies could not be read, in this agent and all its copies."""
        return self.counts.failures

    def with_seed(self, seed: int) -> Self:
        other = super().with_seed(seed)
        other._start_afresh()
        return other

    def count_with(self, first: "TextAgent") -> None:
        """Share the counts and the limit of the agent that this one was made in the image of."""
        self.counts = first.counts
        self._limit = first._limit

    def start_transcript(self) -> Transcript:
        """A new transcript, which gets the calls of this copy from now on."""
        self.transcript = Transcript()
        return self.transcript

    def receive_log(self, lines: Sequence["LogLine"]) -> None:
        """Take the log's `lines` for the next move, as the seat to move saw it."""
        self._received = lines

    def act(self, game: Game) -> int:
        self.require_move(game)
        # The words and the template are slow to import, and most programs never need them.
        from agents.text.memory import OwnMoves
        from agents.text.prompts import recent
        from agents.text.question import Question

        seen = game.determinize(game.seat, 0)
        own = self._own_moves.setdefault(seen.seat, OwnMoves())
        received, self._received = self._received, None
        lines = own.lines_up_to(seen) if received is None else received
        log = recent(lines, seen.seat, self.log_lines)
        move = self._answer(Question(seen, log, is_whole_log=received is not None))
        if received is None:
            own.add(seen, move)
        return move

    def _answer(self, question: "Question") -> int:
        self.counts.add(moves=1)
        for _ in range(self.tries):
            call = question.answer(self._ask_patiently(question))
            self._note(call)
            self.counts.add(replies=1, failures=call.action is None)
            if call.action:
                return action_id(call.action)
        self.counts.add(unanswered=1)
        if self.fallback == "raise":
            raise AnachronyError(f"{self.name} got no move in {self.tries} tries. {call.error}")
        self.fallbacks += 1
        return int(self.rng.choice(sorted(question.moves)))

    def _ask_patiently(self, question: "Question") -> object:
        import tenacity

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            stop=tenacity.stop_after_attempt(1 + self.retries),
            wait=tenacity.wait_exponential(max=LONGEST_WAIT),
            before_sleep=tenacity.before_sleep_log(logging.getLogger(__name__), logging.WARNING),
        )
        try:
            return retrying(self._ask_once, question)
        except tenacity.RetryError as failed:
            error = failed.last_attempt.exception()
            raise AgentUnavailableError(
                f"the model gave no reply: with {self.retries} retries, ask raised {error!r:.400}"
            ) from error

    def _ask_once(self, question: "Question") -> object:
        try:
            return self._limit.call(self.ask, question.prompt)
        except Exception as error:
            # Its message may hold a key, and transcripts get shared.
            self._note(question.refused("", f"ask raised {type(error).__name__}"))
            raise

    def _note(self, call: Call) -> None:
        self.counts.add(**call.usage)
        if self.transcript:
            self.transcript.calls.append(call)


def checked_log_lines(log_lines: int | None) -> int | None:
    return None if log_lines is None else whole_number("log_lines", log_lines, 0, RECENT_LINES)


def _may_pass(error: BaseException) -> bool:
    """Not Ctrl-C, nor an `ask` that has given up by itself."""
    return isinstance(error, Exception) and not isinstance(error, AgentUnavailableError)


def warn_of_replies(agents: Mapping[str, object], stacklevel: int) -> None:
    """Say which agents had replies that could not be read, as their results depend on it."""
    for name, agent in agents.items():
        counts = getattr(agent, "counts", None)
        if isinstance(counts, ReplyCounts) and counts.failures:
            warnings.warn(f"{name}: {counts}", ReplyWarning, stacklevel=stacklevel + 1)
