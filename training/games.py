"""Seating a Path in a game, and naming a game in a run's figures."""

from anachrony_env import GameConfig


def seatings(game: GameConfig, path: str) -> dict[int, GameConfig]:
    """For each seat that can have this Path, the game in which it does."""
    fixed = game.seat_paths
    if path in fixed:
        return {fixed.index(path): game}
    free = [seat for seat, taken in enumerate(fixed) if taken is None]
    return {seat: game.replace(paths=(*fixed[:seat], path, *fixed[seat + 1 :])) for seat in free}


def game_label(game: GameConfig) -> str:
    seats = f"solo {game.difficulty}" if game.players == 1 else f"{game.players} players"
    side = [] if game.board_side == "A" else [f"side {game.board_side}"]
    return ", ".join([seats, *side, *game.modules, *game.variants])
