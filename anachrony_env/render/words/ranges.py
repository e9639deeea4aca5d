"""Several ways to pay or gain, said at once: "1 Gold, 2 T/U/G"."""

from collections import Counter
from functools import reduce
from operator import and_

from anachrony_env.render.words import terms
from anachrony_env.render.words.changes import POWERED
from anachrony_env.render.words.terms import counted
from anachrony_env.rules.names import RESOURCES

_KINDS = {
    **dict.fromkeys(terms.ASSETS[:RESOURCES], "Resource"),
    **dict.fromkeys(terms.WORKERS, "Worker"),
    **dict.fromkeys(terms.BREAKTHROUGHS, "Breakthrough"),
    **dict.fromkeys(POWERED, POWERED[0]),
}


def amounts_in_common(ways: list[Counter[str]]) -> list[tuple[str, str]]:
    """Each noun with its amount in words: first what every way has, and then the rest by kind."""
    common = reduce(and_, ways)
    # One thing in a varying amount is said once, as a range.
    for noun in [noun for noun in common if noun not in _KINDS]:
        if any(way[noun] != common[noun] for way in ways):
            del common[noun]
    found = [(noun, counted(amount, noun)) for noun, amount in common.items()]
    rests = [way - common for way in ways]
    kinds: dict[str, set[str]] = {}
    for rest in rests:
        for noun in rest:
            kinds.setdefault(_KINDS.get(noun, noun), set()).add(noun)
    for kind, nouns in kinds.items():
        totals = [sum(rest[noun] for noun in nouns) for rest in rests]
        least, most = min(totals), max(totals)
        text = counted(most, _name(kind, nouns))
        if least < most:
            text = f"{least} {'or' if least == most - 1 else 'to'} {text}"
        found.append((kind, text))
    return found


def _name(kind: str, nouns: set[str]) -> str:
    if len(nouns) == 1:
        return min(nouns)
    if kind == "Resource":
        return "/".join(name[0] for name in terms.ASSETS if name in nouns)
    return kind
