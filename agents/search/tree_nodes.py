"""The compiled work of `TreeSearch`: going down a tree to a new position, and backing up its value.

Selection follows Danihelka et al., "Policy improvement by planning with Gumbel" (2022). Each
simulation plays from a copy of the root whose secrets and luck are drawn afresh. An edge has one
child for each position that it has led to, as the seat to move there knows it.
"""

import math

from agents.picking import gumbel
from anachrony_env.backend import ENGINE
from anachrony_env.backend.batch_loops import BatchOptions, box_at, game_at, game_seed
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
    copy,
    number,
    one_of,
    overlay,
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
from anachrony_env.rules.state import MAX_OPTIONS, State
from anachrony_env.rules.streams import redraw_streams

INDEX = number(NONE, 2**31 - 1)
LOWEST_LOGIT = -1e4
LEAST_RANGE = 1e-4  # a smaller one would magnify the rounding of equal values
VISIT_OFFSET = 50.0  # the paper's c_visit


class SearchSettings(Record):
    simulations: int = INDEX
    considered: int = number(1, MAX_OPTIONS)
    gumbel_scale: float = real()
    value_scale: float = real()  # the paper's c_scale: how far values can outweigh the logits
    reward: int = one_of(Reward)
    tree_size: int = number(0, 2**62)  # in bytes: the Tree, then its nodes, then its edges


class SeatValues(Record):
    of: Array[float] = array(MAX_SEATS, real())  # by seat


class Tree(Record):
    nodes: int = INDEX
    edges: int = INDEX
    seat_count: int = number(2, MAX_SEATS)
    totals: SeatValues  # of every simulation, and of the root's own value
    gumbel: Array[float] = array(MAX_OPTIONS, real())
    padding: int = number(0, 2**62)  # aligns the nodes


class Node(Record):
    key: int = number(0, 2**63 - 1)
    parent: int = INDEX
    parent_edge: int = INDEX
    sibling: int = INDEX  # the next child of the same edge
    first_edge: int = INDEX
    edge_count: int = number(0, MAX_OPTIONS)
    seat: int = number(0, MAX_SEATS - 1)
    value: float = real()  # the network's, for `seat`


class Edge(Record):
    move: int = INDEX
    child: int = INDEX
    visits: int = INDEX
    logit: float = real()
    prior: float = real()
    total: float = real()  # for the seat that makes the move


class Scores(Record):
    of: Array[float] = array(MAX_OPTIONS, real())


TREE_SIZE, NODE_SIZE, EDGE_SIZE = size_of(Tree), size_of(Node), size_of(Edge)


def tree_size(simulations: int) -> int:
    return TREE_SIZE + (simulations + 1) * (NODE_SIZE + MAX_OPTIONS * EDGE_SIZE)


def tree_at(settings: SearchSettings, trees: Int8s, row: int) -> Tree:
    return overlay(Tree, trees, row * settings.tree_size)


def node_at(settings: SearchSettings, trees: Int8s, row: int, index: int) -> Node:
    return overlay(Node, trees, row * settings.tree_size + TREE_SIZE + index * NODE_SIZE)


def edge_at(settings: SearchSettings, trees: Int8s, row: int, index: int) -> Edge:
    first = row * settings.tree_size + TREE_SIZE + (settings.simulations + 1) * NODE_SIZE
    return overlay(Edge, trees, first + index * EDGE_SIZE)


def improve(settings: SearchSettings, trees: Int8s, row: int, node: Node, scores: Scores) -> int:
    """Give each edge its logit, raised by its value among the others. Return the node's visits."""
    visits = most_visits = 0
    weighted = weight = 0.0
    for index in range(node.edge_count):
        edge = edge_at(settings, trees, row, node.first_edge + index)
        if edge.visits > 0:
            visits, most_visits = visits + edge.visits, max(most_visits, edge.visits)
            weighted += edge.prior * edge.total / edge.visits
            weight += edge.prior
    untried = (node.value + visits * weighted / max(weight, 1e-37)) / (1 + visits)
    # As in mctx, the range holds the mixed value even when every legal move has been tried.
    lowest = highest = untried
    for index in range(node.edge_count):
        edge = edge_at(settings, trees, row, node.first_edge + index)
        scores.of[index] = edge.total / edge.visits if edge.visits > 0 else untried
        lowest, highest = min(lowest, scores.of[index]), max(highest, scores.of[index])
    scale = (VISIT_OFFSET + most_visits) * settings.value_scale / max(highest - lowest, LEAST_RANGE)
    for index in range(node.edge_count):
        logit = edge_at(settings, trees, row, node.first_edge + index).logit
        scores.of[index] = logit + scale * (scores.of[index] - lowest)
    return visits


