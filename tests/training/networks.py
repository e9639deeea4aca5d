import numpy as np
import torch

from training.collecting.packing import Packed, legal_actions


def network_output(network, observations, masks):
    """The log-probability of each legal action, and the future values."""
    rows = np.arange(len(masks))
    packed = Packed(
        changes=network.packing.changes(observations),
        firsts=np.ones(len(rows), np.int8),
        owners=0 * rows,
        legal=legal_actions(masks, rows),
        arrays=lambda: (observations, masks),
    )
    logits, values = network(packed)
    return torch.cat([row.log_softmax(0) for row in logits.split(masks.sum(1).tolist())]), values
