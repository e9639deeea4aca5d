"""What opponents are shown of a batch: copies in which the mover's unknowns are redrawn."""

from anachrony_env.native.record import Int8s, Int64s, copy
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.secrets import determinize
from anachrony_env.runtime.backend import ENGINE
from anachrony_env.runtime.batch_loops import game_at, game_seed


def determinize_games(live: Int8s, determinized: Int8s, box: Box, rows: Int64s, seed: int) -> None:
    for index in range(len(rows)):
        row = rows[index]
        game = game_at(determinized, row)
        copy(game, game_at(live, row))
        determinize(game, box, game.task.seat, game_seed(seed, row, 0))


DETERMINIZING = Unit("determinizing", [determinize_games], uses=[ENGINE])
