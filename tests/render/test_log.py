"""The log says what happened, and the end explains itself."""

import re
from functools import cache

import pytest

import anachrony_env as an
from anachrony_env.render import table_svg, table_text
from anachrony_env.render.log import describe, entries
from anachrony_env.render.words import seat_name
from anachrony_env.render.words.ending import ending, era_warning, tie_break
from anachrony_env.rules import names
from anachrony_env.rules.names import CAPITAL_HEXES, Asset, Space, Suit
from anachrony_env.rules.solo.actions import SEAT
from anachrony_env.rules.solo_names import CHRONOBOT_SPACES
from anachrony_env.rules.vocabulary import Do
from tests.golden.player import playthrough
from tests.golden.playthroughs import GAMES, record_of
from tests.render.situations import first_turn

pytestmark = pytest.mark.filterwarnings("ignore:this game uses stand-in")


@cache
def lines_of(name):
    return [line for entry in entries(record_of(name)) for line in entry.lines]


def causes_of(name, change):
    return {line.text for line in lines_of(name) if any(change in c for c in line.changes)}


@pytest.mark.parametrize("name", GAMES)
def test_every_change_is_told_once_and_has_a_cause(name):
    end = record_of(name).last_position()
    assert all(line.text for line in lines_of(name))
    for seat in range(end.state.seat_count):
        who, me = seat_name(end.state, seat), end.state.players[seat]
        told = " ".join(c for line in lines_of(name) for c in line.changes if c.startswith(who))
        start = end.config.handicap * (seat == SEAT)
        held = {"Water": me.stock[Asset.WATER], "VP": me.vp + me.evacuation_vp - start}
        for noun, amount in held.items():
            assert sum(map(int, re.findall(rf"([-+]\d+) {noun}", told))) == amount


def test_events_stand_under_their_own_causes():
    starts = [line for line in lines_of("four_players") if line.text == "Starting assets"]
    assert [len(line.changes) for line in starts] == [4]
    assert lines_of("two_players")[-1].text == "Warp tiles are repaid at the end of the game"
    assert causes_of("chronossus_doomsday", "Chronossus +1 Anomaly") == {"Suffers an Anomaly"}
    assert causes_of("four_players", "warps the") == {"The Warps are revealed"}
    for name in GAMES:
        assert not [line for line in lines_of(name) if "on offer" in line.text and line.changes]
        assert "Skip" not in {line.text for line in lines_of(name)}


def test_an_entrys_changes_still_hold_all_that_follows_its_move():
    changes = entries(record_of("two_players"))[-1].changes
    assert changes[-1].startswith("Warp tiles are repaid at the end of the game. Harmony -")


def test_a_draft_pick_that_the_engine_makes_stays_secret():
    told = [line for e in entries(record_of("everything"), viewer=0) for line in e.lines]
    assert not [
        line for line in told if line.seat in (1, 2) and "card " in line.text.replace("a card", "")
    ]


def chronobots_roll(space):
    """The original Chronobot is about to roll, with token 1 on this space."""
    game, _ = first_turn(1, manual_chance=True)
    game.step("purify water with engineer")
    game.state.chronobot.tokens[0] = CHRONOBOT_SPACES.index(space)
    return game, game.state.players[SEAT]


def roll_one(game):
    return describe(game, game.legal_actions()[0])


def test_a_failed_action_says_so_and_why():
    game, _ = chronobots_roll("a1")
    for space in range(Space.MINE_UPPER):
        game.state.hexes[space].occupant = 0
    entry = roll_one(game)
    assert entry.text == "Rolls 1: Construct Power Plant fails, as no hex is free"
    assert entry.lines[0].changes == ("Chronobot +2 Water, +1 VP",)


def test_a_mine_names_its_hex_its_cubes_and_the_set_that_they_complete():
    game, bot = chronobots_roll("b4")
    bot.stock[:4], game.state.mine_pool[:] = [1, 0, 1, 0], [0, 0, 0, 1]
    game.state.hexes[Space.MINE_UPPER].occupant = -1
    assert roll_one(game).text == (
        "Rolls 1: Mine on the upper Mine hex, taking 1 Neutronium from the pool and the hex's"
        " 1 Uranium; it trades 1 set of four Resources for 5 VP"
    )


