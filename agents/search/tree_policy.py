"""Which edge a simulation of `TreeSearch` follows, and the improved policy that it goes by.

Selection follows Danihelka et al., "Policy improvement by planning with Gumbel" (2022). Their rule
stretches a node's values to a fixed range of logits, which magnifies a critic's errors. The
*cautious* rule weighs values against how much they jump from one node to the next.
"""

import math

from agents.search.tree_nodes import (
    Edge,
    Forest,
    Scores,
    Tree,
    edge_at,
    node_at,
)
from anachrony_env.native.record import (
    Int8s,
    copy,
    scratch,
)

# The paper's rule.
LEAST_RANGE = 1e-4  # a smaller one would magnify the rounding of equal values
VISIT_OFFSET = 50.0  # its c_visit

# The cautious rule, fitted to rollouts of the champions and of the imitation example.
LOGITS_PER_ERROR = 0.6
LEAST_NOISE = 0.7
"""In VP: the error that even the steadiest values are taken to have."""
LOGITS_PER_VP = 2.0
"""For finished games."""
LEAST_WINDOW = 3.0
"""In logits: how far behind an action may be, and still be tried."""


def weigh_evidence(
    forest: Forest, memory: Int8s, tree: Tree, at: int, count: int, usual: float, scores: Scores
) -> None:
    """Raise each logit by how many standard errors its value is above the `usual` one."""
    variance = tree.squared_jumps / max(tree.jumps, 1) + forest.least_noise * forest.least_noise
    for index in range(count):
        edge = edge_at(memory, at, index)
        scores.of[index] = edge.logit
        if edge.visits > 0:
            lead = edge.total / edge.visits - usual
            scores.of[index] += LOGITS_PER_ERROR * lead * math.sqrt(edge.visits / variance)
    # Results are exact, and are compared only with each other.
    for index in range(count if at == tree.root and tree.endings.count > 0 else 0):
        endings = tree.lines[index].endings
        if endings.count > 0:
            lead = endings.total / endings.count - tree.endings.total / tree.endings.count
            scores.of[index] += LOGITS_PER_VP * lead


def improve(forest: Forest, memory: Int8s, tree: Tree, at: int, count: int, scores: Scores) -> int:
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
    if forest.is_cautious:
        weigh_evidence(forest, memory, tree, at, count, untried, scores)
        return visits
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


def count_considered(forest: Forest, memory: Int8s, tree: Tree) -> int:
    """A cautious search leaves out the actions that no evidence could bring to the top."""
    count = node_at(memory, tree.root).edge_count
    if forest.is_cautious:
        scores = scratch(Scores)
        highest = -math.inf
        for index in range(count):
            scores.of[index] = edge_at(memory, tree.root, index).logit + tree.gumbel[index]
            highest = max(highest, scores.of[index])
        window = max(LEAST_WINDOW, math.log(forest.simulations / 6))
        near = 0
        for index in range(count):
            near += scores.of[index] > highest - window
        count = min(max(near, 2), count)
    return min(forest.considered, count)


def choose_at_root(forest: Forest, memory: Int8s, tree: Tree, visits: int) -> int:
    """The index of the best edge, with its Gumbel noise, among those that have so many visits."""
    count = node_at(memory, tree.root).edge_count
    scores = scratch(Scores)
    improve(forest, memory, tree, tree.root, count, scores)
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


def choose_below(forest: Forest, memory: Int8s, tree: Tree, at: int) -> int:
    """The index of the edge whose share of the visits lags furthest behind the improved policy."""
    node = node_at(memory, at)
    best = 0
    if node.tried == 0:
        bring_likeliest_forward(memory, at)
    else:
        count = min(node.tried + 1, node.edge_count)
        scores = scratch(Scores)
        visits = improve(forest, memory, tree, at, count, scores)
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
