"""The prompt for one move. Its parts come in the order of how seldom they change, for caches."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from agents.text.primer import primer
from agents.text.shorthand import shortened
from agents.text.table import table
from agents.transcripts import TABLE_HEADING
from anachrony_env import Game
from anachrony_env.render import facts, words
from anachrony_env.render.log import LogLine
from anachrony_env.render.words.moves import move_name, move_place
from anachrony_env.rules.moves import ACT_OF, POWER_UP_ACTS, Act

HOW_TO_REPLY = (
    "Which move do you choose, from 1 to {}? "
    'You may reason first. End with the line "Move: NUMBER".'
)
"""Without a question, a small model copies out the list of moves."""
OWN_LINES = 2
"""By default the log reaches back over this many lines about the seat itself."""

_OWN_MOVES_ONLY = "Only your own moves, with what each seat gained and lost up to your next choice."
_EXPLAINED = {Act.PLACE, Act.FINISH_POWER_UP, *POWER_UP_ACTS}
"""The rules and the table say all that there is to say of these moves."""


def listed_moves(game: Game) -> dict[int, str]:
    """The shown text of each legal move, in the order in which a prompt numbers them."""
    places = words.grouped_moves(game).values()
    return {move: shortened(_move_text(game, move)) for moves in places for move in moves}


def _move_text(game: Game, move: int) -> str:
    """A placement leaves its Worker and its hex to the action name that follows it."""
    text = words.move_text(game, move)
    if ACT_OF[move] != Act.PLACE:
        return text
    effects = text.removeprefix(move_name(game, move).removesuffix(")"))[2:-1]
    return move_place(game, move) + f" ({effects})" * bool(effects)


def recent(log: Sequence[LogLine], seat: int, count: int | None) -> Sequence[LogLine]:
    """The last `count` lines, or else the seat's latest, with those of the other seats since."""
    if count is not None:
        return log[max(0, len(log) - count) :]
    lines = [line for line in log if line.seat is not None]
    own = [place for place, line in enumerate(lines) if line.seat == seat]
    return lines[min(own[-OWN_LINES:], default=0) :]


def prompt_for(
    game: Game, moves: Mapping[int, str], log: Sequence[LogLine], is_whole_log: bool
) -> str:
    rules = primer(game)
    position = table(game)
    asked = f"{facts.heading(game.state)}. {facts.prompt(game)}"
    sections = {
        "# Rules": rules,
        TABLE_HEADING: position,
        "# Recent log": shortened("\n".join(_log_text(log, is_whole_log))),
        "# What your moves refer to": "\n".join(_helps(game, moves, told=rules + position)),
        "# Your moves": "\n".join([asked, *_numbered(game, moves)]),
    }
    parts = [f"{heading}\n\n{body}" for heading, body in sections.items() if body]
    return "\n\n".join([*parts, HOW_TO_REPLY.format(len(moves))])


def _log_text(log: Sequence[LogLine], is_whole_log: bool) -> Iterator[str]:
    if log and not is_whole_log:
        yield _OWN_MOVES_ONLY
    for heading, lines in groupby(log, lambda line: line.heading):
        yield heading
        for line in lines:
            changes = "; ".join(line.changes).removeprefix(f"{line.who} ")
            yield f"- {line}" + f" ({changes})" * bool(changes)


def _helps(game: Game, moves: Mapping[int, str], told: str) -> list[str]:
    helps = (words.move_help(game, move) for move in moves if ACT_OF[move] not in _EXPLAINED)
    texts = dict.fromkeys(shortened(text).removesuffix(".") for text in helps)
    return [f"- {text}" for text in texts if text not in told]


def _numbered(game: Game, moves: Mapping[int, str]) -> Iterator[str]:
    for number, (move, text) in enumerate(moves.items(), 1):
        yield f"{number}. {text} [{game.action_name(move)}]"


def asked_again(prompt: str, reason: str) -> str:
    """The same prompt, with why the last reply failed. A small model would copy a quoted reply."""
    closing = prompt.rpartition("\n")[2]
    return f"{prompt}\n\n# Your last reply could not be used\n\n{reason}\n\n{closing}"
