"""The compiled work of `TreeSearch`: going down a tree to a new position, and backing up its value.

Selection follows Danihelka et al., "Policy improvement by planning with Gumbel" (2022). Each
simulation plays from a copy of the root whose secrets and luck are drawn afresh. An edge has one
child for each position that it has led to, as the seat to move there knows it.
"""

import math

from agents.picking import gumbel
from anachrony_env.backend import ENGINE
from anachrony_env.backend.batch_loops import STATE_SIZE, BatchOptions, box_at, game_at, game_seed
from anachrony_env.backend.keys import has_secret_choices, position_key
from anachrony_env.native.record import (
    NONE,
    Array,
    Floats,
    Int8s,
    Int32s,
    Int64s,
    Record,
    array,
    clear,
    copy,
    number,
    one_of,
    overlay,
    prefetch_bytes,
    real,
    scratch,
    size_of,
)
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.names import MAX_SEATS, Phase
from anachrony_env.rules.rewards import Result, Reward, final_reward, tally
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import MAX_OPTIONS, State, Streams
from anachrony_env.rules.streams import mix, redraw_streams

INDEX = number(NONE, 2**31 - 1)
PLACE = number(NONE, 2**62)
"""Where a record starts in the memory that all the trees of a search share."""
LOWEST_LOGIT = -1e4
LEAST_RANGE = 1e-4  # a smaller one would magnify the rounding of equal values
VISIT_OFFSET = 50.0  # the paper's c_visit
VISITS_TO_KEEP = 4
"""Most nodes get fewer, and replaying their move costs less than fresh memory for a state."""
ROWS_AHEAD = 2
USUAL_EDGES = 24


class Forest(Record):
    """The settings of a search, and how much of its memory is taken."""

    simulations: int = INDEX
    considered: int = number(1, MAX_OPTIONS)
    gumbel_scale: float = real()
    value_scale: float = real()  # the paper's c_scale: how far values can outweigh the logits
    reward: int = one_of(Reward)
    used: int = PLACE  # each game's Tree comes first


class SeatValues(Record):
    of: Array[float] = array(MAX_SEATS, real())  # by seat


class Tree(Record):
    root: int = PLACE
    newest: int = PLACE  # the node that waits for the network, if one does
    seat_count: int = number(2, MAX_SEATS)
    totals: SeatValues  # of every simulation, and of the root's own value
    gumbel: Array[float] = array(MAX_OPTIONS, real())


class Node(Record):
    """Its edges follow it. Below the root, the tried ones come first, and then the likeliest."""

    key: int = number(0, 2**63 - 1)
    parent: int = PLACE
    parent_edge: int = PLACE
    state: int = PLACE  # kept after a few visits, if no luck led here
    edge_count: int = number(0, MAX_OPTIONS)
    tried: int = number(0, MAX_OPTIONS)
    seat: int = number(0, MAX_SEATS - 1)
    value: float = real()  # the network's, for `seat`


class Edge(Record):
    child: int = PLACE  # where no luck has a part
    move: int = INDEX
    visits: int = INDEX
    logit: float = real()
    prior: float = real()
    later_priors: float = real()  # for the likeliest untried edge, those of the others
    total: float = real()  # for the seat that makes the move


class Scores(Record):
    of: Array[float] = array(MAX_OPTIONS, real())


TREE_SIZE = size_of(Tree)
NODE_SIZE = size_of(Node)
EDGE_SIZE = size_of(Edge)


def tree_size(simulations: int) -> int:
    """The most bytes that one game's search can take. It seldom touches a tenth of them."""
    return TREE_SIZE + (simulations + 1) * (NODE_SIZE + MAX_OPTIONS * EDGE_SIZE + STATE_SIZE)


def tree_at(memory: Int8s, row: int) -> Tree:
    return overlay(Tree, memory, row * TREE_SIZE)


def node_at(memory: Int8s, place: int) -> Node:
    return overlay(Node, memory, place)


def edge_place(node: int, index: int) -> int:
    return node + NODE_SIZE + index * EDGE_SIZE


def edge_at(memory: Int8s, node: int, index: int) -> Edge:
    return overlay(Edge, memory, edge_place(node, index))


