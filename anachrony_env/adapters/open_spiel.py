"""Importing this registers the OpenSpiel game `anachrony`."""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from math import prod
from typing import Any

import numpy as np
import pyspiel

from anachrony_env.adapters.recall import Backlog, Memories, digest
from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.adapters.secret_moves import has_secrets, move_towards
from anachrony_env.arguments import whole_number
from anachrony_env.config import GameConfig
from anachrony_env.encoding.actions import action_name
from anachrony_env.encoding.observation import checked_observation, layout
from anachrony_env.errors import AnachronyError, IllegalActionError
from anachrony_env.game import Game
from anachrony_env.native.record import Int8s
from anachrony_env.rules.moves import ACTION_COUNT, moves_of
from anachrony_env.rules.names import CHANCE, MAX_SEATS, NOBODY

MAX_MOVES_A_SEAT = 5000
"""OpenSpiel wants a bound. The rules state none, and games are far shorter than this."""

_PLAYER_IDS = {CHANCE: int(pyspiel.PlayerId.CHANCE), NOBODY: int(pyspiel.PlayerId.TERMINAL)}
_LISTS = ("paths", "leaders", "evacuations", "modules", "variants", "challenges", "action_tiles")
_DEFAULTS = {
    "players": 4,
    "board_side": "A",
    "difficulty": "normal",
    "opponent": "chronobot",
    "handicap": 0,
    "components": "",
    "backend": "auto",
    "observation": "raw",
    **dict.fromkeys(_LISTS, ""),
}


def _game_type(utility: Any) -> Any:
    return pyspiel.GameType(
        short_name="anachrony",
        long_name="Anachrony",
        dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
        utility=utility,
        reward_model=pyspiel.GameType.RewardModel.TERMINAL,
        max_num_players=MAX_SEATS,
        min_num_players=1,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=_DEFAULTS,
    )


def _config(params: Mapping[str, Any]) -> GameConfig:
    """A comma ends a parameter in OpenSpiel's game strings, so lists are joined by `+`."""
    others = ("backend", "observation")
    options = {key: value for key, value in params.items() if key not in others and value != ""}
    for key in options.keys() & _LISTS:
        options[key] = [name or None for name in options[key].split("+")]
    config = GameConfig.from_dict(options)
    if config.is_drawn:
        raise AnachronyError(
            "OpenSpiel lists every draw, so it needs one box, and no choice of Paths"
        )
    return config


class AnachronyGame(pyspiel.Game):  # type: ignore[misc]
    """It takes `GameConfig`'s fields, `backend` and `observation`, and pays the `win` reward."""

    def __init__(self, params: Mapping[str, Any] | None = None) -> None:
        params = dict(params or {})
        config, utility = _config(params), pyspiel.GameType.Utility
        solo = config.players == 1
        info = pyspiel.GameInfo(
            num_distinct_actions=layout(config).action_count,
            max_chance_outcomes=1 + max(moves_of(config.option_bits)) - ACTION_COUNT,
            num_players=config.players,
            min_utility=-1 / max(config.players - 1, 1),
            max_utility=1.0,
            utility_sum=None if solo else 0.0,
            max_game_length=MAX_MOVES_A_SEAT * config.players,
        )
        super().__init__(
            _game_type(utility.GENERAL_SUM if solo else utility.ZERO_SUM), info, params
        )
        self.config = config
        self.observation = checked_observation(params.get("observation", "raw"))
        self.opening = Game(config, 0, params.get("backend", "auto"), manual_chance=True)

    @cached_property
    def tensors(self) -> "_Tensors":
        return _tensors(self.config, self.observation)

    def new_initial_state(self) -> "AnachronyState":
        return AnachronyState(self)

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "Observer | None":
        """None for any kind but the public facts with one player's secrets."""
        if params or (isinstance(kind, dict) and kind):
            raise AnachronyError(f"the observer takes no parameters, not {params or kind!r}")
        if kind and not (
            kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        ):
            return None
        return Observer(self.config, bool(kind and kind.perfect_recall), self.observation)

    @staticmethod
    def action_to_string(player: int, action: int) -> str:
        return action_name(action + (ACTION_COUNT if player == pyspiel.PlayerId.CHANCE else 0))

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling would leave out the Python attributes.
        return AnachronyGame, (self.get_parameters(),)


