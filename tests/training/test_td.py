from contextlib import closing

import numpy as np
import pytest

import agents
import anachrony_env as an
import training
from agents.checkpoint import UnfamiliarGameWarning
from agents.networks.value.layers import LEAK, VP_UNIT
from agents.networks.value.summary import Summary
from agents.networks.value.weights import Architecture, ValueWeights
from anachrony_env.native.record import size_of
from tests.games import EVERYTHING, quiet_config
from tests.training.conftest import SMALL_TD
from training.learner import Setup
from training.snapshots import load_snapshot, save_snapshot
from training.td import Settings, create
from training.td.crossing import crossed
from training.td.examples import INPUTS_START, Example
from training.td.gradient import Backpropagation
from training.td.jobs import NetworkPlayer
from training.td.optimiser import whitening
from training.td.selfplay import SeatReturns, write_target

GAMES = (an.GameConfig(1), an.GameConfig(3, board_side="B"))
SMALL = Settings(
    **SMALL_TD,
    observation="summary",
    activation="relu",
    whims=0.0,
    remove_luck=False,
    centre_inputs=False,
    momentum=0.0,
    weight_decay=0.0,
    averaging=0.0,
    own_returns=False,
    even_draws=False,
    head_starts=0.5,
)
ON_FEATURES = SMALL.model_copy(
    update={"observation": "features", "width": 192, "centre_inputs": True, "momentum": 0.9}
    | {"weight_decay": 0.1, "averaging": 0.5, "own_returns": True, "even_draws": True}
    | {"activation": "squared", "second_width": 64, "whims": 0.3, "remove_luck": True}
)
either_input = pytest.mark.parametrize(
    "settings", [SMALL, ON_FEATURES], ids=["summary", "features"]
)


def trained(rounds, settings=SMALL, games=GAMES, **setup):
    pool = training.Pool("heuristic", agents_share=0.3)
    learner = create(settings, Setup(games, steps=100, **{"pool": pool} | setup))
    for _ in range(rounds):
        learner.advance()
    return learner


def only(learner):
    (trainee,) = learner.trainees.values()
    return trainee


def example_in(row):
    return Example.from_buffer_copy(row.tobytes().ljust(size_of(Example)))


def first_sums(weights, row):
    arrays, counts = weights.arrays, weights.inputs.counts
    first, top, low, shift = (
        np.frombuffer(weights.inputs.scales, np.int16).reshape(-1, 4)[:counts].T
    )
    levels = np.clip((row[INPUTS_START:][:counts] - low) >> shift, 0, top)
    return arrays["first"][first + levels].sum(0, np.float64) + arrays["first_bias"]


def outputs(weights, row):
    """The network in plain NumPy, for a row of the learner's memory."""
    arrays, head = weights.arrays, example_in(row).era - 1
    wide = np.maximum(first_sums(weights, row), 0)
    if weights.architecture.activation == "squared":
        wide **= 2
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


def test_a_seat_that_learns_gives_its_own_return_to_the_others():
    # Seat 1 expected 36 for itself, after seat 0's example. The game ended 50:28.
    first, second, seats = Example(), Example(), SeatReturns()
    first.seat_count = second.seat_count = 2
    second.seat, second.predicted[:2], seats.learns[:2] = 1, (36, 99), (1, 1)
    seats.returns[0][:2], seats.returns[1][:2] = (50, 28), (28, 50)
    write_target(second, seats, trace_decay=0.5, own_returns=True)
    write_target(first, seats, trace_decay=0.5, own_returns=True)
    assert [VP_UNIT * target for target in first.targets[:2]] == [50, (36 + 28) / 2]


@either_input
def test_swapping_rows_gives_what_the_whole_network_gives(settings):
    with closing(trained(1, settings)) as learner:
        for row in only(learner).memory[: only(learner).examples_seen : 7]:
            example = example_in(row)
            seats = example.seat_count
            expected = (
                example.settled[:seats] + VP_UNIT * outputs(only(learner).average, row)[:seats]
            )
            assert example.predicted[:seats] == pytest.approx(expected, abs=0.1)  # in 16 bits


