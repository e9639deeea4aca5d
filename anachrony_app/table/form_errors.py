"""`GameConfig`'s errors name arguments and values. A form names what the player sees on it."""

import re
from functools import cache

from anachrony_env.config import MODULES, PATHS, VARIANTS
from anachrony_env.render.words.opponents import OPPONENTS
from anachrony_env.render.words.terms import sentence, title

_CLAIM = r"(paths|leaders|evacuations)\[(\d)\] = '(\w+)'"
_KINDS = {"paths": "Path", "leaders": "Leader", "evacuations": "Evacuation condition"}
_FIELD = re.compile(r"^(\w+): ")
# Advice that is meant for a programmer.
_CODE = re.compile(r"; (set \w+(=1)?|a tile's B side is a challenge)$")


def in_players_words(message: str) -> str:
    if claims := re.findall(_CLAIM, message):
        return _clash_of_paths(message, claims)
    if message.startswith("challenges: they need"):
        return "Challenges are for solo games against the revised Chronobot or the Chronossus."
    message = _CODE.sub("", message)
    if field := _FIELD.match(message):
        rest = message[field.end() :]
        is_clear = field[1] in ("modules", "variants", "challenges") and "unknown" not in rest
        message = rest if is_clear else f"{field[1].replace('_', ' ')}: {rest}"
    # What stands in quotes is the player's own text.
    return sentence(re.sub(r"'[^' ]*'|\w+", lambda word: _titles().get(word[0], word[0]), message))


def _clash_of_paths(message: str, claims: list[tuple[str, str, str]]) -> str:
    paths = [title(path) for path in re.findall(r"(?:means|the Path) (\w+)", message)]
    choices = [f"the {_KINDS[key]} {title(name)}" for key, _, name in claims]
    seats = [seat for _, seat, _ in claims]
    if len(set(seats)) > 1:
        return (
            f"Seats {seats[0]} and {seats[1]} cannot both play {paths[0]}: seat {seats[0]} has "
            f"{choices[0]}, and seat {seats[1]} has {choices[1]}."
        )
    facts = [
        f"the Path is {path}" if key == "paths" else f"{choice} belongs to {path}"
        for (key, _, _), choice, path in zip(claims, choices, paths, strict=True)
    ]
    return f"Seat {seats[0]}: {', but '.join(reversed(facts))}. A player has one Path."


@cache
def _titles() -> dict[str, str]:
    titles = {name: title(name) for name in (*MODULES, *VARIANTS, *PATHS, "beginner", "expert")}
    for name, opponent in OPPONENTS.items():
        titles[name] = f"the {opponent.title}"
        titles |= {key: f"the challenge {text[0]}" for key, text in opponent.challenges().items()}
    return titles | {"action_tiles": "your own order of the Action tiles"}
