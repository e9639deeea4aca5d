"""One seat in each game of a `BatchEnv`. The Gymnasium and SB3 vector envs both stand on it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from anachrony_env.adapters import seating
from anachrony_env.adapters.game_by_game import GameByGame, takes_batches
from anachrony_env.adapters.gym_env import SeatEnv
from anachrony_env.adapters.scaling import UnitScale
from anachrony_env.adapters.seating import Opponent, Opponents
from anachrony_env.arguments import checked_seed, reward_kind
from anachrony_env.batch import BatchEnv
from anachrony_env.batch.memory import require_memory
from anachrony_env.config import GameConfig, checked_config
from anachrony_env.encoding.observation import layout
from anachrony_env.episodes.episode import (
    CONFIG_FIELDS,
    checked_render_mode,
    forfeit_penalty,
    forfeits_allowed,
    merged_config,
    require_same_spaces,
    show,
    step_limit,
)
from anachrony_env.episodes.game_log import GameLog, log_receiver
from anachrony_env.errors import ConfigError, IllegalActionError
from anachrony_env.native.record import Floats, Int8s
from anachrony_env.pickles import opens_older_pickles
from anachrony_env.rules.names import NOBODY

Flags = NDArray[np.bool_]
Configs: TypeAlias = GameConfig | Sequence[GameConfig | None] | None
"""One configuration, or a list that the rows work through as those of a `BatchEnv` do."""


class Ending(NamedTuple):
    """How an episode ended for the learner. Only a truncated one has legal actions left."""

    observation: Floats
    mask: Int8s
    info: dict[str, Any]
    truncated: bool


def refuse_reset_options(given: Iterable[str], *unsupported: str) -> None:
    for option in given:
        if option in CONFIG_FIELDS:
            raise ConfigError(f"{option}: a vector env's reset takes a GameConfig, as 'config'")
        if option in unsupported:
            raise ConfigError(f"the reset option {option!r} needs single envs, not a native batch")


def each_config(config: Configs) -> list[Any]:
    if not isinstance(config, list | tuple):
        return [config]
    if not config:
        raise ConfigError("config is empty")
    return list(config)


@opens_older_pickles
class SeatBatch:
    """Between calls it is the learner's move in every game that is not `waiting`.

    A game whose episode has ended restarts at once if `restarts_at_once` is set. Otherwise it
    waits for `restart`, shows its ending, and ignores its action.
    """

    restarts_at_once = True

    def __init__(
        self,
        num_envs: int,
        config: Configs = None,
        *,
        opponents: Opponents = None,
        seat: int | None = None,
        render_mode: str | None = None,
        reward: str = "win",
        illegal: str = "raise",
        threads: int = 1,
        max_episode_steps: int | None = None,
        max_cycles: int | None = None,
        observation: str = "raw",
        **options: Any,
    ) -> None:
        configs = [merged_config(each, options) for each in each_config(config)]
        self.config = _one_or_all(configs)
        self.render_mode = checked_render_mode(render_mode)
        if self.render_mode == "human":
            raise ConfigError("render_mode: a vector env renders only 'ansi' and 'rgb_array'")
        self._fixed_seat = seating.checked_seat(seat, _smallest(configs))
        self._forfeits = forfeits_allowed(illegal)
        self._penalty = forfeit_penalty(reward_kind(reward))
        self._limit = step_limit(max_episode_steps, max_cycles)
        self._rng = np.random.default_rng()
        self.set_opponents(opponents)
        batch = BatchEnv(
            self.config, num_envs, 0, threads, reward, auto_reset=False, observation=observation
        )
        self._adopt(batch)
        self.num_envs = self.batch.num_games
        self.scale = UnitScale(configs[0], observation)
        # The floats of one step and of the step before, and the two bounds of the space.
        require_memory(self.num_envs, 4 * 4 * batch.observation_size, "envs' observations")
        self.seats = np.full(self.num_envs, self._fixed_seat or 0, np.int64)
        self.waiting = np.zeros(self.num_envs, np.bool_)
        self._rows = np.arange(self.num_envs)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._endings: dict[int, Ending] = {}
        """Those of the waiting games."""
        self._logs: defaultdict[int, GameLog] = defaultdict(GameLog)
        self._owed = np.zeros(self.num_envs, np.float32)
        self._ready = False

    def _adopt(self, batch: BatchEnv) -> None:
        self.batch = batch
        self._players = batch.player_counts
        self._out = batch.observe()

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Ray's buffers are read-only.
        arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        vars(self).update(state | deepcopy(arrays))
        self._adopt(self.batch)

    def set_opponents(self, opponents: Opponents) -> None:
        """Play against these from the next move on."""
        self._seat(seating.checked_opponents(opponents, *each_config(self.config)))
        self._opponents = opponents

    def _seat(self, lineup: list[Opponent | None]) -> None:
        self._lineup = lineup
        self._copies: dict[int, BatchEnv] = {}
        """What each opponent is shown. One batch for all would show them each other's secrets."""
        self._playing = seating.seeded(self._lineup, self._rng)
        if not any(map(log_receiver, self._lineup)):
            # A log that is no longer kept would have a gap when it is next asked for.
            self._logs = defaultdict(GameLog)

    def reset(
        self,
        seed: int | None,
        config: Configs = None,
        only: Flags | None = None,
        row_seeds: Mapping[int, int] | None = None,
    ) -> Floats:
        """Start new games everywhere or `only` in some rows, which from now on play `config`."""
        chosen = np.ones(self.num_envs, np.bool_) if only is None else only
        if not chosen.all():
            self._require_reset()
        rng = self._rng if seed is None else np.random.default_rng(checked_seed(seed))
        if config is not None:
            self._configure(self._next_configs(config, chosen), kept=~chosen)
        if seed is not None or chosen.all():
            self._rng = rng
            self._playing = seating.seeded(self._lineup, rng)
            self.batch.reseed(seating.draw_seed(rng))
        return self.restart(chosen, row_seeds)

    def _next_configs(self, config: Configs, chosen: Flags) -> list[GameConfig]:
        """A row keeps its own if it is not chosen, or if its entry in a list is None."""
        given, own = each_config(config), each_config(self.config)
        if chosen.all() and None not in given:
            return [checked_config(each) for each in given]
        if max(len(given), len(own)) > self.num_envs:
            raise ConfigError(
                "config: the games work through a list that is longer than they are many, "
                "so it can change only for all of them at once"
            )
        new = [given[row % len(given)] if chosen[row] else None for row in self._rows]
        return [
            own[row % len(own)] if each is None else checked_config(each)
            for row, each in enumerate(new)
        ]

    def _configure(self, configs: list[GameConfig], kept: Flags) -> None:
        old, config = self.batch, _one_or_all(configs)
        require_same_spaces(configs, old.examples, old.observation)
        seating.checked_seat(self._fixed_seat, _smallest(configs))
        self._seat(seating.lineup_for(self._opponents, *configs))
        batch = BatchEnv(
            config,
            num_games=self.num_envs,
            seed=seating.draw_seed(self._rng),
            threads=old.threads,
            reward=old.reward,
            auto_reset=False,
            observation=old.observation,
        )
        batch.put(kept, old.take(kept))
        self.config = config
        self._adopt(batch)

    def restart(self, chosen: Flags, row_seeds: Mapping[int, int] | None = None) -> Floats:
        """Start the next games of the chosen rows, and return every row's observation."""
        self._ready = False
        self.batch.restart(chosen)
        self._begin(chosen)
        if seeds := {row: seed for row, seed in (row_seeds or {}).items() if chosen[row]}:
            self._begin_as_single_envs(seeds)
        self._out = self.batch.observe()
        self._play_opponents(np.zeros_like(self._owed), {})
        return self._observations()

    def _begin_as_single_envs(self, seeds: Mapping[int, int]) -> None:
        """Give each of these rows the game and the seat that its seed gives a single env."""

        @cache
        def env_for(config: GameConfig) -> SeatEnv:
            opponents = self._opponents if config.players > 1 else None
            return SeatEnv(config, opponents=opponents, seat=self._fixed_seat, backend="numba")

        games, rows = [], list(seeds)
        given = each_config(self.config)
        for row, seed in seeds.items():
            own = given[row % len(given)]
            env = env_for(own if own.is_drawn else self.batch.game(row).config)
            env.reset(seed=seed)
            games.append(env.game)
            self.seats[row] = env.seat
            if env._log:
                self._logs[row] = env._log
        self.batch.put(rows, BatchEnv.from_games(games, observation="features"))
        if self.batch.reward == "score_delta":
            self._owed[rows] = self.batch.scores()[rows, self.seats[rows]]

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, dict[int, Ending]]:
        """The observations, the rewards, where an episode ended, and how each of those ended."""
        self._require_reset()
        playing = ~self.waiting
        forfeited = self._forfeited(np.asarray(actions)) & playing
        try:
            self._play(actions, playing & ~forfeited)
        except IllegalActionError as error:
            raise seating.with_mask_advice(error) from None
        self._ready = False
        self._steps += playing
        rewards = np.zeros(self.num_envs, np.float32)
        endings: dict[int, Ending] = {}
        self._owed[forfeited] -= self._penalty
        self._settle(self._out.dones | forfeited, rewards, endings)
        self._play_opponents(rewards, endings)
        if np.count_nonzero(cut := (self._steps >= self._limit) & ~self.waiting):
            self._end(cut, rewards, endings, truncated=True)
            self._play_opponents(rewards, endings)
        dones = np.zeros(self.num_envs, np.bool_)
        for row in endings:
            dones[row] = True
        # What a new game pays before the learner's first move waits for that move's step.
        going = ~dones
        rewards[going], self._owed[going] = self._owed[going], 0
        return self._observations(), rewards, dones, endings

    def _play(self, actions: ArrayLike, only: Flags) -> None:
        logged = np.flatnonzero(only).tolist() if any(map(log_receiver, self._lineup)) else []
        before = {row: self.batch.game(row) for row in logged}
        self.batch.play(actions, self._out, only)
        for row, game in before.items():
            self._logs[row].add(game, np.asarray(actions, dtype=object)[row])

    def _observations(self) -> Floats:
        observations = self.scale(self._out.observations)
        for row, ending in self._endings.items():
            observations[row] = ending.observation
        return observations

    def action_masks(self) -> Int8s:
        self._require_reset()
        masks = self._out.masks.copy()
        for row, ending in self._endings.items():
            masks[row] = ending.mask
        return masks

    def render(self) -> list[Any]:
        return [
            show(self.batch.game(row), self.render_mode, int(seat))
            for row, seat in enumerate(self.seats)
        ]

    def _require_reset(self) -> None:
        if not self._ready:
            raise ResetNeeded("there are no games yet, or an opponent failed; call reset()")

    def _forfeited(self, actions: NDArray[Any]) -> Flags:
        """Anything that is not an action id at all is left for the batch to refuse."""
        if not (
            self._forfeits and actions.dtype.kind in "iu" and actions.shape == self.seats.shape
        ):
            return np.zeros(self.num_envs, np.bool_)
        known = (actions >= 0) & (actions < self.batch.action_count)
        forfeited: Flags = known & (self._out.masks[self._rows, actions * known] == 0)
        return forfeited

    def _begin(self, chosen: Flags) -> None:
        """Seat the learner in games that have just been dealt."""
        self._owed[chosen], self._steps[chosen], self.waiting[chosen] = 0, 0, False
        self._endings = {row: end for row, end in self._endings.items() if self.waiting[row]}
        for row in [row for row in self._logs if chosen[row]]:
            del self._logs[row]
        self._players = self.batch.player_counts
        if self._fixed_seat is None:
            self.seats[chosen] = self._rng.integers(self._players[chosen])

    def _settle(self, over: Flags, rewards: Floats, endings: dict[int, Ending]) -> None:
        """Book the latest moves' rewards, and end the episodes that are `over`."""
        self._owed += self._out.rewards[self._rows, self.seats]
        if np.count_nonzero(over):
            self._end(over, rewards, endings, truncated=False)

    def _end(
        self, over: Flags, rewards: Floats, endings: dict[int, Ending], truncated: bool
    ) -> None:
        for row in np.flatnonzero(over).tolist():
            game, seat = self.batch.game(row), int(self.seats[row])
            mask = game.action_mask(seat) * truncated
            info = {"action_mask": mask} if truncated else seating.outcome(game, seat)
            endings[row] = Ending(self.scale.observe(game, seat), mask, info, truncated)
        rewards[over], self._owed[over] = self._owed[over], 0
        if self.restarts_at_once:
            self.batch.restart(over)
            self._begin(over)
            # A step of no game shows only those that have changed.
            self.batch.play(self.seats, self._out, only=np.zeros(self.num_envs, np.bool_))
        else:
            self.waiting |= over
            self._endings |= endings

    def _play_opponents(self, rewards: Floats, endings: dict[int, Ending]) -> None:
        self._ready = False
        if all(opponent is None for opponent in self._lineup):
            self._play_at_random(rewards, endings)
        else:
            self._play_in_rounds(rewards, endings)
        self._ready = True

    def _play_at_random(self, rewards: Floats, endings: dict[int, Ending]) -> None:
        """Play as rounds of `random_actions` would, without a call for each round."""
        moves = np.zeros(self.num_envs, np.int64)
        while True:
            playing = ~self.waiting
            self.batch.play_at_random_until(self.seats, playing, moves, self._owed, self._out)
            if not np.count_nonzero(over := (self._out.seats == NOBODY) & playing):
                break
            # The next games' seats are drawn in the order in which these ended.
            self._end(over & (moves == moves[over].min()), rewards, endings, truncated=False)
        self.batch.count_draws(int(moves.max()))

    def _play_in_rounds(self, rewards: Floats, endings: dict[int, Ending]) -> None:
        twins = {place: each for place, each in enumerate(self._playing) if not takes_batches(each)}
        is_alone = np.array([place in twins for place in range(-1, len(self._playing))])
        while np.count_nonzero(
            places := (self._out.seats - self.seats) % self._players * ~self.waiting
        ):
            if twins and np.count_nonzero(turn := is_alone[places]):
                self._play_game_by_game(twins, turn)
            else:
                self._play_round(*self._busiest(places))
            self._settle(self._out.dones, rewards, endings)

    def _play_game_by_game(self, twins: dict[int, Opponent | None], turn: Flags) -> None:
        has_logs = any(map(log_receiver, self._lineup))
        tables: dict[tuple[int, int], GameByGame] = {}
        seats, players = self.seats.tolist(), self._players.tolist()
        for row in turn.nonzero()[0].tolist():
            if (table := (seats[row], players[row])) not in tables:
                lineup = self._lineup[: players[row] - 1]
                tables[table] = GameByGame(lineup, twins, seats[row], self._rng)
            tables[table].play_on(self.batch.live_game(row), self._logs[row] if has_logs else None)
        self.batch.catch_up(turn, self._out)

    def _busiest(self, places: NDArray[np.int64]) -> tuple[int, Flags]:
        """The place of the opponent that most games wait for, and its games in all its seats."""
        place = int(np.bincount(places)[1:].argmax())
        same = [False, *(other is self._lineup[place] for other in self._lineup)]
        return place, np.array(same)[places]

    def _play_round(self, place: int, turn: Flags) -> None:
        opponent: Any = self._playing[place]
        # Only the rows of its turn are copied, since the others would show another seat's secrets.
        determinized = self._copies_for(self._lineup[place])
        self.batch.determinize_into(determinized, turn, seating.draw_seed(self._rng))
        try:
            self._play(opponent.act_batch(determinized, turn.copy()), turn)
        except IllegalActionError as error:
            raise seating.opponent_error(opponent, error) from None

    def _copies_for(self, opponent: Opponent | None) -> BatchEnv:
        place = next(place for place, other in enumerate(self._lineup) if other is opponent)
        if place not in self._copies:
            configs = each_config(self.config)
            is_alike = len({layout(config).fields for config in configs}) == 1
            self._copies[place] = BatchEnv(
                configs,
                num_games=self.num_envs,
                auto_reset=False,
                observation="raw" if is_alike else "features",
            )
        return self._copies[place]


def _one_or_all(configs: Sequence[GameConfig]) -> GameConfig | tuple[GameConfig, ...]:
    return configs[0] if len(set(configs)) == 1 else tuple(configs)


def _smallest(configs: Sequence[GameConfig]) -> GameConfig:
    return min(configs, key=lambda config: config.players)
