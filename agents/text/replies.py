"""Reading a reply as one move. Every word of its answer must be accounted for."""

import re
from collections import defaultdict
from collections.abc import Mapping
from difflib import get_close_matches
from typing import TypeAlias

from agents.text.answers import CUT_OFF, IN_DOUBT, ReplyError, answer_in, cleaned, is_marked, plain
from anachrony_env import Game
from anachrony_env.render.words.moves import move_name
from anachrony_env.render.words.terms import alternatives

Phrase: TypeAlias = tuple[str, ...]

# Signs and decimals stay with their digits, and a symbol such as ? or ~ counts as a word.
_WORD = re.compile(r"[-+]?\d+(?:[.,/]\d+)*|[^\W\d_]+|[^\w\s.,:;!'()\[\]-]")
_ARTICLES = {"a", "an", "the"}
_BEFORE_A_NUMBER = {"move", "option", "number", "action"}
_NUMBER = re.compile(r"-?\d{1,9}")
_REASON = re.compile(
    r"\b(?:because|since)\b[^.;\n]*|\n"
    r"|(?:\(|[.,-] )(?:reason|reasoning|explanation|rationale|why|this|that|it|which)\b"
)
_TAKES_BACK = re.compile(
    r"\?|(?:^|[.!\n] ?)(?:no|nope|or)\b"
    r"|\b(?:this|that|it)(?:'s| is| was)(?:n't| not| bad| worse)"
    r"|\b(?:wait|actually|hmm+|oops|sorry|reconsider|correction|scratch|wrong|mistake|illegal"
    r"|however|alternative\w*|otherwise|unless|maybe|perhaps)\b"
)
_SET_ASIDE = re.compile(r"\b(?:beats|than|over|instead of) (?:move |option )?\w+|\bcan \w+ later")
_CLAUSE = re.compile(r"[^.,:;!\n]+")
_COMMITS = re.compile(
    r"(?P<before>(?:i think|so|but|let me|let's) )?(?P<move>.+?)"
    r"(?P<after> it is| (?:is|looks|seems) (?:the )?(?:best|good)(?: move)?| rather than .+)?"
)
_CONDITION = re.compile(r"\b(?:if|unless|maybe|perhaps|might|could|would|example)\b")
_LOOSE_NUMBER = re.compile(
    r"(?<!era )(?<![\d+])\d++(?! ?(?:[tugnw]|ec|vp)\b)"
    r"(?! (?:more )?(?:water|gold|titanium|uranium|neutronium|energy|vp"
    r"|morale|worker|exosuit|resource|scientist|engineer|administrator|genius|paradox|breakthrough))"
)
_SUGGESTED_FROM = 80
"""How many characters of an answer are compared with the moves, for a suggestion."""


