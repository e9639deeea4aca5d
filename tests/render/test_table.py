import re
from xml.etree import ElementTree

import pytest

import anachrony_env as an
from anachrony_env.native.record import clear
from anachrony_env.render import table_svg, table_text, words
from anachrony_env.render.log import describe, entries
from anachrony_env.render.picture import icons
from anachrony_env.rules.names import Asset
from anachrony_env.rules.vocabulary import Do
from tests.golden.playthroughs import GAMES, record_of

SVG = "{http://www.w3.org/2000/svg}"


def positions(name):
    record = record_of(name)
    return [*(game for game, _ in record.replay()), record.last_position()]


def texts(svg, tag):
    return [node.text for node in ElementTree.fromstring(svg).iter(SVG + tag)]


@pytest.mark.parametrize("name", GAMES)
def test_every_stage_is_drawn_at_one_size_without_changing_the_game(name):
    games, sizes = positions(name), set()
    for game in [*games[:6], *games[6::60], games[-1]]:
        before = bytes(game.state)
        picture = ElementTree.fromstring(table_svg(game, 0))
        sizes.add(picture.get("viewBox"))
        symbols = {f"#{node.get('id')}" for node in picture.find(f"{SVG}defs")}
        assert {node.get("href") for node in picture.iter(f"{SVG}use")} <= symbols
        assert table_text(game, 0).isascii()
        assert bytes(game.state) == before
    assert len(sizes) == 1


@pytest.mark.parametrize("render", [table_text, table_svg])
def test_a_view_shows_the_seats_own_secrets_and_nobody_elses(render):
    secret = [g for g in positions("everything") if g.state.task.kind in (Do.WARP, Do.DRAFT)]
    differed = 0
    for game in secret[:21:2]:
        for seat in range(3):
            redrawn = game.determinize(seat, seed=1)
            assert render(redrawn, seat) == render(game, seat)
        assert render(redrawn) == render(game)
        differed += render(redrawn, 0) != render(game, 0)
    assert differed > 5


def test_a_log_for_one_seat_hides_the_other_seats_secret_moves():
    record = record_of("variants")
    told = {str(entry) for entry in entries(record, viewer=0) if entry.seat == 1}
    for private in ("Draft ", ": Warp ", "Is dealt card", "Endgame Condition dealt"):
        assert not any(private in line for line in told)
        assert any(private in str(entry) for entry in entries(record) if entry.seat == 1)
    game = next(g for g in positions("four_players") if g.state.task.kind == Do.WARP)
    other = (game.seat + 1) % 4
    assert len({describe(game, move, other) for move in game.legal_actions()}) == 1


def test_each_card_on_the_table_has_its_text_on_hover():
    game = positions("four_players")[-30]
    state = game.state
    tiles = {spot.tile for me in state.players for spot in me.spots}
    tiles |= {*state.superprojects, *(stacks.primary for stacks in state.stacks)}
    titles = texts(table_svg(game), "title")
    assert [t for t in tiles - {-1} if words.card_text(game.box, t) not in titles] == []


def test_no_two_pieces_share_a_letter_and_a_colour():
    looks = [tuple(re.findall(r'fill="(#\w+)"|>(\w|\?)<', art)) for art in icons.PIECES.values()]
    lettered = [look for look in looks if any(letter for _, letter in look)]
    assert len(set(lettered)) == len(lettered) > 8


@pytest.mark.parametrize("render", [table_text, table_svg])
@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("revised_chronobot", ["revised Chronobot", "its minimum is 3"]),
        ("chronossus_doomsday", ["Energy Pool", "C07A", "4 VP at", "handicap 5 VP", "not the"]),
        ("chronossus_pioneers_guardians", ["C11B", "Autoleap", "VP token", "Cores score"]),
    ],
)
def test_an_opponents_own_pieces_are_shown(render, name, parts):
    shown = " ".join(render(positions(name)[-40]).split())
    assert [part for part in parts if part not in shown] == []
    assert ("Chronobot" in shown) == (name == "revised_chronobot")


def test_a_marked_experiment_is_shown():
    game = next(g for g in positions("chronossus_doomsday") if any(g.state.chronossus.markers))
    marked = table_svg(game)
    assert "The Experiment is marked by the Chronossus" in table_text(game)
    clear(game.state.chronossus.markers)
    assert texts(marked, "text").count("C") == texts(table_svg(game), "text").count("C") + 1


def test_the_exosuit_slots_are_drawn_while_a_seat_powers_up():
    game = an.Game(an.GameConfig(players=1, leaders=["zaida"]), seed=0)
    game.step("power up exosuit")
    assert "filled | free | free | 1 Energy Core" in table_text(game)
    assert sum(text.startswith("Exosuit slot:") for text in texts(table_svg(game), "title")) == 6


def test_names_stay_text():
    name = '<script>"&\0'
    svg = table_svg(an.Game(an.GameConfig(players=1), seed=0), players=[name])
    assert '<script>"& ' in texts(svg, "text")
    assert "<script>" not in svg


def test_huge_holdings_are_drawn():
    game = an.Game(an.GameConfig(players=4), seed=0)
    game.state.players[0].stock[Asset.WATER] = game.state.players[0].active[0] = 9999
    assert texts(table_svg(game), "text").count("9999") == 2
    assert "9999 Water" in table_text(game)


@pytest.mark.parametrize("render", [table_text, table_svg])
@pytest.mark.parametrize("options", [{"seat": 4}, {"seat": "0"}, {"players": ["one"]}])
def test_a_wrong_seat_or_list_of_names_is_refused(render, options):
    with pytest.raises(an.AnachronyError, match=next(iter(options))):
        render(an.Game(seed=0), **options)


def test_a_notebook_shows_the_spectators_picture():
    game = an.Game(seed=0)
    assert game._repr_svg_() == table_svg(game)
