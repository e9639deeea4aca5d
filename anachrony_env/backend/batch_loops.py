"""The compiled loops of `BatchEnv`. Each covers the games from `first` up to `stop`."""

from typing import TypeAlias

from anachrony_env.encoding.features import Bounds, FeatureCache, switch_box, write_cached_features
from anachrony_env.encoding.features.components import ComponentFeatures, list_values, show_values
from anachrony_env.encoding.observe import observe, write_mask
from anachrony_env.native.record import (
    NONE,
    Array,
    Floats,
    Int8s,
    Int32s,
    Int64s,
    Record,
    array,
    bytes_of,
    copy,
    flag,
    number,
    offset_of,
    one_of,
    overlay,
    prefetch,
    prefetch_bytes,
    scratch,
    size_of,
)
from anachrony_env.native.vectors import bits_of, column, lowest_place, places_of, vector
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import advance, is_legal, play, refresh
from anachrony_env.rules.names import FIRST_LEADER, MAX_SEATS, NOBODY, Phase, Score
from anachrony_env.rules.rewards import Result, Reward, final_reward, tally
from anachrony_env.rules.scoring import score
from anachrony_env.rules.state import State, Task
from anachrony_env.rules.streams import WORD, draw_below, hash_below, mix, reseed_streams

STATE_SIZE = size_of(State)
LEGAL_START, PLAYERS_START = offset_of(State, "legal_count"), offset_of(State, "players")
LEGAL_IDS_START = offset_of(State, "legal")
USUAL_TABLE_BYTES, USUAL_LEGAL_BYTES = offset_of(State, "stack") + 6 * size_of(Task), 64
PLAYERS_BYTES = offset_of(State, "streams") - PLAYERS_START
ROWS_AHEAD = 8
"""How far ahead a loop that does little with each game prefetches."""
CACHED_BOXES = 64
"""With more boxes than this, a step would wait for its component values."""
FIRST_BATCH_SEED = 1 << 62
"""Every batch game's seed is at least this, so smaller seeds are safe for evaluation."""


class Start(Record):
    """A state that games start from, and the place of its component values among the boxes."""

    state: State
    box: int = number(0, 2**31 - 1)
    choices: int = number(0, 2**31 - 1)  # if not 0, a game draws one of so many starts instead
    first_choice: int = number(0, 2**31 - 1)


class ObservationCache(Record):
    """What a row's observations reuse. It starts as zeros."""

    features: FeatureCache
    origin: int = number(0, 2**31 - 1)  # 1 + the start whose values are listed
    listed: ComponentFeatures


class BatchOptions(Record):
    """What all the games of a batch share."""

    seed: int = number(0, 2**63 - 1)
    reward: int = one_of(Reward)
    auto_reset: bool = flag()
    keeps_finished: bool = flag()
    features: bool = flag()
    components: bool = flag()  # they follow the features
    observation_size: int = number(0, 2**20)
    action_count: int = number(0, 2**20)
    players: int = number(1, MAX_SEATS)  # the most in any game
    seats: int = number(2, MAX_SEATS)
    pool_size: int = number(0, 2**31 - 1)  # each new game draws one of so many starts, if not 0
    in_turn: bool = flag()  # the rows work through the pool in order, and do not draw
    bounds: Bounds


LoopArguments: TypeAlias = tuple[BatchOptions, Int8s, Int8s, Int32s, Int8s]
"""What most loops start with: the options, starts, boxes, each game's start, and the states."""
START_SIZE, BOX_SIZE, CACHE_SIZE = size_of(Start), size_of(Box), size_of(ObservationCache)
FEATURES_CACHE_SIZE = size_of(FeatureCache)


def game_at(states: Int8s, row: int) -> State:
    return overlay(State, states, row * STATE_SIZE)


def box_at(starts: Int8s, boxes: Int8s, origin: int) -> Box:
    """The component values of the games that come from one start."""
    return overlay(Box, boxes, overlay(Start, starts, origin * START_SIZE).box * BOX_SIZE)


def cache_size(options: BatchOptions) -> int:
    """The rows' caches leave out what their observation does not use."""
    return CACHE_SIZE if options.components else FEATURES_CACHE_SIZE


def cache_at(options: BatchOptions, caches: Int8s, row: int) -> ObservationCache:
    return overlay(ObservationCache, caches, row * cache_size(options))


