import json
import random
from dataclasses import replace
from statistics import fmean

import pytest

import agents
from agents.matches.luck import JUDGE
from agents.reviewing.games import ReviewedGame
from agents.reviewing.habits import habit_of, kind_of
from anachrony_env import AnachronyError, Game, GameConfig
from anachrony_env.records import GameRecord, RecordError
from anachrony_env.render.log import entries
from benchmarks.review import cost
from tests.golden.playthroughs import record_of
from tests.reviewing.games import SOLO, is_turn_in, opening, play, with_a_wasted_era


@pytest.fixture(scope="module")
def review():
    return agents.review(with_a_wasted_era()[0], rollouts=4, threads=1)


def test_a_wasted_era_is_the_worst_mistake_and_the_costliest_habit(review):
    record, number = with_a_wasted_era()
    worst = review.mistakes[0]
    assert (worst.number, worst.seat, worst.era, worst.played) == (number, 0, 5, "pass")
    assert entries(record)[number - 1].text == worst.played_text == "Pass"
    assert len(review.moves) == len(record.actions)
    me = review.players["me"]
    assert "Passing too early" not in [habit.name for habit in me.habits]  # it was done once
    habit = replace(review, games=review.games * 2).players["me"].habits[0]
    assert (habit.name, habit.example) == ("Passing too early", worst)
    assert max(me.by_era, key=lambda era: me.by_era[era].value) == 5
    assert next(iter(me.by_kind)) == "Action"
    for parts in (me.by_era, me.by_kind):
        assert sum(part.value for part in parts.values()) == pytest.approx(me.loss.value)


def test_separate_play_outs_find_the_same_loss(review):
    record, number = with_a_wasted_era()
    game, played = [*record.replay()][number - 1]
    worst = review.mistakes[0]
    best = next(move for move in game.legal_actions() if game.action_name(move) == worst.best)
    truth = cost(agents.load(JUDGE), game, played, best, count=40, seed=0)
    assert max(truth.low, worst.low) < min(truth.high, worst.high)
    assert truth.low > 5


def test_the_best_move_comes_with_the_rest_of_its_turn(review):
    positions = [game for game, _ in with_a_wasted_era()[0].replay()]
    for move in review.moves:
        game = positions[move.number - 1]
        for name in (move.best, *move.rest_of_turn):
            assert game.seat == 0
            game.step(name)
        if move.best == move.played:
            assert (move.loss, move.low, move.high, move.habit) == (0, 0, 0, None)
    assert any(
        move.best.startswith("construct") and move.rest_of_turn[0].startswith("build")
        for move in review.moves
        if move.rest_of_turn
    )


def test_the_losses_and_the_luck_add_up_to_the_deficit():
    start = Game(SOLO, 2)
    before = play(start, JUDGE, until=is_turn_in(7))
    first = len(GameRecord.from_actions(SOLO, 2, before).moves)

    def margin_after(player, game):
        play(game, player)
        return game.rewards("margin")[0]

    expected = fmean(margin_after(JUDGE, start.determinize(0, seed)) for seed in range(60))
    record = GameRecord.from_actions(SOLO, 2, [*before, *play(start, "random")])
    (game,) = agents.review(record, rollouts=8, threads=1).games
    lost = sum(move.loss for move in game.moves if move.number > first)
    luck = sum(event.luck[0] for event in game.events if event.number > first)
    assert lost > 5
    assert game.margins[0] == pytest.approx(expected - lost + luck, abs=4)


def test_the_judge_sees_neither_a_sealed_warp_nor_the_dice_to_come():
    config = GameConfig(2)
    game = Game(config, 0)
    before = play(game, "heuristic", until=lambda game: kind_of(game) == "Warp")

    def verdict(secret, seed):
        actions = [*before, secret, "warp scientist and engineer"]
        record = replace(GameRecord.from_actions(config, 0, actions), seed=seed)
        second = f"player_{1 - game.seat}"
        return agents.review(record, players=second, rollouts=4, threads=1).moves[-1]

    assert verdict("warp nothing", 0) == verdict("warp gold and neutronium", 99)
    assert verdict("warp nothing", 0).rollouts > 0


def test_a_game_gets_the_same_review_on_any_threads_and_in_any_company(tmp_path):
    for seed in range(2):
        opening(seed).save(tmp_path / f"{seed}.json")
    alone = agents.review(str(tmp_path / "1.json"), rollouts=4, threads=1)
    assert agents.review(tmp_path, rollouts=4, threads=2).games[1] == alone.games[0]
    assert agents.review([tmp_path / "1.json"], rollouts=4, seed=1).games != alone.games


def test_a_sample_has_games_of_every_player():
    records = [opening(seed, [name], moves=1) for seed, name in enumerate("aaaaab")]
    review = agents.review(records, games=2, rollouts=4)
    assert {name: player.games for name, player in review.players.items()} == {"a": 2, "b": 1}
    assert "3 of 6 games" in str(review)
    review = agents.review([opening(n, ["a", "b", "b"], moves=0) for n in range(3)], games=2)
    assert {name: player.games for name, player in review.players.items()} == {"a": 2, "b": 2}


