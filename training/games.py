"""Seating a Path in a game, counting wins, and naming a game in a run's figures."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from anachrony_env import BatchEnv, GameConfig
from anachrony_env.components import Components
from anachrony_env.components.sets import ComponentSet

MOST_VALUES_IN_A_LABEL = 2


def win_shares(batch: BatchEnv) -> NDArray[np.float64]:
    """`Game.win_shares` for each game of a batch of finished ones."""
    rewards = batch.rewards("win")
    is_seated = np.arange(rewards.shape[1]) < batch.seat_counts[:, None]
    has_won = is_seated & (rewards == rewards.max(1, keepdims=True))
    return np.asarray(has_won / has_won.sum(1, keepdims=True))


def seatings(game: GameConfig, path: str) -> dict[int, GameConfig]:
    """For each seat that can have this Path, the game in which it does."""
    fixed = game.seat_paths
    if path in fixed:
        return {fixed.index(path): game}
    limits = [own or limit for own, limit in zip(fixed, game.paths or fixed, strict=True)]
    return {
        seat: game.replace(paths=(*limits[:seat], path, *limits[seat + 1 :]))
        for seat in range(game.players)
        if any(
            way[seat] == path or (not way[seat] and path not in way) for way in game.path_choices
        )
    }


def game_labels(games: Iterable[GameConfig]) -> dict[GameConfig, str]:
    """A name for each game. No two have the same, and each says little more than that needs."""
    short = {game: _short_label(game) for game in games}
    labels = {}
    for game, label in short.items():
        alike = [other for other, name in short.items() if name == label]
        labels[game] = ", ".join([label, *_distinctions(game, alike)])
    return labels


def _distinctions(game: GameConfig, alike: list[GameConfig]) -> Iterable[str]:
    for key in GameConfig.__dataclass_fields__:
        value = getattr(game, key)
        if not value or all(getattr(other, key) == value for other in alike):
            continue
        if key != "components":
            yield " ".join([key, *(name or "any" for name in value)])
        elif isinstance(value, Components) and len(value.overrides) <= MOST_VALUES_IN_A_LABEL:
            yield from (f"{name}={changed}" for name, changed in value.overrides.items())
        else:
            yield f"components {game.fingerprint[:8]}"


def _short_label(game: GameConfig) -> str:
    solo = game.difficulty if game.opponent == "chronobot" else game.opponent
    seats = f"solo {solo}" if game.players == 1 else f"{game.players} players"
    side = [] if game.board_side == "A" else [f"side {game.board_side}"]
    tiles = [] if game.action_tiles is None else [f"tiles {_tiles(game)}"]
    handicap = [f"handicap {game.handicap}"] if game.handicap else []
    boxes = [str(game.components)] if isinstance(game.components, ComponentSet) else []
    extras = [*_challenges(game), *tiles, *handicap, *boxes]
    return ", ".join([seats, *side, *game.modules, *game.variants, *extras])


def _tiles(game: GameConfig) -> str:
    return "random" if game.action_tiles == "random" else " ".join(game.slot_tiles)


def _challenges(game: GameConfig) -> tuple[str, ...]:
    is_hardest = game.challenges and game == game.replace(challenges="all")
    return ("all challenges",) if is_hardest else game.challenges