def allocate(forest: Forest, size: int) -> int:
    forest.used += size
    return forest.used - size


def slot_of(memory: Int8s, children: Int64s, by: int, key: int) -> int:
    """Where the hash table has the child with this key of the edge at `by`, or else a 0."""
    slot = (key ^ mix(by)) % len(children)
    while children[slot] != 0:
        node = node_at(memory, children[slot])
        if node.key == key and node.parent_edge == by:
            break
        slot = (slot + 1) % len(children)
    return slot


def improve(forest: Forest, memory: Int8s, at: int, count: int, scores: Scores) -> int:
    """Give the first edges their logits, raised by their values. Return the node's visits."""
    visits = most_visits = 0
    weighted = weight = 0.0
    for index in range(count):
        edge = edge_at(memory, at, index)
        if edge.visits > 0:
            visits += edge.visits
            most_visits = max(most_visits, edge.visits)
            weighted += edge.prior * edge.total / edge.visits
            weight += edge.prior
    untried = (node_at(memory, at).value + visits * weighted / max(weight, 1e-37)) / (1 + visits)
    # As in mctx, the range holds the mixed value even when every legal move has been tried.
    lowest = highest = untried
    for index in range(count):
        edge = edge_at(memory, at, index)
        scores.of[index] = edge.total / edge.visits if edge.visits > 0 else untried
        lowest = min(lowest, scores.of[index])
        highest = max(highest, scores.of[index])
    scale = (VISIT_OFFSET + most_visits) * forest.value_scale / max(highest - lowest, LEAST_RANGE)
    for index in range(count):
        scores.of[index] = edge_at(memory, at, index).logit + scale * (scores.of[index] - lowest)
    return visits


def softmax(scores: Scores, count: int) -> None:
    highest = -math.inf
    total = 0.0
    for index in range(count):
        highest = max(highest, scores.of[index])
    for index in range(count):
        scores.of[index] = math.exp(scores.of[index] - highest)
        total += scores.of[index]
    for index in range(count):
        scores.of[index] /= total


def choose_at_root(forest: Forest, memory: Int8s, tree: Tree, visits: int) -> int:
    """The index of the best edge, with its Gumbel noise, among those that have so many visits."""
    count = node_at(memory, tree.root).edge_count
    scores = scratch(Scores)
    improve(forest, memory, tree.root, count, scores)
    best = 0
    highest = -math.inf
    for index in range(count):
        score = scores.of[index] + tree.gumbel[index]
        if edge_at(memory, tree.root, index).visits == visits and score > highest:
            best = index
            highest = score
    return best


def bring_likeliest_forward(memory: Int8s, at: int) -> None:
    """All untried edges have one value, so only the likeliest of them can be chosen next."""
    node = node_at(memory, at)
    best = node.tried
    later_priors = 0.0
    for index in range(node.tried, node.edge_count):
        later_priors += edge_at(memory, at, index).prior
        if edge_at(memory, at, index).logit > edge_at(memory, at, best).logit:
            best = index
    if best < node.edge_count:
        likeliest = scratch(Edge)
        copy(likeliest, edge_at(memory, at, best))
        likeliest.later_priors = later_priors - likeliest.prior
        copy(edge_at(memory, at, best), edge_at(memory, at, node.tried))
        copy(edge_at(memory, at, node.tried), likeliest)


def choose_below(forest: Forest, memory: Int8s, at: int) -> int:
    """The index of the edge whose share of the visits lags furthest behind the improved policy."""
    node = node_at(memory, at)
    best = 0
    if node.tried == 0:
        bring_likeliest_forward(memory, at)
    else:
        count = min(node.tried + 1, node.edge_count)
        scores = scratch(Scores)
        visits = improve(forest, memory, at, count, scores)
        softmax(scores, count)
        total = 1.0
        if node.tried < node.edge_count:
            untried = edge_at(memory, at, node.tried)
            total += scores.of[node.tried] * untried.later_priors / untried.prior
        highest = -math.inf
        for index in range(count):
            lag = scores.of[index] / total - edge_at(memory, at, index).visits / (1 + visits)
            if lag > highest:
                best = index
                highest = lag
    if best == node.tried:
        node.tried += 1
        bring_likeliest_forward(memory, at)
    return best