class AnachronyState(pyspiel.State):  # type: ignore[misc]
    """`game` is the `Game` inside. Chance outcomes are its ids less `ACTION_COUNT`.

    OpenSpiel answers `is_chance_node`, `legal_actions`, `legal_actions_mask` and
    `observation_tensor` by calling back into Python several times. So their usual cases are
    answered here, and the rest, with their errors, are left to it.
    """

    def __init__(self, spiel_game: AnachronyGame) -> None:
        super().__init__(spiel_game)
        self.game = spiel_game.opening.clone()
        self._memories: Memories | Backlog = (b"",) * spiel_game.config.players

    def current_player(self) -> int:
        seat = self.game.seat
        return seat if seat >= 0 else _PLAYER_IDS[seat]

    def is_terminal(self) -> bool:
        return self.game.is_over

    def is_chance_node(self) -> bool:
        return self.game.seat == CHANCE

    def legal_actions(self, *player: int) -> list[int]:
        seat = self.game.seat
        if seat >= 0 and (not player or player == (seat,)):
            return self.game.legal_actions()
        if seat == CHANCE and not player:
            return [move - ACTION_COUNT for move in self.game.legal_actions()]
        return super().legal_actions(*player)  # type: ignore[no-any-return]

    def _legal_actions(self, player: int) -> list[int]:
        return self.game.legal_actions()

    def legal_actions_mask(self, *player: int) -> list[int]:
        seat = self.game.seat
        if seat >= 0 and (not player or player == (seat,)):
            return list(self.game.action_mask(seat).tobytes())
        return super().legal_actions_mask(*player)  # type: ignore[no-any-return]

    def observation_tensor(self, *player: int) -> list[float]:
        game = self.game
        (seat,) = player or (game.seat,)
        if 0 <= seat < game.config.players:
            tensors: _Tensors = self.get_game().tensors
            return tensors.observe(game, seat)
        return super().observation_tensor(*player)  # type: ignore[no-any-return]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(move - ACTION_COUNT, odds) for move, odds in self.game.chance_outcomes()]

    def _first_id(self) -> int:
        return ACTION_COUNT if self.game.is_chance else 0

    def _apply_action(self, action: int) -> None:
        game, backlog = self.game, self._memories
        if isinstance(backlog, tuple):
            backlog = self._memories = Backlog(game, backlog)
        is_chance = game.seat == CHANCE
        move = action + ACTION_COUNT * is_chance
        try:
            game.step(move)
        except IllegalActionError:
            if not is_chance:
                raise
            problem = f"chance outcome {action} is not among {self.legal_actions()}"
            raise IllegalActionError(problem) from None
        backlog.moves.append(move)

    def _action_to_string(self, player: int, action: int) -> str:
        return AnachronyGame.action_to_string(player, action)

    def returns(self) -> list[float]:
        return self.game.rewards() if self.game.is_over else [0.0] * self.game.config.players

    def recall(self, seat: int) -> str:
        """A digest of every move that the seat has seen, and of what it knew at its own."""
        known = self.game.observe(seat).tobytes()
        past = self._memories if isinstance(self._memories, tuple) else self._memories.memories()
        return f"seat {seat}: {digest(past[seat] + known).hex()}"

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Any:
        """A state that looks the same to `player`, with a history that leads to it."""
        whole_number("player", player, 0, self.game.config.players - 1)
        if not has_secrets(self.game):
            return self.clone()
        seed = int(sampler() * 2**53)
        # The history can say more than the table: which Endgame Conditions came off the deck.
        while (state := self._replayed(self.game.determinize(player, seed), player)) is None:
            seed += 1
        return state

    def _replayed(self, goal: Game, seat: int) -> Any:
        """The state with this history but `goal`'s secrets, or None if they do not fit it."""
        state = self.get_game().new_initial_state()
        for action in self.history():
            first = state._first_id()
            move = move_towards(goal, state.game, action + first, seat)
            if move not in state.game.legal_actions():
                return None
            state.apply_action(move - first)
        return state

    def __str__(self) -> str:
        moves = self.full_history()
        return "\n".join(self._action_to_string(move.player, move.action) for move in moves)


class _Tensors:
    """Observations as the lists that OpenSpiel's users expect.

    Making some 2,000 floats takes far longer than a move. So a seat's last list is kept, and
    only the values that differ are looked up.
    """

    def __init__(self, config: GameConfig, observation: str) -> None:
        self._scale = UnitScale(config, observation)
        bounds = layout(config, observation)
        every_byte = np.arange(256).astype(np.int8)[:, None]
        scaled = self._scale(np.maximum(every_byte, bounds.low))
        spans = list(zip(bounds.low.tolist(), bounds.high.tolist(), strict=True))
        floats = {span: scaled[:, spans.index(span)].tolist() for span in set(spans)}
        self._floats_by_byte = [floats[span] for span in spans]
        self._last: dict[int, tuple[Int8s, list[float]]] = {}

    def observe(self, game: Game, seat: int) -> list[float]:
        values = game.observe(seat, self._scale.observation)
        # Taken out while it changes, so that no other thread meets it.
        before, tensor = self._last.pop(seat, None) or (values, self._scale(values).tolist())
        floats, raw = self._floats_by_byte, values.tobytes()
        for place in (values != before).nonzero()[0].tolist():
            tensor[place] = floats[place][raw[place]]
        shown = tensor.copy()
        self._last[seat] = values, tensor
        return shown


_tensors = lru_cache(8)(_Tensors)
"""Equal games share theirs, since each unpickled state brings its own game."""


class Observer:
    """The unit-range observation, or with perfect recall the information state."""

    def __init__(self, config: GameConfig, perfect_recall: bool, observation: str = "raw") -> None:
        self._recalls, self._scale = perfect_recall, UnitScale(config, observation)
        fields = layout(config, observation).fields
        self.tensor = None if perfect_recall else np.zeros(fields[-1].stop, np.float32)
        self.dict = {} if perfect_recall else {"observation": self.tensor}
        self._labels = [
            f"{field.name}[{place}]" if field.shape else field.name
            for field in fields
            for place in range(prod(field.shape))
        ]

    def set_from(self, state: AnachronyState, player: int) -> None:
        if self.tensor is not None:
            self.tensor[:] = self._scale.observe(state.game, player)

    def string_from(self, state: AnachronyState, player: int) -> str:
        if self._recalls:
            return state.recall(player)
        values = state.game.observe(player, self._scale.observation)
        places = np.flatnonzero(values)
        shown = zip(places.tolist(), values[places].tolist(), strict=True)
        return " ".join(f"{self._labels[place]}={value}" for place, value in shown)


pyspiel.register_game(_game_type(pyspiel.GameType.Utility.ZERO_SUM), AnachronyGame)