@either_input
@pytest.mark.parametrize("config", GAMES, ids=["solo", "three"])
def test_what_earlier_moves_left_behind_changes_no_value(settings, config):
    with closing(trained(1, settings)) as learner:
        agent, game = learner.agent(), an.Game(config, seed=1)
    while not game.is_over:
        (move,), _ = agent.with_seed(1).decide(an.BatchEnv.from_games([game]))
        assert agent.with_seed(1).act(game) == move
        game.step(move)


@either_input
def test_the_gradient_is_the_slope_of_the_loss(settings):
    with closing(trained(1, settings)) as learner:
        trainee = only(learner)
    weights, place = trainee.weights, min(trainee.examples_seen, settings.memory) - 1
    backward = Backpropagation(weights, batch_size=1, rival_weight=0.5)
    backward.run(trainee.examples, np.array([place]))
    gradient, row = backward.gradient, trainee.memory[place]
    example = example_in(row)

    def loss(shift):
        shifted = ValueWeights(weights.architecture, weights.floats + shift)
        errors = outputs(shifted, row) - example.targets[:]
        return (errors[0] ** 2 + 0.5 * np.mean(errors[1 : example.seat_count] ** 2)) / 2

    step = 1e-3 * gradient.floats / np.linalg.norm(gradient.floats)
    assert (loss(step) - loss(-step)) / 2 == pytest.approx(gradient.floats @ step, rel=0.01)


@either_input
def test_threads_and_a_restored_snapshot_change_nothing(settings, tmp_path):
    # A run that began from a checkpoint has its network's shape only in the snapshot.
    unshaped = settings.model_copy(update=dict.fromkeys(Architecture._fields))
    with closing(trained(2, settings, threads=2)) as half, closing(trained(0, unshaped)) as resumed:
        save_snapshot(tmp_path / "state", half.snapshot())
        resumed.restore(load_snapshot(tmp_path / "state"))
        resumed.advance()
        resumed.advance()
    with closing(trained(4, settings)) as unbroken:
        assert np.array_equal(only(resumed).weights.floats, only(unbroken).weights.floats)


@pytest.mark.parametrize("observation", ["summary", "features"])
def test_it_learns_with_every_module_on(observation):
    settings = Settings(
        observation=observation, seats_per_round=16, batch_size=64, learning_rate=2e-3, breadth=2
    )
    with closing(create(settings, Setup((quiet_config(**EVERYTHING),), steps=200))) as learner:
        scores = [max(learner.advance().values()) for _ in range(25)]
    assert np.mean(scores[-5:]) > np.mean(scores[:2]) + 10


def test_centred_steps_leave_the_mean_sums_to_the_bias():
    def moved(centre_inputs):
        settings = Settings(
            seats_per_round=6,
            centre_inputs=centre_inputs,
            momentum=0.0,
            weight_decay=0.0,
            batch_size=100,
            memory=100,
        )
        with closing(trained(1, settings)) as learner:
            before = np.mean(
                [first_sums(only(learner).weights, row) for row in only(learner).memory], 0
            )
            only(learner).optimiser.fit(only(learner).examples, np.arange(100), 1e-2)
            after = np.mean(
                [first_sums(only(learner).weights, row) for row in only(learner).memory], 0
            )
        return np.abs(after - before).max()

    assert moved(True) < moved(False) / 10


def test_a_step_is_about_as_long_in_every_direction():
    rng = np.random.default_rng(0)
    slopes = (rng.normal(size=(2, 500, 64)) * np.geomspace(0.03, 1, 64)).astype(np.float32)
    lengths = np.linalg.svd(slopes @ whitening(slopes), compute_uv=False)
    assert 0.6 < lengths.min() <= lengths.max() < 1.3
    assert not (np.zeros_like(slopes) @ whitening(np.zeros_like(slopes))).any()