def add_node(
    forest: Forest, memory: Int8s, tree: Tree, game: State, parent: int, by: int, key: int
) -> int:
    tree.newest = allocate(forest, NODE_SIZE + game.legal_count * EDGE_SIZE)
    node = node_at(memory, tree.newest)
    node.key = key
    node.parent = parent
    node.parent_edge = by
    node.state = NONE
    node.edge_count = game.legal_count
    node.tried = 0
    node.seat = game.task.seat
    for index in range(game.legal_count):
        edge = edge_at(memory, tree.newest, index)
        clear(edge)
        edge.move = game.legal[index]
        edge.child = NONE
    return tree.newest


def back_up(memory: Int8s, tree: Tree, at: int, by: int, values: SeatValues) -> None:
    """Add a simulation's values to the edge at the place `by` of a node, and to those above it."""
    while at != NONE:
        node = node_at(memory, at)
        edge = overlay(Edge, memory, by)
        edge.visits += 1
        edge.total += values.of[node.seat]
        at = node.parent
        by = node.parent_edge
    for seat in range(MAX_SEATS):
        tree.totals.of[seat] += values.of[seat]


def back_up_result(
    forest: Forest, memory: Int8s, tree: Tree, at: int, by: int, game: State, box: Box
) -> None:
    result = scratch(Result)
    values = scratch(SeatValues)
    tally(game, box, result)
    for seat in range(game.seat_count):
        values.of[seat] = final_reward(result, game.seat_count, seat, forest.reward)
    back_up(memory, tree, at, by, values)


def play(game: State, box: Box, move: int, space: Int8s) -> int:
    """Play a move, and return what tells its results apart: 0 if it has only one."""
    draws = sum(game.streams.draws)
    had_secrets = has_secret_choices(game)
    step(game, box, move)
    if had_secrets or has_secret_choices(game) or draws != sum(game.streams.draws):
        return position_key(game, box, max(game.task.seat, 0), space)
    return 0


def jump_to(game: State, kept: State) -> None:
    """No luck lay on the way there, so the game keeps the luck that it has."""
    streams = scratch(Streams)
    copy(streams, game.streams)
    copy(game, kept)
    copy(game.streams, streams)


def descend(
    forest: Forest,
    memory: Int8s,
    children: Int64s,
    tree: Tree,
    game: State,
    box: Box,
    index: int,
    space: Int8s,
) -> None:
    """Play down from one of the root's edges, to a new node or to the end of the game."""
    at = played_to = tree.root
    while True:
        edge = edge_at(memory, at, index)
        by = edge_place(at, index)
        child = edge.child
        if child != NONE:
            prefetch_bytes(memory, child, NODE_SIZE + 4 * EDGE_SIZE)
        if child == NONE or node_at(memory, child).state == NONE:
            if played_to != at:
                jump_to(game, overlay(State, memory, node_at(memory, at).state))
            key = play(game, box, edge.move, space)
            if game.phase == Phase.OVER:
                back_up_result(forest, memory, tree, at, by, game, box)
                return
            if key != 0:
                slot = slot_of(memory, children, by, key)
                if (child := children[slot]) == 0:
                    children[slot] = add_node(forest, memory, tree, game, at, by, key)
                    return
            elif child == NONE:
                edge.child = add_node(forest, memory, tree, game, at, by, key)
                return
            elif edge.visits >= VISITS_TO_KEEP:
                node_at(memory, child).state = allocate(forest, STATE_SIZE)
                copy(overlay(State, memory, node_at(memory, child).state), game)
            played_to = child
        at = child
        index = choose_below(forest, memory, at)


def make_root(forest: Forest, memory: Int8s, tree: Tree, game: State, seed: int) -> None:
    clear(tree)
    tree.seat_count = game.seat_count
    tree.root = add_node(forest, memory, tree, game, NONE, NONE, 0)
    for index in range(game.legal_count):
        # Even with no noise, equal logits must not favour the moves that are listed first.
        tree.gumbel[index] = max(forest.gumbel_scale, 1e-4) * gumbel(seed, index)