def prefetch_legal(states: Int8s, row: int) -> None:
    prefetch_bytes(states, row * STATE_SIZE + LEGAL_START, USUAL_LEGAL_BYTES)


def prefetch_table(states: Int8s, row: int) -> None:
    prefetch_bytes(states, row * STATE_SIZE, USUAL_TABLE_BYTES)
    prefetch_legal(states, row)


def prefetch_players(states: Int8s, row: int, with_modules: bool) -> None:
    start = row * STATE_SIZE + PLAYERS_START
    prefetch_bytes(states, start, PLAYERS_BYTES)
    if with_modules:
        prefetch_bytes(states, start + PLAYERS_BYTES, STATE_SIZE - PLAYERS_START - PLAYERS_BYTES)


def prefetch_values(game: State, box: Box) -> None:
    """What a move is likely to read of its box, for the seat to move and the one after it."""
    prefetch(box.main)
    prefetch(box.evacuations)
    prefetch(box.conditions)
    prefetch(box.blueprints)
    prefetch(box.deals)
    seat = max(game.task.seat, 0)
    for _ in range(min(game.player_count, 2)):
        me = game.players[seat]
        prefetch(box.boards[game.side][max(me.path, 0)])
        prefetch(box.cards[FIRST_LEADER + max(me.leader, 0)])
        for spot in places_of(vector(column(me.spots, "tile")) != NONE):
            prefetch(box.cards[me.spots[spot].tile])
        seat = seat + 1 if seat + 1 < game.player_count else 0


def game_seed(seed: int, row: int, episode: int) -> int:
    """The seed of a row's game, which does not depend on any other row."""
    low = mix(mix(mix(seed) + row) ^ mix((seed >> 32) + episode))
    high = mix(mix(mix(seed >> 32) + episode + 1) ^ mix(seed + mix(row + 1)))
    return FIRST_BATCH_SEED | (high >> 2) << 32 | low


def restart(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    game: State,
    row: int,
    homes: Int32s,
    episodes: Int64s,
    paid: Int32s,
) -> None:
    """Deal a row's next game, from the pool or else from the start that is the row's own."""
    seed = game_seed(options.seed, row, episodes[row])
    origins[row] = homes[row]
    if options.in_turn:
        origins[row] = (row + episodes[row] * len(homes)) % options.pool_size
    elif options.pool_size > 0:
        origins[row] = draw_below(options.pool_size, seed)
    start = overlay(Start, starts, origins[row] * START_SIZE)
    if start.choices > 0:
        origins[row] = start.first_choice + draw_below(start.choices, seed)
    copy(game, overlay(Start, starts, origins[row] * START_SIZE).state)
    reseed_streams(game, seed)
    refresh(game, box_at(starts, boxes, origins[row]))
    episodes[row] += 1
    for seat in range(MAX_SEATS):
        paid[row * MAX_SEATS + seat] = 0


