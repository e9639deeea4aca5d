"""Observations as lists of changes."""

import numpy as np
import pytest

import anachrony_env as an
from training.collecting.packing import Lists, Packer, legal_actions, packing_for

GAMES = (an.GameConfig(1), an.GameConfig(2))


@pytest.mark.parametrize("observation", ["raw", "features"])
def test_any_bytes_come_back_from_their_changes(observation):
    packing, rng = packing_for(GAMES, observation), np.random.default_rng(0)
    packer, steps, parts = Packer(packing, 3, segment=4), [], []
    matrix = rng.integers(-128, 128, (3, packing.layout.size), np.int8)
    for share in (0, 0, 0.01, 1, 0.5, 0.01):
        matrix = np.where(rng.random(matrix.shape) < share, ~matrix, matrix)
        owners = rng.permutation(3)
        parts.append((*packer.changes(matrix, owners, owners), owners))
        steps.append(matrix[owners])
    changes, firsts, owners = zip(*parts, strict=True)
    assert [each.tolist() for each in firsts] == [[n % 4 == 0] * 3 for n in range(6)]
    assert [len(each.entries) for each in changes[1:4:2]] == [0, matrix.size]
    found = packing.observations(Lists.joined(changes), *map(np.concatenate, (firsts, owners)))
    np.testing.assert_array_equal(found, np.concatenate(steps))


def test_a_game_without_the_last_blocks_has_zeros_there():
    packing, seen = packing_for(GAMES, "raw"), an.BatchEnv(GAMES[1], 2).observe().observations
    found = packing.observations(packing.changes(seen), np.ones(2, np.int8), np.arange(2))
    assert found.shape[1] > seen.shape[1]
    np.testing.assert_array_equal(found[:, : seen.shape[1]], seen)
    assert not found[:, seen.shape[1] :].any()


@pytest.mark.parametrize("width", [568, 571])
def test_legal_actions_are_listed_in_rising_order(width):
    masks = (np.random.default_rng(0).random((4, width)) < [[0], [0.02], [0.5], [1]]).view(np.int8)
    rows = np.array([3, 0, 1, 2])
    legal = legal_actions(masks, rows)
    np.testing.assert_array_equal((legal.rows, legal.entries), masks[rows].nonzero())
    taken = legal.take(np.array([2, 1, 2]))
    np.testing.assert_array_equal((taken.rows, taken.entries), masks[[1, 0, 1]].nonzero())