def prefetch_tree(memory: Int8s, states: Int8s, leaves: Int8s, row: int) -> None:
    """A large batch does not fit the cache."""
    prefetch_bytes(memory, (row + ROWS_AHEAD) * TREE_SIZE, TREE_SIZE // 4)
    prefetch_bytes(memory, tree_at(memory, row).root, NODE_SIZE + USUAL_EDGES * EDGE_SIZE)


def select(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    forest: Forest,
    memory: Int8s,
    children: Int64s,
    schedule: Int32s,
    seeds: Int64s,
    simulation: int,
    space: Int8s,
    leaves: Int8s,
) -> bool:
    """Run a simulation of each game up to its new node, or with simulation 0 make the roots.

    Return whether any node waits for the network. `leaves` then holds their positions, and the
    root of each game whose simulation reached the end.
    """
    is_waiting = False
    for row in range(len(origins)):
        tree = tree_at(memory, row)
        box = box_at(starts, boxes, origins[row])
        seed = game_seed(seeds[row], 0, simulation)
        game = game_at(leaves, row)
        copy(game, game_at(states, row))
        if simulation == 0:
            make_root(forest, memory, tree, game, seed)
        else:
            prefetch_tree(memory, states, leaves, min(row + ROWS_AHEAD, len(origins) - 1))
            if has_secret_choices(game):
                determinize(game, box, game.task.seat, seed)
            else:
                redraw_streams(game, seed)
            considered = min(forest.considered, game.legal_count)
            visits = schedule[considered * forest.simulations + simulation - 1]
            index = choose_at_root(forest, memory, tree, visits)
            tree.newest = NONE
            descend(forest, memory, children, tree, game, box, index, space)
        if tree.newest == NONE:
            copy(game, game_at(states, row))
        else:
            is_waiting = True
    return is_waiting


def expand_and_back_up(memory: Int8s, logits: Floats, estimates: Floats) -> bool:
    """Give each game's newest node what the network said. Return false at a NaN logit."""
    games = len(estimates) // MAX_SEATS
    actions = len(logits) // games
    priors = scratch(Scores)
    for row in range(games):
        tree = tree_at(memory, row)
        if tree.newest == NONE:
            continue
        node = node_at(memory, tree.newest)
        for index in range(node.edge_count):
            edge = edge_at(memory, tree.newest, index)
            logit = logits[row * actions + edge.move]
            if not logit < math.inf:
                return False
            priors.of[index] = edge.logit = max(logit, LOWEST_LOGIT)
        softmax(priors, node.edge_count)
        for index in range(node.edge_count):
            edge_at(memory, tree.newest, index).prior = max(priors.of[index], 1e-30)
        values = scratch(SeatValues)
        for distance in range(tree.seat_count):
            seat = (node.seat + distance) % tree.seat_count
            values.of[seat] = estimates[row * MAX_SEATS + distance]
        node.value = values.of[node.seat]
        back_up(memory, tree, node.parent, node.parent_edge, values)
    return True


def conclude(
    forest: Forest,
    memory: Int8s,
    actions: Int64s,
    policy: Floats,
    values: Floats,
    visits: Int32s,
    action_values: Floats,
) -> None:
    width = len(policy) // len(actions)
    scores = scratch(Scores)
    for row in range(len(actions)):
        tree = tree_at(memory, row)
        root = node_at(memory, tree.root)
        improve(forest, memory, tree.root, root.edge_count, scores)
        softmax(scores, root.edge_count)
        most_visits = 0
        for index in range(root.edge_count):
            edge = edge_at(memory, tree.root, index)
            policy[row * width + edge.move] = scores.of[index]
            visits[row * width + edge.move] = edge.visits
            most_visits = max(most_visits, edge.visits)
            if edge.visits > 0:
                action_values[row * width + edge.move] = edge.total / edge.visits
        chosen = choose_at_root(forest, memory, tree, most_visits)
        actions[row] = edge_at(memory, tree.root, chosen).move
        for distance in range(tree.seat_count):
            total = tree.totals.of[(root.seat + distance) % tree.seat_count]
            values[row * MAX_SEATS + distance] = total / (forest.simulations + 1)


TREE = Unit("tree", [select, expand_and_back_up, conclude], uses=[ENGINE])
