"""Finding the one move that a reply means. A reply that could mean several is refused."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from typing import NamedTuple, TypeAlias

from anachrony_env import ACTION_NAMES, AnachronyError, Game
from anachrony_env.render.words.moves import move_name
from anachrony_env.render.words.terms import alternatives

Phrase: TypeAlias = tuple[str, ...]

# Signs, decimals and percentages stay with their digits, so that they are never a move's number.
_WORD = re.compile(r"(?<![\w)])[-+]\d+|\d+(?:[.,/]\d+)+|\d+%|[^\W_]+(?:'[^\W_]+)?")
_THOUGHTS = re.compile(r"<(think|thinking|reasoning)>.*?(?:</\1>|\Z)", re.DOTALL)
_LABEL = r"(?:move|answer|action|choice|decision|number)(?:[ _](?:number|name))?"
_VALUE = r"""["'*_` ]{0,9}[:=][\s*_`]*+(.+?)(?=,\s*["']\w+["']\s*:|[}\n]|\Z)"""
_FINAL = re.compile(rf"final[ _]{_LABEL}{_VALUE}")
_LABELLED = re.compile(
    rf"(?<![^\W_])(?<!free ){_LABEL}{_VALUE}|<(?:move|answer)>([^<]+)</|\\boxed\{{([^}}]+)"
)
_DECLARED = re.compile(
    r"(?:(?<!if )\bi(?:'ll|'d| will| would)? (?:choose|pick|select|play|go with)"
    r"|\b(?:my|the|best|final) (?:move|answer|choice) is)\b(.+?)(?=(?<!\d)\.\s|[\n;]|\Z)"
)
_REASON = re.compile(r"\b(?:because|since)\b")
_CLAUSE_END = re.compile(r"[.,;:!?\n]")

_NEGATIONS = {"not", "never", "cannot", "than", "instead", "avoid", "nor", "over"}
_NEGATION_REACH = 3
_BEFORE_A_MOVE = {"move", "option", "number", "choice", "action"}
_BEFORE_AN_AMOUNT = set(
    "era eras seat spot slot step card guardian plant factory support lab power range "  # noqa: SIM905
    "have has had need needs cost costs gain gains pay pays score scores vp water morale".split()
)
_AFTER_A_MOVE = set(
    "is was looks seems sounds gives gets would should will and or but because since as so for "  # noqa: SIM905
    "to it then here now please instead rather over".split()
)
_SUGGESTED_FROM = 80
"""How many characters at the end of a reply are compared with the moves, for a suggestion."""


class ReplyError(AnachronyError):
    """The reply names no legal move, or several. The message is written for whoever replied."""


class _Word(NamedTuple):
    text: str
    gap: str
    """What stands between it and the next word."""


class ReplyReader:
    """`moves` has the shown text of each legal move, in the order that they are numbered from 1."""

    def __init__(self, game: Game, moves: Mapping[int, str]) -> None:
        self._moves = list(moves)
        self._names = [game.action_name(move) for move in moves]
        shown: defaultdict[Phrase, set[int]] = defaultdict(set)
        for number, (move, text) in enumerate(moves.items(), 1):
            name = move_name(game, move)
            for wording in (text, name, name.partition(" (")[0]):
                shown[_phrase(wording)].add(number)
        named = {_phrase(name): {number} for number, name in enumerate(self._names, 1)}
        self._legal = {**shown, **named}
        # Illegal names count too, so that "warp gold and water" is never read as "warp gold".
        self._phrases = {name: set[int]() for name in _action_names()} | self._legal
        self._starts = {phrase[:end] for phrase in self._phrases for end in range(len(phrase) + 1)}

    def read(self, reply: str) -> int:
        """The move's id. What is marked as the answer counts before the prose around it."""
        plain = unicodedata.normalize("NFKC", reply).casefold().replace("\u2019", "'")
        text = _THOUGHTS.sub("\n", plain).rpartition("</think>")[2].strip()
        if not text:
            raise ReplyError("It holds no answer.")
        marked = [
            _captured(_FINAL, text),
            _captured(_LABELLED, text),
            [*_captured(_DECLARED, text), *self._lone_moves(text)],
        ]
        # A marked answer that is no move must not give way to a move that is only discussed.
        for passages in marked if any(marked) else [[text]]:
            if numbers := {number for passage in passages for number in self._mentions(passage)}:
                return self._only(numbers)
        answer = next((passages[-1] for passages in marked if passages), text)
        raise ReplyError(f"It names none of the legal moves.{self._suggestion(answer)}")

    def _only(self, numbers: set[int]) -> int:
        count = len(self._moves)
        if wrong := [number for number in numbers if not 1 <= number <= count]:
            raise ReplyError(f"There is no move {min(wrong)}: they are numbered 1 to {count}.")
        if len(numbers) > 1:
            which = alternatives(map(self._named, sorted(numbers)))
            raise ReplyError(f"It could mean {which}. Name only one.")
        return self._moves[min(numbers) - 1]

    def _named(self, number: int) -> str:
        return f"{number} [{self._names[number - 1]}]"

    def _suggestion(self, answer: str) -> str:
        wordings = {" ".join(phrase): numbers for phrase, numbers in self._legal.items()}
        near = get_close_matches(" ".join(_phrase(answer[-_SUGGESTED_FROM:])), wordings, n=1)
        if not near:
            return ""
        return f" Did you mean {alternatives(map(self._named, sorted(wordings[near[0]])))}?"

    def _lone_moves(self, text: str) -> list[str]:
        """The lines that hold nothing but a move, if the reply starts or ends with one."""
        lines = [line for line in text.splitlines() if _phrase(line)]
        lone = [line for line in lines if self._is_lone_move(_phrase(line))]
        return lone if lone and (lone[-1] == lines[-1] or len(_phrase(lines[0])) == 1) else []

    def _is_lone_move(self, phrase: Phrase) -> bool:
        rest = phrase[phrase[0].isdecimal() :]
        return not rest or rest in self._legal

    def _mentions(self, passage: str) -> Iterator[int]:
        """The number of each move that a passage speaks for. Some may be out of range."""
        words, start = _words(passage), 0
        while start < len(words):
            length, numbers = self._phrase_at(words, start)
            if not length and self._is_move_number(words, start):
                numbers = {int(words[start].text)}
            if not _is_negated(words, start):
                yield from numbers
            start += length or 1

    def _phrase_at(self, words: list[_Word], start: int) -> tuple[int, set[int]]:
        """The length of the longest wording that starts here, and the moves that it may mean."""
        found: Phrase = ()
        phrase: Phrase = ()
        for index in range(start, len(words)):
            if (phrase := (*phrase, words[index].text)) not in self._starts:
                break
            found = phrase if phrase in self._phrases else found
        if not found:
            return 0, set()
        end = start + len(found)
        following = words[end].text if end < len(words) and words[end - 1].gap == " " else ""
        # It is only the start of a longer name, whose end is misspelt or illegal.
        goes_on = following == "with" and (*found, following) in self._starts
        is_cut = goes_on or (found[0], following) == ("warp", "and")
        return len(found), set() if is_cut else self._phrases[found]

    def _is_move_number(self, words: list[_Word], index: int) -> bool:
        """As opposed to an amount or a name, as in "3 Water" and "Era 2"."""
        word = words[index]
        if not word.text.isdecimal() or len(word.text) > 9:
            return False
        before = words[index - 1] if index else _Word("", "")
        if before.text in _BEFORE_A_MOVE or before.gap.endswith("#"):
            return True
        if before.text in _BEFORE_AN_AMOUNT and before.gap == " ":
            return False
        if index + 1 == len(words) or word.gap != " ":
            return True
        following = words[index + 1].text
        is_named = bool(self._phrase_at(words, index + 1)[1])
        return following in _AFTER_A_MOVE or following.isdecimal() or is_named


def _words(text: str) -> list[_Word]:
    text = text.casefold().replace("_", " ")
    return list(map(_Word, _WORD.findall(text), _WORD.split(text)[1:]))


def _phrase(text: str) -> Phrase:
    return tuple(word.text for word in _words(text))


@cache
def _action_names() -> Iterable[Phrase]:
    return tuple(map(_phrase, ACTION_NAMES))


def _captured(pattern: re.Pattern[str], text: str) -> list[str]:
    """What each match gives as the answer, without the reason for it."""
    return [_REASON.split(match[match.lastindex or 0])[0] for match in pattern.finditer(text)]


def _is_negated(words: list[_Word], index: int) -> bool:
    for word in reversed(words[max(0, index - _NEGATION_REACH) : index]):
        if _CLAUSE_END.search(word.gap) or word.text in ("but", "so"):
            return False
        if word.text in _NEGATIONS or word.text.endswith("n't"):
            return True
    return False