def test_a_game_that_is_given_twice_counts_once(tmp_path):
    opening(0).save(file := tmp_path / "game.json")
    assert agents.review([tmp_path, file], rollouts=4) == agents.review(file, rollouts=4)


def test_a_search_can_judge_and_a_game_without_moves_has_no_loss():
    review = agents.review([opening(0, moves=1), opening(0, moves=0)], f"{JUDGE}@2", rollouts=4)
    assert (review.judge, [len(game.moves) for game in review.games]) == (f"{JUDGE}@2", [1, 0])
    assert review.players["me"].margin is None


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"agent": "heuristic"}, "heuristic cannot judge a game: that takes a value network"),
        ({"players": "you"}, "unknown player 'you'"),
        ({"rollouts": 1}, "rollouts must be an integer from 4"),
        ({"games": 0}, "games must be an integer from 1"),
        ({"records": []}, "the list is empty"),
        ({"records": Game(seed=0)}, "expected a GameRecord, a file or a folder, not <Game"),
    ],
)
def test_bad_input_is_refused_by_name(options, cause):
    with pytest.raises(AnachronyError, match=cause):
        agents.review(**{"records": opening(0)} | options)


def test_a_folder_may_hold_other_files_but_no_damaged_record(review, tmp_path):
    review.save(tmp_path / "review.json")
    (tmp_path / "config.json").write_text('{"lr": 1}')
    (tmp_path / "._game.json").write_bytes(b"\0\5")
    for path in tmp_path, tmp_path / "review.json":
        with pytest.raises(AnachronyError, match="holds no game record"):
            agents.review(path)
    opening(0, moves=0).save(tmp_path / "GAME.JSON")
    assert len(agents.review(tmp_path).games) == 1
    (tmp_path / "cut.json").write_text(opening(0).to_json()[:200])
    with pytest.raises(RecordError, match=r"cut\.json"):
        agents.review(tmp_path)


def test_its_file_opens_whole_and_names_its_version(review, tmp_path):
    review.save(file := tmp_path / "review.json")
    assert agents.Review.load(file) == review
    data = json.loads(file.read_text())
    assert (data["format"], data["format_version"]) == ("anachrony-review", 1)
    assert data["players"]["me"]["loss"] == review.players["me"].loss._asdict()
    file.write_text(json.dumps(data | {"format_version": 2}))
    with pytest.raises(AnachronyError, match="upgrade anachrony"):
        agents.Review.load(file)


def test_habits_that_cost_nothing_are_seldom_shown_and_intervals_cover(review):
    dice = random.Random(0)

    def harmless_player():
        moves = [
            replace(review.moves[0], habit=f"habit {n % 20}", loss=dice.gauss(), standard_error=1)
            for n in range(40)
        ]
        game = ReviewedGame("game", ("me",), (0,), None, tuple(moves), ())
        return replace(review, games=(game,)).players["me"]

    players = [harmless_player() for _ in range(300)]
    assert fmean(bool(player.habits) for player in players) < 0.08
    assert 0.92 < fmean(player.loss.low < 0 < player.loss.high for player in players) < 0.98


def test_the_interval_of_three_games_allows_for_how_little_they_say_of_the_spread(review):
    dice = random.Random(0)

    def covers():
        moves = [replace(review.moves[0], loss=dice.gauss(20, 9), standard_error=1) for _ in "abc"]
        games = [ReviewedGame("game", ("me",), (0,), None, (move,), ()) for move in moves]
        loss = replace(review, games=tuple(games)).players["me"].loss
        return loss.low < 20 < loss.high

    assert fmean(covers() for _ in range(400)) > 0.92


@pytest.mark.parametrize(
    ("played", "best", "habit"),
    [
        ("evacuate", "mine", "Evacuating too early"),
        ("pass", "evacuate", "Evacuating too late"),
        ("pass", "mine", "Passing too early"),
        ("mine", "pass", "Acting where passing is better"),
        ("pass", "use force workers", "Passing too early"),
        ("pass", "use force workers > pass", "Leaving a Free Action unused"),
        ("mine", "recruit", "Choosing Mine where another Action is better"),
        ("mine upper", "mine lower", "Choosing the wrong Worker or hex for Mine"),
        ("finish powering up", "power up", "Powering up too few Exosuits"),
        ("power up", "finish powering up", "Powering up too many Exosuits"),
        ("warp nothing", "warp gold", "Warping too little"),
        ("warp gold and", "warp nothing", "Warping too much"),
        ("build 1", "build 2", "Building a Power Plant where another tile is better"),
    ],
)
def test_a_habit_says_how_the_two_moves_differ(played, best, habit):
    def first(game, start):
        moves = game.legal_actions()
        return next((move for move in moves if game.action_name(move).startswith(start)), None)

    starts = [played, *best.split(" > ")]
    games = (game for game, _ in record_of("two_players").replay())
    game = next(game for game in games if None not in [first(game, start) for start in starts])
    move, better, *rest = (first(game, start) for start in starts)
    assert habit_of(game, move, better, rest) == habit
