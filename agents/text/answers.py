"""Finding the part of a reply that is its answer. Where that is in doubt, the reply is refused."""

import ast
import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from anachrony_env import AnachronyError

CUT_OFF = "It seems to be cut off."
IN_DOUBT = "It does not commit to one move."
NO_ANSWER = "It holds no answer."

DOUBT = re.compile(
    r"\?|n't\b|\b(?:no|nope|not|never|cannot|avoid|rejected|bad|worse|worst|wrong|illegal|mistake"
    r"|or|either|if|unless|maybe|perhaps|might|could|example|alternative\w*|otherwise|but|though"
    r"|however|instead|rather|wait|actually|hmm+|oops|sorry|reconsider|correction)\b"
)
"""What shows a negation, a condition or second thoughts."""

_MINUS = re.compile("\u2212 ?|[\u2010-\u2015]")
_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")

_REASONING = (
    r"[\w:-]{0,20}?(?:think|thought|reason|scratch|analy[sz]|reflect|monologue|deliberat|plan\b"
    r"|planning|rationale|explanation)[\w-]{0,20}"
)
_OPENS = re.compile(
    rf"<{_REASONING}(?: [^<>]{{0,80}})?>|\[think\]|\u25c1think\u25b7|<\|begin_of_thought\|>"
    r"|<\|channel\|>analysis"
)
_CLOSES = re.compile(
    rf"</{_REASONING}>|\[/think\]|\u25c1/think\u25b7|<\|end_of_thought\|>|<\|channel\|>final"
)
_WRAPPING = re.compile(
    r"<\|\w+\|>|</?(?:response|output|result|solution|final|b|strong|p|s(?=>\s*\Z)|eos|end_of_turn)>"
    r"|\n-{3,}(?=\n|\Z)"
)
_TAG = re.compile(r"^<([a-z][\w:-]*)>", re.MULTILINE)
_MARKUP = re.compile(r"```\w*|\\[()\[\]]|[*`$#\"]")

_NAME = r"(?:move|answer|action|choice|decision)(?:[ _](?:number|name))?"
_KEY = re.compile(rf"(?:(?:final|best|chosen|selected)[ _]?)?{_NAME}|number")
_ENCLOSED = re.compile(
    rf"<({_KEY.pattern})>(?P<tagged>[^<]+)</\1>"
    r"|\\boxed\{(?:\\text\w*\{(?P<words>[^{}]+)\}|(?P<boxed>[^{}]+))\}"
)
_I_CHOOSE = r"i(?:'ll|'d| will| would)? (?:choose|pick|select|play|go with)\b"
_MARK = re.compile(
    r"(?:^[^\w\n~\u274c]{0,9}|(?<=[.!?,:;]) +)(?:(?:so|thus|therefore|okay|ok),? )?"
    r"(?:i (?:think|believe) (?:that )?)?"
    rf"(?:(?:(?:my|the) )?(?P<label>(?:(?:final|best|chosen|selected|correct) )?{_NAME})"
    rf"(?: (?:that )?(?:{_I_CHOOSE}|i chose))? *(?:[:=\n]|- |is\b:?)"
    rf"|{_I_CHOOSE}:?)",
    re.MULTILINE,
)
_SENTENCE_END = re.compile(r"[.!?]\s|(?<!:)(?<!\bor)\n")
_NUMBER_ALONE = re.compile(r"(?:move |option )?(\d{1,9})")


class ReplyError(AnachronyError):
    """The reply does not give one legal move. The message is written for whoever replied."""


class Answer(NamedTuple):
    text: str
    """From where the answer starts to the end of the reply."""
    others: list[str]
    """The other answers in the reply that it does not overrule."""


def plain(text: str) -> str:
    """One spelling for each letter, quote and minus."""
    return _MINUS.sub("-", unicodedata.normalize("NFKC", text).casefold().translate(_QUOTES))