def test_even_draws_take_every_example_before_any_twice():
    settings = Settings(seats_per_round=6, batch_size=50, memory=100, reuse=5.0, even_draws=True)
    with closing(trained(2, settings)) as learner:
        assert sorted(only(learner).draws([0])[:100]) == list(range(100))


def test_the_games_are_played_by_the_average_of_the_weights():
    with closing(trained(3, SMALL.model_copy(update={"averaging": 0.1}))) as learner:
        before = only(learner).average.floats.copy()
        learner.advance()
        expected = 0.1 * before + 0.9 * only(learner).weights.floats
        assert ValueWeights.of(learner.checkpoint()).floats == pytest.approx(expected, abs=1e-6)


def test_one_path_is_learned_from_that_path_alone():
    with closing(trained(1, games=(an.GameConfig(4),), path="progress")) as learner:
        rows = only(learner).memory[: only(learner).examples_seen]
    paths = {tuple(Summary.from_buffer_copy(row, INPUTS_START).setting.path) for row in rows}
    assert paths == {(0, 0, 1, 0)}


def test_a_network_on_the_features_plays_any_game_and_can_be_fine_tuned(tmp_path):
    with closing(trained(2, ON_FEATURES)) as learner:
        learner.checkpoint().save(tmp_path / "value.safetensors")
    agent, game = agents.load(tmp_path / "value.safetensors"), an.Game(quiet_config(**EVERYTHING))
    with pytest.warns(UnfamiliarGameWarning):
        agent.check(game.config)
    while not game.is_over:
        game.step(agent.act(game))
    with closing(trained(0, Settings(memory=500), start=agent.checkpoint)) as tuned:
        assert np.array_equal(only(tuned).weights.floats, only(learner).average.floats)
    with pytest.raises(an.ConfigError, match=r"td\.width is 64, but that of .* is 192"):
        trained(0, Settings(width=64), start=agent.checkpoint)


def test_a_network_on_the_features_reads_no_secret():
    with closing(trained(1, ON_FEATURES, games=(quiet_config(**EVERYTHING),))) as learner:
        agent, game = learner.agent(), an.Game(quiet_config(**EVERYTHING), seed=3)
    while game.era < 3:
        values = agent.with_seed(1).action_values(game)
        assert values == agent.with_seed(1).action_values(game.determinize(game.seat, 5))
        game.step(agent.act(game))


def test_the_chances_of_winning_read_no_secret_and_end_at_the_result():
    with closing(trained(1, ON_FEATURES, games=(an.GameConfig(2),))) as learner:
        agent, game = learner.agent(), an.Game(an.GameConfig(2), seed=3)
    while game.state.players[1 - game.seat].sealed_warp < 0:
        game.step(agent.act(game))
    hidden = (game.determinize(game.seat, seed) for seed in range(3))
    assert len({(*agent.win_chances(each), *agent.win_chances(each, 4)) for each in hidden}) == 1
    while not game.is_over:
        last = game.clone()
        game.step(agent.act(game))
    assert agent.win_chances(last) == agent.win_chances(last, playouts=3) == game.win_shares()


def test_a_network_that_errs_more_learns_to_doubt_its_leads():
    with closing(trained(8, ON_FEATURES, games=(an.GameConfig(2),))) as learner:
        assert learner.checkpoint().weights["volatility"][0] > 1.1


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


@pytest.mark.filterwarnings("ignore::anachrony_env.config.StandInWarning")
@pytest.mark.parametrize("preset", ["champion", "champion-v1", "best-response", "td-modules"])
def test_the_presets_load(preset):
    assert training.load_config(preset).run.learner == "td"


def test_a_run_of_one_round_learns_from_its_games():
    with closing(create(Settings(**SMALL_TD), Setup((an.GameConfig(2),), steps=1))) as learner:
        before = learner.checkpoint().weights["third"]
        assert learner.advance()["td/error"] > 0
        assert np.abs(learner.checkpoint().weights["third"] - before).max() > 1e-4