def restart_games(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    homes: Int32s,
    episodes: Int64s,
    paid: Int32s,
    chosen: Int8s,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        if chosen[row] != 0:
            restart(
                options, starts, boxes, origins, game_at(states, row), row, homes, episodes, paid
            )


def switch_start(
    options: BatchOptions, box: Box, game: State, origin: int, cache: ObservationCache
) -> None:
    """Ready a cache for a game that comes from this start."""
    switch_box(cache.features, origin)
    if options.components and cache.origin != origin + 1:
        cache.origin = origin + 1
        list_values(box, game.side, cache.listed)


def show_games(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    observers: Int64s,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
    first: int,
    stop: int,
) -> None:
    # Neighbouring rows are often children of one game, and then differ in little.
    cache = scratch(ObservationCache)
    for row in range(first, stop):
        game, box = game_at(states, row), box_at(starts, boxes, origins[row])
        switch_start(options, box, game, origins[row], cache)
        prefetch(game_at(states, min(row + 1, stop - 1)).players)
        show_game(options, box, cache, cache, game, row, observers[row], observations, masks, seats)


def show_game(
    options: BatchOptions,
    box: Box,
    cache: ObservationCache,
    upcoming: ObservationCache,
    game: State,
    row: int,
    observer: int,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
) -> None:
    """With no observer, show the seat to move, or seat 0 if the game is over."""
    seats[row] = NOBODY if game.phase == Phase.OVER else game.task.seat
    seat = max(game.task.seat, 0) if observer == NONE else observer
    offset = row * options.observation_size
    if options.features:
        write_cached_features(
            game, box, seat, options.bounds, cache.features, upcoming.features, observations, offset
        )
        if options.components:
            show_values(game, seat, cache.listed, observations, offset)
    else:
        observe(game, box, seat, observations, offset)
    write_mask(game, seat, masks, row * options.action_count, options.action_count)


def show_result(
    options: BatchOptions,
    box: Box,
    game: State,
    row: int,
    result: Result,
    scores: Int32s,
    paths: Int8s,
) -> None:
    """Fill a zeroed `result` for a finished game, and its row of the outputs."""
    tally(game, box, result)
    for seat in range(options.seats):
        scores[row * options.seats + seat] = result.scores[seat]
        paths[row * options.seats + seat] = game.players[seat].path


class UsualMoves(Record):
    """The start of a game's legal moves."""

    ids: Array[int] = array(USUAL_LEGAL_BYTES // 2, number(0, 9999))


def is_usual(game: State, move: int) -> bool:
    """Whether it is among the first legal moves. This takes a fraction of the time of a search."""
    ids = vector(overlay(UsualMoves, bytes_of(game), LEGAL_IDS_START).ids)
    return (lowest_place(bits_of(ids == move)) < min(game.legal_count, 64)) & (move >> 16 == 0)


def count_illegal(states: Int8s, actions: Int64s, chosen: Int8s, first: int, stop: int) -> int:
    count = 0
    for row in range(first, stop):
        prefetch_legal(states, row + ROWS_AHEAD)
        game = game_at(states, row)
        if chosen[row] != 0 and not is_usual(game, actions[row]):
            count += not is_legal(game, actions[row]) and game.phase != Phase.OVER
    return count


def key_of_call(seed: int, call: int) -> int:
    return mix(seed + mix(call))


def random_action(game: State, row: int, seed: int, key: int) -> int:
    return game.legal[hash_below(key, (seed >> 32) & WORD, row, game.legal_count)]


def random_actions(
    states: Int8s, seed: int, call: int, actions: Int64s, first: int, stop: int
) -> None:
    key = key_of_call(seed, call)
    for row in range(first, stop):
        prefetch_legal(states, row + ROWS_AHEAD)
        actions[row] = random_action(game_at(states, row), row, seed, key)


def pay(
    options: BatchOptions, game: State, row: int, result: Result, paid: Int32s, rewards: Floats
) -> None:
    """Give each player its reward so far, less what it has been paid."""
    for seat in range(game.player_count):
        reward = final_reward(result, game.seat_count, seat, options.reward)
        rewards[row * options.players + seat] = reward - paid[row * MAX_SEATS + seat]
        paid[row * MAX_SEATS + seat] = result.scores[seat]


def pay_if_due(
    options: BatchOptions, box: Box, game: State, row: int, paid: Int32s, rewards: Floats
) -> bool:
    if game.phase != Phase.OVER and options.reward != Reward.SCORE_DELTA:
        return False
    result = scratch(Result)
    tally(game, box, result)
    pay(options, game, row, result, paid, rewards)
    return True


def step_games(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    homes: Int32s,
    episodes: Int64s,
    paid: Int32s,
    finished: Int8s,
    finished_origins: Int32s,
    caches: Int8s,
    actions: Int64s,
    chosen: Int8s,
    outdated: Int8s,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
    rewards: Floats,
    dones: Int8s,
    scores: Int32s,
    paths: Int8s,
    first: int,
    stop: int,
) -> None:
    """Step the chosen games, whose actions must be legal, and show the `outdated` too.

    From `rewards` on, the arrays come zeroed.
    """
    cache = upcoming = scratch(ObservationCache)
    has_many_boxes = len(boxes) > CACHED_BOXES * BOX_SIZE
    for row in range(first, stop):
        game, box = game_at(states, row), box_at(starts, boxes, origins[row])
        is_playing = chosen[row] != 0 and game.phase != Phase.OVER
        if is_playing:
            # What comes next is fetched in three parts, because one long run of hints stalls.
            prefetch_table(states, row + 2)
            prefetch_bytes(masks, (row + 1) * options.action_count, options.action_count)
            if has_many_boxes and row + 3 < stop:
                prefetch_values(game_at(states, row + 1), box_at(starts, boxes, origins[row + 1]))
                prefetch_bytes(starts, origins[row + 3] * START_SIZE + STATE_SIZE, 1)
            play(game, box, actions[row])
            # `prefetch_values` reads the players, so they must then come a row sooner.
            prefetch_players(states, row + 1 + has_many_boxes, game.options != 0)
            advance(game, box)
            size = options.observation_size
            prefetch_bytes(observations, (row + 1) * size, size)
        if game.phase == Phase.OVER:
            if is_playing:
                result, dones[row] = scratch(Result), 1
                show_result(options, box, game, row, result, scores, paths)
                pay(options, game, row, result, paid, rewards)
                if options.keeps_finished:
                    copy(game_at(finished, row), game)
                    finished_origins[row] = origins[row]
            if options.auto_reset and chosen[row] != 0:
                restart(options, starts, boxes, origins, game, row, homes, episodes, paid)
                box, is_playing = box_at(starts, boxes, origins[row]), True
        elif is_playing:
            pay_if_due(options, box, game, row, paid, rewards)
        if is_playing or outdated[row] != 0:
            if len(caches) > 0:
                cache = cache_at(options, caches, row)
                upcoming = cache_at(options, caches, min(row + 1, stop - 1))
                switch_start(options, box, game, origins[row], cache)
            show_game(options, box, cache, upcoming, game, row, NONE, observations, masks, seats)


def play_at_random(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    paid: Int32s,
    caches: Int8s,
    chosen: Int8s,
    until: Int64s,
    calls: int,
    moves: Int64s,
    earned: Floats,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
    rewards: Floats,
    first: int,
    stop: int,
) -> None:
    """Play each chosen game until the seat `until` is to move. Only the last position is shown."""
    cache = scratch(ObservationCache)
    for row in range(first, stop):
        if chosen[row] == 0 or seats[row] == until[row]:
            continue
        game, box = game_at(states, row), box_at(starts, boxes, origins[row])
        while game.phase != Phase.OVER and game.task.seat != until[row]:
            moves[row] += 1
            key = key_of_call(options.seed, calls + moves[row])
            play(game, box, random_action(game, row, options.seed, key))
            advance(game, box)
            if pay_if_due(options, box, game, row, paid, rewards):
                earned[row] += rewards[row * options.players + until[row]]
        if len(caches) > 0:
            cache = cache_at(options, caches, row)
            switch_start(options, box, game, origins[row], cache)
        show_game(options, box, cache, cache, game, row, NONE, observations, masks, seats)


def catch_up_games(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    paid: Int32s,
    caches: Int8s,
    moved: Int8s,
    observations: Int8s,
    masks: Int8s,
    seats: Int64s,
    rewards: Floats,
    dones: Int8s,
    first: int,
    stop: int,
) -> None:
    """Pay and show the games in which moves were made from outside."""
    cache = scratch(ObservationCache)
    for row in range(first, stop):
        game, box = game_at(states, row), box_at(starts, boxes, origins[row])
        dones[row] = moved[row] != 0 and game.phase == Phase.OVER
        for seat in range(options.players):
            rewards[row * options.players + seat] = 0
        if moved[row] != 0:
            pay_if_due(options, box, game, row, paid, rewards)
            if len(caches) > 0:
                cache = cache_at(options, caches, row)
                switch_start(options, box, game, origins[row], cache)
            show_game(options, box, cache, cache, game, row, NONE, observations, masks, seats)


def write_sheets(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    sheets: Int32s,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        game, box = game_at(states, row), box_at(starts, boxes, origins[row])
        for seat in range(game.seat_count):
            for line in range(len(Score)):
                place = (row * options.seats + seat) * len(Score) + line
                sheets[place] = score(game, box, seat, line)


def write_rewards(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    kind: int,
    rewards: Floats,
    first: int,
    stop: int,
) -> None:
    for row in range(first, stop):
        game, result = game_at(states, row), scratch(Result)
        tally(game, box_at(starts, boxes, origins[row]), result)
        for seat in range(game.seat_count):
            rewards[row * options.seats + seat] = final_reward(result, game.seat_count, seat, kind)