def cleaned(reply: str) -> str:
    """A finished reply without its reasoning and its markup."""
    text = _WRAPPING.sub("", _without_reasoning(plain(reply))).strip()
    if _is_cut_off(text):
        raise ReplyError(CUT_OFF)
    text = _ENCLOSED.sub(_as_label, _with_fields_as_labels(text))
    lines = (" ".join(line.split()) for line in _MARKUP.sub("", text).replace("_", " ").split("\n"))
    text = "\n".join(filter(None, lines))
    if not text:
        raise ReplyError(NO_ANSWER)
    return text


def is_marked(text: str) -> bool:
    return bool(_MARK.search(text))


def answer_in(text: str) -> Answer:
    marks = list(_MARK.finditer(text))
    return _last_marked(text, marks) if marks else Answer(_unmarked(text), [])


def _without_reasoning(text: str) -> str:
    *ended, last = _CLOSES.split(text)
    if _OPENS.search(last):
        raise ReplyError(CUT_OFF)
    # A chat template may have opened the tag, so that the reply only closes it.
    kept = [part[: opened.start()] for part in ended if (opened := _OPENS.search(part))]
    return "\n".join([*kept, last])


def _is_cut_off(text: str) -> bool:
    line = text.rpartition("\n")[2]
    return (
        text.endswith(("..", ",", ":", ";", "-"))
        or any(f"</{tag}>" not in text for tag in set(_TAG.findall(text)))
        or any(line.count(opens) > line.count(closes) for opens, closes in ("()", "[]", "{}"))
        or any(count % 2 for count in (line.count("**"), line.count('"'), text.count("```")))
    )


def _as_label(enclosed: re.Match[str]) -> str:
    return f": answer: {enclosed['tagged'] or enclosed['words'] or enclosed['boxed']}"


def _with_fields_as_labels(text: str) -> str:
    """If it ends in a JSON object, or in one that Python printed."""
    before, brace, rest = text.removesuffix("```").partition("{")
    for parse in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            if isinstance(fields := parse(brace + rest), dict):
                return before + "".join(f"answer: {value}\n" for value in _answers_of(fields))
    return text


def _answers_of(fields: dict[object, object]) -> Iterator[object]:
    for key, value in fields.items():
        if _KEY.fullmatch(str(key)):
            yield from _answers_of(value) if isinstance(value, dict) else [value]


def _last_marked(text: str, marks: list[re.Match[str]]) -> Answer:
    *earlier, last = marks
    sentence = _SENTENCE_END.split(text[: last.start() + 1])[-1]
    if DOUBT.search(sentence):
        raise ReplyError(IN_DOUBT)
    answer, label = text[last.end() :].strip(), last["label"] or ""
    if label.startswith(("move", "final")) and "\n" not in answer:
        earlier = [mark for mark in earlier if mark.end() > last.start() - len(sentence)]
    return Answer(answer, [text[mark.end() :].lstrip().partition("\n")[0] for mark in earlier])


def _unmarked(text: str) -> str:
    """The whole of a reply of one line, or else a number that is alone on its first or last."""
    first, *rest = text.split("\n")
    if not rest:
        # A line that goes on after "1." may be the first point of a list.
        if re.match(r"\d+[.)] (?:this|that|it|why|reason)", first):
            raise ReplyError(NO_ANSWER)
        return re.sub(r"^(?:i(?:'ll| will)?|let me) ", "", first)
    if _NUMBER_ALONE.fullmatch(first):
        return text
    before, _, last = text.rpartition("\n")
    if (alone := _NUMBER_ALONE.fullmatch(last)) and before.endswith((".", "!")):
        number = int(alone[1])
        if number == 1 or re.search(rf"^(?:move |option )?{number - 1}\b", before, re.MULTILINE):
            raise ReplyError(CUT_OFF)  # It may be the start of a list's next point.
        return last
    raise ReplyError(NO_ANSWER)