class ReplyReader:
    """`moves` has the shown text of each legal move, in the order that they are numbered from 1."""

    def __init__(self, game: Game, moves: Mapping[int, str]) -> None:
        self._moves = list(moves)
        self._names = [game.action_name(move) for move in moves]
        self._wordings: dict[int, list[Phrase]] = {}
        shown: defaultdict[Phrase, set[int]] = defaultdict(set)
        for number, (move, text) in enumerate(moves.items(), 1):
            name = move_name(game, move)
            wordings = (text, name, name.partition(" (")[0], self._names[number - 1])
            self._wordings[number] = [_phrase(wording) for wording in wordings]
            for wording in self._wordings[number]:
                shown[wording].add(number)
        named = {_phrase(name): {number} for number, name in enumerate(self._names, 1)}
        self._exact = {**shown, **named}

    def read(self, reply: str) -> int:
        """The move's id."""
        text = cleaned(reply)
        if not is_marked(text) and (numbers := self._committed_to(text)):
            return self._only(numbers)
        answer = answer_in(text)
        reason = None if _phrase(answer.text) in self._exact else _REASON.search(answer.text)
        choice = answer.text[: reason.start()] if reason else answer.text
        numbers = self._meant_by(_phrase(choice))
        if not numbers:
            raise ReplyError(f"Its answer is not just one legal move.{self._suggestion(choice)}")
        if reason:
            self._check_rest(answer.text, reason.start(), reason.end(), numbers)
        for other in map(_phrase, answer.others):
            if not numbers <= (rivals := self._started_by(other)):
                numbers = numbers | rivals
        return self._only(numbers)

    def _meant_by(self, words: Phrase) -> set[int]:
        """A move's number, its wording or both, with no other word."""
        if words in self._exact:
            return self._exact[words]
        number, rest = _numbered(words)
        if number is None:
            return {each for each in self._started_by(words) if self._describes(words, each)}
        if not rest or number not in self._wordings:
            return {number}
        if number not in self._exact.get(rest, {number}):
            return {number} | self._exact[rest]
        agrees = self._describes(rest, number) or self._named_with(rest) == {number}
        return {number} if agrees else set()

    def _named_with(self, words: Phrase) -> set[int]:
        """The moves whose action names end in these words, as "leader wolfe" does in "Wolfe"."""
        names = enumerate(map(_phrase, self._names), 1)
        return {number for number, name in names if name[-len(words) :] == words}

    def _started_by(self, words: Phrase) -> set[int]:
        if (number := _numbered(words)[0]) is not None:
            return {number}
        starts = [wording for wording in self._exact if words[: len(wording)] == wording]
        return self._exact[max(starts, key=len)] if starts else set()

    def _describes(self, words: Phrase, number: int) -> bool:
        """Whether they are the start of a wording, or a shown text and then the action name."""
        *shown, name = wordings = self._wordings[number]
        is_start = any(words == wording[: len(words)] for wording in wordings)
        is_whole = words[-1] not in ("with", "and", "or")
        return (is_start and is_whole) or any(words == (*text, *name) for text in shown)

    def _committed_to(self, text: str) -> set[int]:
        """The moves that prose settles on, as in "so 3 it is". A mere mention does not count."""
        numbers: set[int] = set()
        for clause in _CLAUSE.finditer(text):
            said = _COMMITS.fullmatch(clause[0].strip())
            sentence = re.split(r"[.!\n]", text[: clause.start()])[-1]
            if not said or not (said["before"] or said["after"]) or _CONDITION.search(sentence):
                continue
            if meant := self._meant_by(_phrase(said["move"])):
                if clause.end() < len(text):
                    self._check_rest(text, clause.end(), clause.end(), meant)
                numbers |= meant
        return numbers

    def _check_rest(self, text: str, start: int, reason_end: int, numbers: set[int]) -> None:
        """What follows the answer must not take it back, or lead to another move."""
        if not text.endswith((".", "!", ")")):
            raise ReplyError(CUT_OFF)
        after = _SET_ASIDE.sub("", text[reason_end:])
        words = f" {' '.join(_phrase(after))} "
        other_moves = (" ".join(w) for w, meant in self._exact.items() if not meant & numbers)
        if (
            _TAKES_BACK.search(text, start)
            or _LOOSE_NUMBER.search(after)
            or any(f" {wording} " in words for wording in other_moves)
        ):
            raise ReplyError(IN_DOUBT)

    def _only(self, numbers: set[int]) -> int:
        count = len(self._moves)
        if wrong := [number for number in numbers if not 1 <= number <= count]:
            raise ReplyError(f"There is no move {min(wrong)}: they are numbered 1 to {count}.")
        if len(numbers) > 1:
            raise ReplyError(f"It could mean {self._listed(numbers)}. Name only one.")
        return self._moves[min(numbers) - 1]

    def _listed(self, numbers: set[int]) -> str:
        return alternatives(f"{number} [{self._names[number - 1]}]" for number in sorted(numbers))

    def _suggestion(self, answer: str) -> str:
        wordings = {" ".join(phrase): numbers for phrase, numbers in self._exact.items()}
        near = get_close_matches(" ".join(_phrase(answer[:_SUGGESTED_FROM])), wordings, n=1)
        return f" Did you mean {self._listed(wordings[near[0]])}?" if near else ""


def _phrase(text: str) -> Phrase:
    return tuple(word for word in _WORD.findall(plain(text)) if word not in _ARTICLES)


def _numbered(words: Phrase) -> tuple[int | None, Phrase]:
    """The number that they start with, if any, and the words after it."""
    for place, word in enumerate(words):
        if _NUMBER.fullmatch(word):
            return int(word), words[place + 1 :]
        if word not in _BEFORE_A_NUMBER:
            break
    return None, words
