"""The cards' and the table's words in fewer characters. The primer explains each short form."""

import re

_GOODS = {
    "Titanium": "T",
    "Uranium": "U",
    "Gold": "G",
    "Neutronium": "N",
    "Water": "W",
    "Energy Core": "EC",
    "Energy Cores": "EC",
    "VP": "VP",
}
_AMOUNT = re.compile(rf"(?<=\d) ({'|'.join(_GOODS)})\b(?! tile)")
_BETWEEN_GOODS = re.compile(r"(?<=\d[TUGNW]),(?= \d+(?:[TUGNW]|EC)\b)")
_PHRASES = {
    r"\b[Gg]ain (?=\d)": "+",
    r"(?<=\. )Place an? (?=[A-Z]\w+(?::| \())": "",
    r"(?:it |an? (\w+ ))stays Motivated|keep the Worker Motivated": r"\1Motivated",
    r" \(Leader\)": "",
    r"(?<=VP\))\.(?= )": "",
    r"make (all|\d+) Tired Workers? Active": r"\1 Tired to Active",
    r"make a swap, may make another swap": "make one or two swaps",
    r"Free Action:": "Free:",
    r"time travel with range": "Travel",
    r"\ba (?=circle|triangle|square)|(?<=, and )the (?=[\w ]+ or )": "",
}


def shortened(text: str) -> str:
    """Such as "Worker: pay 1W: +3T" for "Place a Worker: pay 1 Water: gain 3 Titanium"."""
    for phrase, short in _PHRASES.items():
        text = re.sub(phrase, short, text)
    return _BETWEEN_GOODS.sub("", _AMOUNT.sub(lambda amount: _GOODS[amount[1]], text))