def softmax(scores: Scores, count: int) -> None:
    highest, total = -math.inf, 0.0
    for index in range(count):
        highest = max(highest, scores.of[index])
    for index in range(count):
        scores.of[index] = math.exp(scores.of[index] - highest)
        total += scores.of[index]
    for index in range(count):
        scores.of[index] /= total


def choose_at_root(settings: SearchSettings, trees: Int8s, row: int, visits: int) -> int:
    """The best edge, with its Gumbel noise, among those that have so many visits."""
    root, scores = node_at(settings, trees, row, 0), scratch(Scores)
    improve(settings, trees, row, root, scores)
    best, highest = 0, -math.inf
    for index in range(root.edge_count):
        score = scores.of[index] + tree_at(settings, trees, row).gumbel[index]
        if edge_at(settings, trees, row, index).visits == visits and score > highest:
            best, highest = index, score
    return best


def choose_below(settings: SearchSettings, trees: Int8s, row: int, node: Node) -> int:
    """The edge whose share of the visits lags furthest behind the improved policy."""
    scores = scratch(Scores)
    visits = improve(settings, trees, row, node, scores)
    softmax(scores, node.edge_count)
    best, highest = 0, -math.inf
    for index in range(node.edge_count):
        share = edge_at(settings, trees, row, node.first_edge + index).visits / (1 + visits)
        if scores.of[index] - share > highest:
            best, highest = index, scores.of[index] - share
    return node.first_edge + best


def add_node(settings: SearchSettings, trees: Int8s, row: int, game: State) -> Node:
    tree = tree_at(settings, trees, row)
    node = node_at(settings, trees, row, tree.nodes)
    node.parent = node.parent_edge = node.sibling = NONE
    node.first_edge, node.edge_count, node.seat = tree.edges, game.legal_count, game.task.seat
    for index in range(game.legal_count):
        edge = edge_at(settings, trees, row, tree.edges + index)
        edge.move, edge.child, edge.visits, edge.total = game.legal[index], NONE, 0, 0.0
    tree.nodes += 1
    tree.edges += game.legal_count
    return node


def back_up(
    settings: SearchSettings, trees: Int8s, row: int, at: int, by: int, values: SeatValues
) -> None:
    """Add a simulation's values to the edge `by` of the node `at`, and to those above it."""
    while at != NONE:
        node, edge = node_at(settings, trees, row, at), edge_at(settings, trees, row, by)
        edge.visits += 1
        edge.total += values.of[node.seat]
        at, by = node.parent, node.parent_edge
    for seat in range(MAX_SEATS):
        tree_at(settings, trees, row).totals.of[seat] += values.of[seat]


def play(game: State, box: Box, move: int, space: Int8s) -> int:
    """Play a move, and return what tells its results apart: 0 if it has only one."""
    draws, had_secrets = sum(game.streams.draws), has_secret_choices(game)
    step(game, box, move)
    if had_secrets or has_secret_choices(game) or draws != sum(game.streams.draws):
        return position_key(game, box, max(game.task.seat, 0), space)
    return 0


def descend(
    settings: SearchSettings, trees: Int8s, row: int, game: State, box: Box, by: int, space: Int8s
) -> bool:
    """Play down from a root edge. Return whether that added a node, which needs a value."""
    at = 0
    while True:
        edge = edge_at(settings, trees, row, by)
        key = play(game, box, edge.move, space)
        if game.phase == Phase.OVER:
            result, values = scratch(Result), scratch(SeatValues)
            tally(game, box, result)
            for seat in range(game.seat_count):
                values.of[seat] = final_reward(result, game.seat_count, seat, settings.reward)
            back_up(settings, trees, row, at, by, values)
            return False
        child = edge.child
        while child != NONE and node_at(settings, trees, row, child).key != key:
            child = node_at(settings, trees, row, child).sibling
        if child == NONE:
            node = add_node(settings, trees, row, game)
            node.key, node.parent, node.parent_edge, node.sibling = key, at, by, edge.child
            edge.child = tree_at(settings, trees, row).nodes - 1
            return True
        at, by = child, choose_below(settings, trees, row, node_at(settings, trees, row, child))


