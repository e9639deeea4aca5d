"""The prompt for one move: the rules, the table, the log and the numbered moves."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from agents.text.primer import primer
from anachrony_env import Game
from anachrony_env.io.spelling import printable
from anachrony_env.render import facts, table_text, words
from anachrony_env.render.log import LogLine

HOW_TO_REPLY = (
    'Choose one move. You may reason first. End with a line of the form "Move: NUMBER", '
    "with a number from the list and nothing after it."
)
QUOTED_REPLY = 200
"""How many characters of an unreadable reply are shown back."""

_OWN_MOVES_ONLY = (
    "Only your own moves are listed, each with what every seat gained and lost up to your next "
    "choice."
)


class Question:
    """`moves` has the shown text of each legal move, in the order that `text` numbers them."""

    def __init__(self, game: Game, log: Sequence[LogLine], is_whole_log: bool) -> None:
        places = words.grouped_moves(game)
        self.moves = {m: words.move_text(game, m) for moves in places.values() for m in moves}
        rules, you = primer(game), words.seat_name(game.state, game.seat)
        sections = {
            "Rules": rules,
            "The table": f"You are {you}, in seat {game.seat}.\n\n{table_text(game, game.seat)}",
            "Recent log": "\n".join(_log_text(log, is_whole_log)),
        }
        helps = dict.fromkeys(words.move_help(game, move) for move in self.moves)
        told = " ".join(" ".join(sections.values()).split())
        sections["What your moves refer to"] = "\n".join(f"- {h}" for h in helps if h not in told)
        sections["Your moves"] = "\n".join([facts.prompt(game), *self._listed(game, places)])
        parts = [f"# {heading}\n\n{body}" for heading, body in sections.items() if body]
        self.text = "\n\n".join([*parts, HOW_TO_REPLY])

    def _listed(self, game: Game, places: dict[str, list[int]]) -> Iterator[str]:
        numbers = {move: number for number, move in enumerate(self.moves, 1)}
        for place, moves in places.items():
            yield f"\n{place}:"
            for move in moves:
                yield f"{numbers[move]}. {self.moves[move]} [{game.action_name(move)}]"


def _log_text(log: Sequence[LogLine], is_whole_log: bool) -> Iterator[str]:
    if log and not is_whole_log:
        yield _OWN_MOVES_ONLY
    for heading, lines in groupby(log, lambda line: line.heading):
        yield heading
        for line in lines:
            yield f"- {line}" + f" ({'; '.join(line.changes)})" * bool(line.changes)


def asked_again(prompt: str, reply: str, reason: str) -> str:
    """The same prompt, with why the last reply to it could not be used."""
    quoted = printable(reply.strip()[-QUOTED_REPLY:])
    return (
        f"{prompt}\n\n# Your last reply could not be used\n\n"
        f'It ended: "{quoted}"\n{reason}\n\n{HOW_TO_REPLY}'
    )
