"""The Chronobot's setup, its board and the movement of its tokens."""

import pytest

import anachrony_env as an
from anachrony_env.rules.names import Phase
from tests.rules.solo.solo_table import BOT, CHRONOBOT_DIE, SUPERPROJECT
from tests.table import Table, covers

STARTING_SPACES = ["a1", "b2", "b4", "b5", "b0", "c1"]


def just_set_up(**options):
    table = Table.fresh(players=1, paths=["harmony"], **options)
    table.go_to("preparation", era=1)
    return table


def test_chronobot_starts_first_with_empty_hands():
    table = just_set_up()
    bot = table.seat(BOT).record
    assert table.state.first_player == BOT
    assert not any([*bot.stock, *bot.active, *bot.tired, *bot.breakthroughs])
    assert (bot.morale, bot.time_travel, bot.vp) == (0, 0, 0)
    assert table.tokens() == STARTING_SPACES


def test_player_gets_the_second_seats_water():
    assert just_set_up().seat().water == 6 + 1


def test_solo_is_set_up_for_two_without_endgame_conditions():
    table = just_set_up()
    assert not any(table.state.conditions)
    assert table.hex("construct_lower").closed
    assert not table.hex("council_right").closed


def test_player_may_use_side_b():
    assert just_set_up(board_side="B").seat().morale == 2


@covers("ruling 42")
def test_tight_council_closes_the_right_space_in_a_solo_game():
    assert just_set_up(variants=["tight_council"]).hex("council_right").closed


@covers("ruling 42")
@pytest.mark.parametrize(
    ("kind", "name"),
    [
        ("modules", "doomsday"),
        ("modules", "pioneers"),
        ("modules", "guardians"),
        ("variants", "alternate_timeline"),
        ("variants", "starting_asset_draft"),
        ("variants", "endgame_condition_draft"),
        ("variants", "planned_experiments"),
    ],
)
def test_solo_refuses_modules_and_most_variants_by_name(kind, name):
    with pytest.raises(an.AnachronyError, match=name):
        an.GameConfig(players=1, **{kind: [name]})


def test_chronobot_takes_the_first_turn_of_the_game():
    table = just_set_up()
    table.play_until(lambda: table.state.phase == Phase.ACTION_ROUNDS)
    assert table.odds == dict.fromkeys(CHRONOBOT_DIE, pytest.approx(1 / 6))


@pytest.mark.parametrize(
    ("face", "arrival"), [(1, "a2"), (2, "b3"), (3, "b5"), (4, "b6"), (5, "b5"), (6, "c2")]
)
def test_die_moves_only_the_token_with_its_number(solo, face, arrival):
    solo.roll(face)
    assert solo.tokens() == [*STARTING_SPACES[: face - 1], arrival, *STARTING_SPACES[face:]]


@pytest.mark.parametrize(
    "loop",
    [["a1", "a2", "a3", "a1"], [f"b{n}" for n in (1, 2, 3, 4, 5, 6, 7, 1)], ["c1", "c2", "c1"]],
    ids="abc",
)
def test_tokens_run_in_loops(solo, loop):
    solo.tokens(one=loop[0])
    for space in loop[1:]:
        solo.give(BOT, exosuits=6)
        solo.bot.record.deployed[0] = 0
        solo.roll(1)
        solo.play()
        assert solo.tokens()[0] == space


def test_third_token_on_a_space_moves_on_when_it_is_the_highest(solo):
    solo.tokens(three="b5", four="b5")
    solo.roll(5)
    assert solo.tokens()[2:5] == ["b5", "b5", "b6"]


def test_third_token_on_a_space_pushes_the_highest_on(solo):
    solo.tokens(two="b4", three="b5", four="b5")
    solo.roll(2)
    assert solo.tokens()[1:4] == ["b5", "b5", "b6"]
    assert solo.blocked == ["mine_upper"]


def test_pushed_token_can_make_another_three(solo):
    solo.tokens(one="b4", two="b5", three="b6", four="b6", five="b5")
    solo.roll(1)
    assert solo.tokens()[:5] == ["b5", "b5", "b6", "b6", "b7"]


def test_token_advances_when_the_chronobot_does_nothing(solo):
    solo.act("a3")
    assert solo.did_nothing
    assert solo.tokens()[0] == "a1"


@covers("ruling 33")
def test_tokens_keep_their_places_between_eras(solo):
    for face in (5, 6, 6):
        solo.roll(face)
    solo.tokens(one=SUPERPROJECT)
    solo.go_to("action_rounds")
    assert solo.tokens() == ["c2", "b2", "b4", "b5", "b5", "c1"]


@covers("ruling 33")
@pytest.mark.parametrize("space", ["b0", "c1"])
def test_water_spaces_give_two_water_for_no_exosuit_and_no_vp(solo, space):
    solo.act(space)
    assert (solo.bot.water, solo.bot.vp, solo.bot.exosuits) == (2, 0, 6)


def test_the_player_observes_its_tokens_and_holdings(solo):
    edits = [
        lambda: solo.tokens(six="c2"),
        lambda: solo.lay_warps(1),
        lambda: setattr(solo.state.opponent, "anomalies", 1),
        lambda: setattr(solo.state.opponent, "actions", 1),
        lambda: solo.give(BOT, buildings=[101]),
        lambda: solo.give(BOT, breakthroughs=["circle_warfare"]),
        *(
            lambda name=name: solo.give(BOT, **{name: 1})
            for name in ("water", "gold", "geniuses", "vp", "morale", "time_travel", "exosuits")
        ),
    ]
    for edit in edits:
        before = solo.game.observe(0).tobytes()
        edit()
        assert solo.game.observe(0).tobytes() != before
