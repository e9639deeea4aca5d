"""What opponents are shown of a batch: copies in which the mover's unknowns are redrawn."""

from anachrony_env.backend import ENGINE
from anachrony_env.encoding.lanes import game_at, game_seed
from anachrony_env.native.record import Int8s, Int64s, copy
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.secrets import determinize


def veil_lanes(live: Int8s, veiled: Int8s, box: Box, lanes: Int64s, seed: int) -> None:
    for index in range(len(lanes)):
        lane = lanes[index]
        game = game_at(veiled, lane)
        copy(game, game_at(live, lane))
        determinize(game, box, game.task.seat, game_seed(seed, lane, 0))


VEIL = Unit("veil", [veil_lanes], uses=[ENGINE])