@pytest.mark.parametrize("opponent", ["chronobot", "revised_chronobot"])
def test_a_closing_time_travel_and_pass_are_the_opponents_own_line(opponent):
    game, _ = first_turn(1, opponent=opponent)
    bot = game.state.players[SEAT]
    game.state.era, bot.warps[0], bot.powered[Suit.EXOSUIT] = 2, 1, 0
    own, closing = describe(game, an.action_id("purify water with engineer")).lines[:2]
    assert own.changes == ("Harmony +3 Water",)
    assert str(closing) == "Chronobot: Has no Exosuit left: Time Travel, and then it passes"


@pytest.mark.parametrize("name", ["solo", "revised_chronobot", "chronossus"])
def test_the_opponent_passes_once_in_every_era(name):
    passes = [
        line for line in lines_of(name) if line.seat == SEAT and "passes" in line.text.lower()
    ]
    assert len(passes) == record_of(name).last_position().era


@pytest.mark.parametrize("modules", [[], ["doomsday"], ["pioneers", "guardians"]])
def test_games_with_every_challenge_are_told_in_words(modules):
    config = an.GameConfig(1, opponent="chronossus", modules=modules, challenges="all")
    for entry in entries(playthrough(config, 1)):
        assert all(line.text[0].isupper() for line in entry.lines)
        assert not re.search("[_{}]|True|None|Chronobot", " ".join([entry.text, *entry.changes]))


@pytest.mark.parametrize("name", GAMES)
def test_only_the_last_era_is_announced_as_the_last(name):
    record = record_of(name)
    warnings = [(game.era, era_warning(game)) for game, _ in record.replay()]
    eras = {era for era, text in warnings if text.startswith("This is the last")}
    assert eras <= {record.last_position().era}
    assert warnings[-1][1]


def test_saving_the_earth_is_announced_and_explained():
    game, _ = first_turn(modules=["doomsday"])
    game.state.doomsday.trackers[0] = game.box.doomsday.tracks[0].length
    for render in (table_text, table_svg):
        assert "This is the last Era, as Earth is saved" in render(game)
    while not game.is_over:
        game.step("pass" if game.state.task.kind == Do.TURN else "skip")
    assert ending(game)[0] == "The game ended in Era 1, as Earth was saved."


def test_the_end_names_its_cause_and_who_scored_each_goal():
    game = record_of("four_players").last_position()
    why, *conditions = ending(game)
    assert len(conditions) == names.CONDITIONS_IN_PLAY
    for seat, sheet in enumerate(game.score_sheet()):
        won = sum(seat_name(game.state, seat) in line for line in conditions)
        assert 3 * won == sheet["endgame_conditions"]
    collapsed = all(spot.closed for spot in game.state.hexes[:CAPITAL_HEXES]) and game.era < 7
    assert ("collapsed" if collapsed else "after Era 7") in why
    lines = ending(record_of("chronossus_pioneers_guardians").last_position())
    assert sum(line.startswith("Solo Objective") for line in lines) == 3
    assert any(line.startswith("Forgotten Time Capsule") for line in lines)


@pytest.mark.parametrize(
    ("name", "water", "gold", "text"),
    [
        ("two_players", 1, 0, "Water decides: Harmony 1, Progress 0"),
        ("two_players", 0, 2, "Resources decide: Harmony 2, Progress 0"),
        ("two_players", 0, 0, "on Water and on Resources"),
        ("chronossus", 5, 0, "the Chronossus wins a tie"),
    ],
)
def test_the_end_says_which_tie_break_decided(name, water, gold, text):
    game = record_of(name).last_position()
    assert tie_break(game) == ""
    me, other = game.state.players[:2]
    me.stock[:], other.stock[:] = [0, 0, gold, 0, water, 0], [0] * len(Asset)
    mine, theirs = game.scores()
    (me if mine < theirs else other).vp += abs(mine - theirs)
    assert text in ending(game)[-1]
