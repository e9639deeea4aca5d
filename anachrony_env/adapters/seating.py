"""Who sits where when one learner plays among opponents."""

from collections.abc import Sequence
from typing import Any, Protocol, SupportsIndex, TypeAlias

import numpy as np

from anachrony_env.arguments import whole_number
from anachrony_env.config import GameConfig
from anachrony_env.encoding.actions import move_id
from anachrony_env.episodes.game_log import GameLog
from anachrony_env.errors import AnachronyError, ConfigError, IllegalActionError
from anachrony_env.game import Game


class Opponent(Protocol):
    """Any object with `act`. `check`, `with_seed`, `act_batch` and `receive_log` are optional."""

    def act(self, game: Game) -> SupportsIndex | str: ...


Opponents: TypeAlias = Opponent | Sequence[Opponent | None] | None
"""One for all the other seats, or one each, clockwise from the learner. None plays at random."""


def checked_seat(seat: int | None, config: GameConfig) -> int | None:
    return None if seat is None else whole_number("seat", seat, 0, config.players - 1)


def checked_opponents(opponents: Opponents, *configs: GameConfig) -> list[Opponent | None]:
    """As `lineup_for`, but opponents that would never play are a mistake."""
    if opponents is not None and all(config.players == 1 for config in configs):
        raise ConfigError(
            "opponents: a solo game has no other seats, so set players=2, 3 or 4; "
            "or choose between the Chronobots and the Chronossus with opponent=NAME"
        )
    return lineup_for(opponents, *configs)


def lineup_for(opponents: Opponents, *configs: GameConfig) -> list[Opponent | None]:
    """One entry for each other player of the largest game. They must be able to play them all."""
    lineups = [_lineup(opponents, c) for c in dict.fromkeys(configs) if c.players > 1]
    return max(lineups, key=len, default=[])


def _lineup(opponents: Opponents, config: GameConfig) -> list[Opponent | None]:
    others = config.players - 1
    listed = isinstance(opponents, Sequence | np.ndarray) and not isinstance(opponents, str)
    lineup: list[Any] = list(opponents) if listed else [opponents] * others  # type: ignore[arg-type]
    if len(lineup) != others:
        raise ConfigError(
            f"opponents: expected one agent, or a list of {others} for the other seats, "
            f"not a list of {len(lineup)}"
        )
    for opponent in lineup:
        if opponent is None:
            continue
        if isinstance(opponent, type) or not callable(getattr(opponent, "act", None)):
            raise ConfigError(
                "opponents: expected an object with a method act(game), such as "
                f"agents.load('heuristic'), not {opponent!r:.60}; "
                "a solo opponent is named by players=1 and opponent="
            )
        if hasattr(opponent, "check"):
            opponent.check(config)
    return lineup


def draw_seed(rng: np.random.Generator) -> int:
    return int(rng.bit_generator.random_raw()) >> 2


def seeded(lineup: Sequence[Opponent | None], rng: np.random.Generator) -> list[Opponent | None]:
    """The same opponents with random states drawn from `rng`. The originals are left alone."""
    twins = []
    for opponent in lineup:
        with_seed, seed = getattr(opponent, "with_seed", None), draw_seed(rng)
        twins.append(with_seed(seed) if with_seed else opponent)
    return twins


def next_move(
    opponent: Opponent | None, game: Game, log: GameLog | None, rng: np.random.Generator
) -> int:
    """The opponent's move in `game`, of which it sees only a determinized copy."""
    seed = draw_seed(rng)
    if opponent is None:
        legal = game.legal_actions()
        return legal[seed % len(legal)]
    if log:
        log.tell(opponent, game.seat)
    action = opponent.act(game.determinize(game.seat, seed))
    # Checked here, so that a broken opponent is never mistaken for one that forfeits.
    if (move := move_id(action)) not in game.legal_actions():
        raise opponent_error(opponent, game.refusal(action))
    return move


def outcome(game: Game, seat: int) -> dict[str, Any]:
    """The info of an episode's last step. SB3 logs the mean of `is_success`."""
    return {"score": game.scores()[seat], "is_success": seat in game.winners()}


def opponent_error(opponent: object, error: IllegalActionError) -> AnachronyError:
    name = getattr(opponent, "name", type(opponent).__name__)
    return AnachronyError(f"the opponent {name} played illegally: {error}")


def with_mask_advice(error: IllegalActionError) -> IllegalActionError:
    return IllegalActionError(
        f"{error}. Choose among action_masks(). With Stable-Baselines3, use MaskablePPO from "
        "sb3-contrib, because plain PPO ignores masks, and pass action_masks to predict(). "
        "For a checker that plays unmasked, set illegal='forfeit'"
    )