def test_each_family_learns_apart_and_fine_tuning_leaves_the_others(tmp_path):
    split = ON_FEATURES.model_copy(update={"families": True})
    with closing(trained(2, split)) as learner:
        learner.checkpoint().save(tmp_path / "value.safetensors")
    start = agents.load(tmp_path / "value.safetensors").checkpoint
    assert {name.partition("/")[0] for name in start.weights} == {"chronobots", "more_players"}
    tuning = Settings(**SMALL_TD | {"width": None})
    with closing(trained(2, tuning, GAMES[:1], start=start)) as half:
        save_snapshot(tmp_path / "state", half.snapshot())
    with closing(trained(0, tuning, GAMES[:1])) as resumed:
        resumed.restore(load_snapshot(tmp_path / "state"))
        resumed.advance()
    batch = an.BatchEnv(list(GAMES), 2, observation="features")
    before, after = (agents.load(each).values(batch) for each in (start, resumed.checkpoint()))
    assert [np.array_equal(*pair) for pair in zip(before, after, strict=True)] == [False, True]
    for row, scores in enumerate(before):
        assert np.array_equal(agents.load(start).values(batch.take([row]))[0], scores)


def test_crossed_games_have_each_option_without_the_others_and_no_further_ones():
    plain = an.GameConfig(1, opponent="chronossus")
    tables = [plain, plain.replace(challenges="all"), an.GameConfig(2, board_side="B")]
    rng = np.random.default_rng(0)
    games = [crossed(plain, tables, rng) for _ in range(200)]
    assert {game.replace(challenges=()) for game in games} == {plain}
    assert {name for game in games for name in game.challenges} == set(tables[1].challenges)
    assert {1, 2, 3} <= {len(game.challenges) for game in games}


def test_taking_out_the_luck_leaves_the_games_and_steadies_the_targets():
    def surprises(remove_luck):
        settings = Settings(seats_per_round=100, memory=20_000, remove_luck=remove_luck)
        start = agents.load("champion-v2").checkpoint
        with closing(trained(1, settings, (an.GameConfig(2),), start=start)) as learner:
            rows = map(example_in, only(learner).memory[: only(learner).examples_seen])
        return np.array(
            [each.settled[0] + VP_UNIT * each.targets[0] - each.predicted[0] for each in rows]
        )

    plain, steadied = surprises(False), surprises(True)
    assert len(plain) == len(steadied)
    assert steadied.var() < plain.var()
    assert steadied.mean() == pytest.approx(plain.mean(), abs=0.15)


def test_a_new_family_gets_its_own_network_and_each_has_its_own_caveats():
    doomsday = quiet_config(players=2, modules=["doomsday"])
    split = Settings(**SMALL_TD, families=True)
    with closing(trained(1, split, (an.GameConfig(2), GAMES[0]))) as learner:
        start = learner.checkpoint()
    rival = quiet_config(players=1, opponent="chronossus", modules=["doomsday"])
    with closing(trained(2, Settings(**SMALL_TD), (rival,), start=start)) as learner:
        tuned = learner.agent()
    for name, array in start.weights.items():
        assert np.array_equal(tuned.checkpoint.weights[name], array)
    games = an.GameConfig(2), GAMES[0], rival, doomsday
    assert [bool(tuned.caveats(game)) for game in games] == [False, False, False, True]


def test_a_crossed_game_is_played_by_the_player_for_that_game():
    tables = (an.GameConfig(2), quiet_config(players=2, modules=["pioneers"])) * 8
    with closing(trained(0, Settings(**SMALL_TD, crossing=1.0), tables)) as learner:
        trainee, asked = only(learner), []
        player = NetworkPlayer(trainee.average.for_play(), trainee.volatility, None)
        _, games = learner.play(lambda game: asked.append(game) or player)
    assert asked == [game.config for game in games] != list(tables)
