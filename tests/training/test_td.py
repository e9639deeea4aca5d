from contextlib import closing

import numpy as np
import pytest

import agents
import anachrony_env as an
import training
from agents.checkpoints.value_weights import ValueWeights
from agents.lookahead.network import FIRST_ROW, LEAF_COUNTS, LEAK, TOP_LEVEL, VP_UNIT
from tests.games import EVERYTHING, quiet_config
from training.learner import Setup
from training.snapshots import load_snapshot, save_snapshot
from training.td import Settings, create
from training.td.fit import add_gradient
from training.td.selfplay import Example, SeatReturns, write_target

GAMES = (an.GameConfig(1), an.GameConfig(3, board_side="B"))
SMALL = Settings(seats_per_round=6, batch_size=64, memory=500, head_starts=0.5, opponent_share=0.3)


def trained(rounds, settings=SMALL, games=GAMES, **setup):
    learner = create(settings, Setup(games, steps=100, **setup))
    for _ in range(rounds):
        learner.advance()
    return learner


def outputs(weights, example):
    """The network in plain NumPy."""
    arrays, head = weights.arrays, example.summary.setting.era - 1
    levels = np.clip(np.frombuffer(bytes(example.summary), np.int8), 0, TOP_LEVEL)
    wide = arrays["first"][np.array(FIRST_ROW[:-1]) + levels].sum(0, np.float64)
    wide = np.maximum(wide + arrays["first_bias"], 0)
    narrow = wide @ arrays["second"][head] + arrays["second_bias"][head]
    return arrays["third"][head] @ np.maximum(narrow, LEAK * narrow) + arrays["third_bias"][head]


def test_targets_follow_a_hand_worked_game():
    # Seat 0 predicted 40:30, explored at a cost of 2, predicted 44:32, and the game ended 50:28.
    first, second, seats = Example(), Example(), SeatReturns()
    for example, settled, predicted in ((first, (10, 6), (40, 30)), (second, (18, 12), (44, 32))):
        example.seat_count = 2
        example.settled[:2], example.predicted[:2] = settled, predicted
    second.regret = 2
    seats.returns[0][:2] = 50, 28
    write_target(second, seats, trace_decay=0.5)
    write_target(first, seats, trace_decay=0.5)
    assert [VP_UNIT * target for target in second.targets[:2]] == [50 - 18, 28 - 12]
    assert [VP_UNIT * target for target in first.targets[:2]] == [47 + 2 - 10, 30 - 6]


def test_swapping_rows_gives_what_the_whole_network_gives():
    assert LEAF_COUNTS % 8 == 0
    with closing(trained(1)) as learner:
        for row in learner.memory[: learner.examples_seen : 7]:
            example = Example.from_buffer_copy(row)
            seats = example.seat_count
            expected = example.settled[:seats] + VP_UNIT * outputs(learner.frozen, example)[:seats]
            assert example.predicted[:seats] == pytest.approx(expected, abs=1e-3)


def test_the_gradient_is_the_slope_of_the_loss():
    with closing(trained(1)) as learner:
        weights, gradient = learner.weights, ValueWeights()
        example = Example.from_buffer_copy(learner.memory[learner.examples_seen - 1])
    add_gradient(weights.network, gradient.network, example)

    def loss(shift):
        errors = outputs(ValueWeights(weights.floats + shift), example) - example.targets[:]
        return (errors[0] ** 2 + np.mean(errors[1 : example.seat_count] ** 2)) / 2

    step = 1e-3 * gradient.floats / np.linalg.norm(gradient.floats)
    assert (loss(step) - loss(-step)) / 2 == pytest.approx(gradient.floats @ step, rel=0.01)


def test_threads_and_a_restored_snapshot_change_nothing(tmp_path):
    with closing(trained(2, threads=2)) as half, closing(trained(0)) as resumed:
        save_snapshot(tmp_path / "state", half.snapshot())
        resumed.restore(load_snapshot(tmp_path / "state"))
        resumed.advance()
        resumed.advance()
    with closing(trained(4)) as unbroken:
        assert np.array_equal(resumed.weights.floats, unbroken.weights.floats)


def test_it_learns_with_every_module_on():
    settings = Settings(seats_per_round=16, batch_size=64, learning_rate=2e-3, breadth=2)
    with closing(create(settings, Setup((quiet_config(**EVERYTHING),), steps=200))) as learner:
        scores = [max(learner.advance().values()) for _ in range(25)]
    assert np.mean(scores[-5:]) > np.mean(scores[:2]) + 10


def test_one_path_is_learned_from_that_path_alone():
    with closing(trained(1, games=(an.GameConfig(4),), path="progress")) as learner:
        examples = [
            Example.from_buffer_copy(row) for row in learner.memory[: learner.examples_seen]
        ]
    assert {tuple(example.summary.setting.path) for example in examples} == {(0, 0, 1, 0)}


def test_a_run_folder_loads_as_an_agent(tmp_path):
    (tmp_path / "td.toml").write_text(
        'learner = "td"\nsteps = 8\ngame = { players = 1 }\ntd = { seats_per_round = 4 }\n'
        "evaluation = { games_per_path = 1, final_games_per_path = 1 }"
    )
    result = training.train(
        training.load_config(tmp_path / "td.toml"), tmp_path / "run", quiet=True
    )
    game = an.Game(an.GameConfig(1), seed=0)
    assert agents.load(f"{result.folder}@4").act(game) in game.legal_actions()


def test_an_opponent_that_cannot_play_in_compiled_code_is_refused():
    with pytest.raises(an.ConfigError, match=r"td\.opponent must be"):
        trained(0, Settings(opponent="mcts"))


@pytest.mark.parametrize("preset", ["champion", "best-response", "td-modules"])
def test_the_presets_load(preset):
    assert training.load_config(preset).run.learner == "td"
