"""The new-game form: what it offers, and the game that a filled one describes."""

from collections.abc import Callable
from typing import Any

from werkzeug.datastructures import MultiDict

from anachrony_app.table import solo_form
from anachrony_app.table.form_errors import in_players_words
from anachrony_app.table.players import DEFAULT_AGENT, HUMAN, human, is_human, name_of
from anachrony_env import AnachronyError, GameConfig
from anachrony_env.arguments import checked_seed
from anachrony_env.components import Components
from anachrony_env.config import MODULES, PATHS, VARIANTS
from anachrony_env.native.record import labels
from anachrony_env.render import words
from anachrony_env.render.words.options import DESCRIPTIONS
from anachrony_env.rules import names

PER_SEAT = {"paths": PATHS, "leaders": names.LEADERS, "evacuations": names.EVACUATIONS}


def offers(components: Components | None) -> dict[str, Any]:
    """The form's choices. Each one in `per_seat` is a name, its Path and its card's text."""
    box = GameConfig(components=components).printed.box
    texts: dict[str, Callable[[int], str]] = {
        "paths": lambda _: "",
        "leaders": lambda leader: words.card_text(box, names.FIRST_LEADER + leader),
        "evacuations": lambda evacuation: words.evacuation_text(box, evacuation),
    }
    return {
        "seats": range(names.MAX_SEATS),
        "per_seat": {
            key: [
                (name, PATHS[place * len(PATHS) // len(choices)], texts[key](place))
                for place, name in enumerate(choices)
            ]
            for key, choices in PER_SEAT.items()
        },
        "difficulties": labels(names.Difficulty),
        "switches": {"modules": MODULES, "variants": VARIANTS},
        "descriptions": DESCRIPTIONS,
        **solo_form.offers(),
    }


def filled(config: GameConfig, players: tuple[str, ...]) -> MultiDict[str, str]:
    """The form that asks for this game again, on a new seed."""
    form = MultiDict(
        {"players": str(config.players), "side": config.board_side, "difficulty": config.difficulty}
    )
    form.update(solo_form.filled(config))
    form.setlist("modules", config.modules)
    form.setlist("variants", config.variants)
    for seat, player in enumerate(players):
        agent = "" if player == DEFAULT_AGENT else player
        form[f"player{seat}"] = HUMAN if is_human(player) else agent
        form[f"name{seat}"] = name_of(player)
        for key in PER_SEAT:
            chosen = getattr(config, key)
            form[f"{key}{seat}"] = (chosen and chosen[seat]) or ""
    return form


def refilled(sent: MultiDict[str, str]) -> MultiDict[str, str]:
    """A refused form, to be shown again. One for several players comes without its solo part."""
    form = MultiDict(sent)
    form.setdefault("opponent", GameConfig.opponent)
    form.setdefault("difficulty", "normal")
    return form


def read(
    form: MultiDict[str, str], components: Components | None
) -> tuple[GameConfig, list[str], int | None]:
    """The configuration, the players and the seed. Component values never come from a request."""
    try:
        return _read(form, components)
    except AnachronyError as error:
        raise AnachronyError(in_players_words(str(error))) from None


def _read(
    form: MultiDict[str, str], components: Components | None
) -> tuple[GameConfig, list[str], int | None]:
    count = _number(form, "players")
    seats = range(GameConfig(players=1 if count is None else count).players)
    chosen = {key: [form.get(f"{key}{seat}") or None for seat in seats] for key in PER_SEAT}
    config = GameConfig(
        len(seats),
        paths=chosen["paths"],
        leaders=chosen["leaders"],
        evacuations=chosen["evacuations"],
        board_side=form.get("side", "A"),
        modules=form.getlist("modules"),
        variants=form.getlist("variants"),
        difficulty=form.get("difficulty", "normal"),
        components=components,
        opponent=form.get("opponent", "chronobot"),
        challenges=[name for name in form.getlist("challenges") if name],
        action_tiles=tiles.split(",") if (tiles := form.get("action_tiles")) else None,
        handicap=_number(form, "handicap") or 0,
    )
    players = [form.get(f"player{seat}", "" if seat else HUMAN) for seat in seats]
    for seat in seats:
        if is_human(players[seat]):
            players[seat] = human(form.get(f"name{seat}", ""))
    if not any(map(is_human, players)):
        raise AnachronyError("at least one seat must be played by a person.")
    seed = _number(form, "seed")
    return config, players, None if seed is None else checked_seed(seed)


def _number(form: MultiDict[str, str], key: str) -> int | None:
    text = form.get(key, "").strip()
    try:
        return int(text) if text else None
    except ValueError:
        raise AnachronyError(f"{key}: expected a whole number, not {text!r:.60}") from None
