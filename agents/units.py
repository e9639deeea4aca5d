"""All the compiled code that agents call."""

from agents.baselines import RANDOM_PLAY
from agents.networks.sparse_layer import SPARSE_LAYER
from agents.picking import PICKING
from agents.search.lookahead.chance import CHANCE
from agents.search.lookahead.unit import LOOKAHEAD
from agents.search.tree_loops import TREE
from anachrony_env.batch.branching import BRANCHING

UNITS = (LOOKAHEAD, BRANCHING, TREE, PICKING, SPARSE_LAYER, RANDOM_PLAY, CHANCE)
