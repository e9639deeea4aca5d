"""Asking for one move until a reply gives it. The agent and the environment both do so here."""

from collections.abc import Sequence

from agents.text.answers import ReplyError
from agents.text.prompts import asked_again, listed_moves, prompt_for
from agents.text.replies import ReplyReader
from agents.transcripts import Call
from anachrony_env import AnachronyError, Game
from anachrony_env.arguments import as_integer
from anachrony_env.render.log import LogLine


class Question:
    """`prompt` is the one to send next, and `moves` has the legal ones in its order."""

    def __init__(self, game: Game, log: Sequence[LogLine], is_whole_log: bool = True) -> None:
        # A prompt that is made from this copy cannot hold a secret, even if `game` is the live one.
        self._game = seen = game.determinize(game.seat, 0)
        self.moves = listed_moves(seen)
        self.prompt = self._first_prompt = prompt_for(seen, self.moves, log, is_whole_log)
        self.refusals = 0
        self._reader = ReplyReader(seen, self.moves)

    def answer(self, reply: object) -> Call:
        """Read a reply to `prompt`. If it gives no move, the next prompt says why."""
        text = _text_of(reply)
        try:
            move = self._reader.read(text)
        except ReplyError as error:
            refused = self.refused(text, str(error))
            self.refusals += 1
            self.prompt = asked_again(self._first_prompt, str(error))
            return refused
        game = self._game
        return Call(game.seat, game.era, self.prompt, text, action=game.action_name(move))

    def refused(self, reply: str, error: str) -> Call:
        return Call(self._game.seat, self._game.era, self.prompt, reply, error=error)


def _text_of(reply: object) -> str:
    """Some clients return None when a model says nothing."""
    if isinstance(reply, str) or reply is None:
        return reply or ""
    if (number := as_integer(reply)) is None:
        raise AnachronyError(f"a reply must be text, not {type(reply).__name__}: {reply!r:.60}")
    return str(number)