def make_root(settings: SearchSettings, trees: Int8s, row: int, game: State, seed: int) -> None:
    tree = tree_at(settings, trees, row)
    copy(tree, scratch(Tree))
    tree.seat_count = game.seat_count
    add_node(settings, trees, row, game)
    for index in range(game.legal_count):
        # Even with no noise, equal logits must not favour the moves that are listed first.
        tree.gumbel[index] = max(settings.gumbel_scale, 1e-4) * gumbel(seed, index)


def select(
    options: BatchOptions,
    starts: Int8s,
    boxes: Int8s,
    origins: Int32s,
    states: Int8s,
    settings: SearchSettings,
    trees: Int8s,
    schedule: Int32s,
    seeds: Int64s,
    simulation: int,
    space: Int8s,
    rows: Int64s,
    leaves: Int8s,
) -> int:
    """Run a simulation of each game up to its new node, or with simulation 0 make the roots.

    Return how many nodes wait for the network. `rows` lists their games, and those rows of
    `leaves` hold their positions.
    """
    count = 0
    for row in range(len(origins)):
        box = box_at(starts, boxes, origins[row])
        seed = game_seed(seeds[row], 0, simulation)
        game = game_at(leaves, row)
        copy(game, game_at(states, row))
        if simulation == 0:
            make_root(settings, trees, row, game, seed)
        else:
            if has_secret_choices(game):
                determinize(game, box, game.task.seat, seed)
            else:
                redraw_streams(game, seed)
            considered = min(settings.considered, game.legal_count)
            visits = schedule[considered * settings.simulations + simulation - 1]
            edge = choose_at_root(settings, trees, row, visits)
            if not descend(settings, trees, row, game, box, edge, space):
                continue
        rows[count] = row
        count += 1
    return count


def expand_and_back_up(
    settings: SearchSettings, trees: Int8s, rows: Int64s, logits: Floats, estimates: Floats
) -> bool:
    """Give each game's newest node what the network said. Return false at a NaN logit."""
    actions, priors, values = len(logits) // len(rows), scratch(Scores), scratch(SeatValues)
    for place, row in enumerate(rows):
        tree = tree_at(settings, trees, row)
        node = node_at(settings, trees, row, tree.nodes - 1)
        for index in range(node.edge_count):
            edge = edge_at(settings, trees, row, node.first_edge + index)
            logit = logits[place * actions + edge.move]
            if not logit < math.inf:
                return False
            priors.of[index] = edge.logit = max(logit, LOWEST_LOGIT)
        softmax(priors, node.edge_count)
        for index in range(node.edge_count):
            edge_at(settings, trees, row, node.first_edge + index).prior = max(
                priors.of[index], 1e-30
            )
        for distance in range(MAX_SEATS):
            if distance < tree.seat_count:
                seat = (node.seat + distance) % tree.seat_count
                values.of[seat] = estimates[place * MAX_SEATS + distance]
            else:
                values.of[distance] = 0.0
        node.value = values.of[node.seat]
        back_up(settings, trees, row, node.parent, node.parent_edge, values)
    return True


def conclude(
    settings: SearchSettings,
    trees: Int8s,
    actions: Int64s,
    policy: Floats,
    visits: Int32s,
    action_values: Floats,
    values: Floats,
) -> None:
    width, scores = len(policy) // len(actions), scratch(Scores)
    for row in range(len(actions)):
        tree, root = tree_at(settings, trees, row), node_at(settings, trees, row, 0)
        improve(settings, trees, row, root, scores)
        softmax(scores, root.edge_count)
        most_visits = 0
        for index in range(root.edge_count):
            edge = edge_at(settings, trees, row, index)
            policy[row * width + edge.move] = scores.of[index]
            visits[row * width + edge.move] = edge.visits
            most_visits = max(most_visits, edge.visits)
            if edge.visits > 0:
                action_values[row * width + edge.move] = edge.total / edge.visits
        chosen = choose_at_root(settings, trees, row, most_visits)
        actions[row] = edge_at(settings, trees, row, chosen).move
        for distance in range(tree.seat_count):
            total = tree.totals.of[(root.seat + distance) % tree.seat_count]
            values[row * MAX_SEATS + distance] = total / (settings.simulations + 1)


TREE = Unit("tree", [select, expand_and_back_up, conclude], uses=[ENGINE])
