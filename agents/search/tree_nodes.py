"""The records of `TreeSearch`'s trees, which all lie in one buffer.

An edge has one child for each position that it has led to, as the seat to move there knows it.
"""

from anachrony_env.backend.batch_loops import STATE_SIZE
from anachrony_env.native.record import (
    NONE,
    Array,
    Int8s,
    Int64s,
    Record,
    array,
    clear,
    flag,
    number,
    one_of,
    overlay,
    real,
    size_of,
)
from anachrony_env.rules.names import MAX_SEATS
from anachrony_env.rules.rewards import Reward
from anachrony_env.rules.state import MAX_OPTIONS, State
from anachrony_env.rules.streams import mix

INDEX = number(NONE, 2**31 - 1)
PLACE = number(NONE, 2**62)
"""Where a record starts in the memory that all the trees of a search share."""


class Forest(Record):
    """The settings of a search, and how much of its memory is taken."""

    simulations: int = INDEX
    considered: int = number(1, MAX_OPTIONS)
    gumbel_scale: float = real()
    value_scale: float = real()  # the paper's c_scale: how far values can outweigh the logits
    is_cautious: bool = flag()  # whether values count by their noise, in place of that scale
    least_noise: float = real()
    reward: int = one_of(Reward)
    used: int = PLACE  # each game's Tree comes first


class SeatValues(Record):
    of: Array[float] = array(MAX_SEATS, real())  # by seat


class Endings(Record):
    """Simulations that reached the end of the game."""

    count: int = INDEX
    total: float = real()  # in VP for the root's mover, with the worth of the result


class Line(Record):
    """The latest line of play after one of the root's edges. It starts zeroed."""

    tip: int = PLACE  # its last node, or 0 if the next simulation starts from the root
    state: int = PLACE  # that node's, with the luck that is to come
    endings: Endings


class Tree(Record):
    root: int = PLACE
    root_edge: int = INDEX  # that of the simulation under way
    newest: int = PLACE  # the node that waits for the network, if one does
    seat_count: int = number(2, MAX_SEATS)
    considered: int = number(1, MAX_OPTIONS)
    jumps: int = INDEX  # in value, from a node to its child
    squared_jumps: float = real()
    totals: SeatValues  # of every simulation, and of the root's own value
    endings: Endings
    gumbel: Array[float] = array(MAX_OPTIONS, real())
    lines: Array[Line] = array(MAX_OPTIONS, Line)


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
    return TREE_SIZE + (simulations + 1) * (NODE_SIZE + MAX_OPTIONS * EDGE_SIZE + 2 * STATE_SIZE)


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
