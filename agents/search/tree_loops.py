"""The compiled work of `TreeSearch`: going down a tree to a new position, and backing up its value.

Each simulation plays from a copy of the root whose secrets and luck are redrawn.
"""

import math

from agents.decision import VP_FOR_WINNING
from agents.picking import gumbel
from agents.search.tree_nodes import (
    EDGE_SIZE,
    NODE_SIZE,
    TREE_SIZE,
    Edge,
    Endings,
    Forest,
    Scores,
    SeatValues,
    Tree,
    add_node,
    allocate,
    edge_at,
    edge_place,
    node_at,
    slot_of,
    tree_at,
)
from agents.search.tree_policy import (
    choose_at_root,
    choose_below,
    count_considered,
    improve,
    softmax,
)
from anachrony_env.backend import ENGINE
from anachrony_env.backend.batch_loops import STATE_SIZE, BatchOptions, box_at, game_at, game_seed
from anachrony_env.backend.keys import has_secret_choices, position_key
from anachrony_env.native.record import (
    NONE,
    Floats,
    Int8s,
    Int32s,
    Int64s,
    clear,
    copy,
    overlay,
    prefetch_bytes,
    scratch,
)
from anachrony_env.native.unit import Unit
from anachrony_env.rules.box import Box
from anachrony_env.rules.engine import step
from anachrony_env.rules.names import MAX_SEATS, Phase
from anachrony_env.rules.rewards import Result, Reward, final_reward, tally
from anachrony_env.rules.secrets import determinize
from anachrony_env.rules.state import State, Streams
from anachrony_env.rules.streams import redraw_streams

LOWEST_LOGIT = -1e4
SHARPNESS = 8.0
VISITS_PER_WORLD = 64
"""Values tell a policy something new only far ahead. So a cautious search sharpens the logits below
the root, and keeps to one draw of the luck for a while, which gives it a few long lines."""
SURE_PRIOR = 0.6
"""While a line has so likely a move, it goes on from its tip, which saves the way down."""
VISITS_TO_KEEP = 4
"""Most nodes get fewer, and replaying their move costs less than fresh memory for a state."""
ROWS_AHEAD = 2
USUAL_EDGES = 24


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
    mover = node_at(memory, tree.root).seat
    worth = final_reward(result, game.seat_count, mover, Reward.MARGIN)
    worth += VP_FOR_WINNING * final_reward(result, game.seat_count, mover, Reward.WIN)
    add_ending(tree.endings, worth)
    add_ending(tree.lines[tree.root_edge].endings, worth)


def add_ending(endings: Endings, worth: float) -> None:
    endings.count += 1
    endings.total += worth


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
    at: int,
    index: int,
    space: Int8s,
) -> None:
    """Play down from an edge of the node that `game` is at, to a new node or to the game's end."""
    played_to = at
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
        index = choose_below(forest, memory, tree, at)


def make_root(forest: Forest, memory: Int8s, tree: Tree, game: State, seed: int) -> None:
    clear(tree)
    tree.seat_count = game.seat_count
    tree.root = add_node(forest, memory, tree, game, NONE, NONE, 0)
    for index in range(game.legal_count):
        # Even with no noise, equal logits must not favour the moves that are listed first.
        tree.gumbel[index] = max(forest.gumbel_scale, 1e-4) * gumbel(seed, index)


def simulate(
    forest: Forest,
    memory: Int8s,
    children: Int64s,
    tree: Tree,
    root: State,
    game: State,
    box: Box,
    seed: int,
    space: Int8s,
) -> None:
    """Play after the tree's `root_edge`, in `game`."""
    at = tree.root
    index = tree.root_edge
    visits = edge_at(memory, at, index).visits
    line = tree.lines[index]
    if line.tip != 0 and visits % VISITS_PER_WORLD != 0:
        at = line.tip
        index = choose_below(forest, memory, tree, at)
        copy(game, overlay(State, memory, line.state))
    else:
        # The nth simulation of every action meets the same luck.
        luck = game_seed(seed, 1, visits // VISITS_PER_WORLD if forest.is_cautious else visits)
        copy(game, root)
        if has_secret_choices(game):
            determinize(game, box, game.task.seat, luck)
        else:
            redraw_streams(game, luck)
    tree.newest = NONE
    line.tip = 0
    descend(forest, memory, children, tree, game, box, at, index, space)
    if forest.is_cautious and tree.newest != NONE and visits >= VISITS_TO_KEEP:
        if line.state == 0:
            line.state = allocate(forest, STATE_SIZE)
        line.tip = tree.newest
        copy(overlay(State, memory, line.state), game)


def prefetch_tree(memory: Int8s, row: int) -> None:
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
        game = game_at(leaves, row)
        root = game_at(states, row)
        if simulation == 0:
            copy(game, root)
            make_root(forest, memory, tree, game, game_seed(seeds[row], 0, 0))
        else:
            prefetch_tree(memory, min(row + ROWS_AHEAD, len(origins) - 1))
            if simulation == 1:
                tree.considered = count_considered(forest, memory, tree)
            visits = schedule[tree.considered * forest.simulations + simulation - 1]
            tree.root_edge = choose_at_root(forest, memory, tree, visits)
            simulate(forest, memory, children, tree, root, game, box, seeds[row], space)
        if tree.newest == NONE:
            copy(game, root)
        else:
            is_waiting = True
    return is_waiting


def expand_and_back_up(forest: Forest, memory: Int8s, logits: Floats, estimates: Floats) -> bool:
    """Give each game's newest node what the network said. Return false at a NaN logit."""
    games = len(estimates) // MAX_SEATS
    actions = len(logits) // games
    priors = scratch(Scores)
    for row in range(games):
        tree = tree_at(memory, row)
        if tree.newest == NONE:
            continue
        node = node_at(memory, tree.newest)
        sharpness = SHARPNESS if forest.is_cautious and node.parent != NONE else 1.0
        for index in range(node.edge_count):
            edge = edge_at(memory, tree.newest, index)
            logit = logits[row * actions + edge.move]
            if not logit < math.inf:
                return False
            priors.of[index] = edge.logit = sharpness * max(logit, LOWEST_LOGIT)
        softmax(priors, node.edge_count)
        highest = 0.0
        for index in range(node.edge_count):
            edge_at(memory, tree.newest, index).prior = max(priors.of[index], 1e-30)
            highest = max(highest, priors.of[index])
        if highest < SURE_PRIOR:
            tree.lines[tree.root_edge].tip = 0
        values = scratch(SeatValues)
        for distance in range(tree.seat_count):
            seat = (node.seat + distance) % tree.seat_count
            values.of[seat] = estimates[row * MAX_SEATS + distance]
        node.value = values.of[node.seat]
        if node.parent != NONE:
            parent = node_at(memory, node.parent)
            jump = values.of[parent.seat] - parent.value
            tree.jumps += 1
            tree.squared_jumps += jump * jump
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
        improve(forest, memory, tree, tree.root, root.edge_count, scores)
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
