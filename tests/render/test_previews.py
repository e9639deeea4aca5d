"""A move says what it will really cost and give."""

import re

import pytest

import anachrony_env as an
from anachrony_env.render import table_svg, table_text, words
from anachrony_env.render.words import terms
from anachrony_env.render.words.moves import move_preview
from anachrony_env.rules import names
from anachrony_env.rules.box import WarpSlot
from anachrony_env.rules.holdings import update_holdings
from anachrony_env.rules.names import MORALE_SPACES, Asset, Worker
from anachrony_env.rules.vocabulary import Do
from tests.golden.playthroughs import record_of
from tests.render.situations import first_turn, text_of

pytestmark = pytest.mark.filterwarnings("ignore:this game uses stand-in")


def give(game, card, spot):
    tile = names.CARDS.index(card)
    for place in range(spot, spot + 1 + (tile >= names.FIRST_SUPERPROJECT)):
        game.state.players[0].spots[place].tile = tile
    update_holdings(game.state, game.box, 0)


def test_force_workers_costs_a_worker_at_the_lowest_morale_unless_a_card_waives_it():
    game, me = first_turn()
    me.tired[Worker.GENIUS] = 2
    assert text_of(game, "use force workers") == (
        "Use Force Workers (lose 1 Morale, make 2 Tired Workers Active)"
    )
    me.morale = 0
    assert "(lose 1 Worker, make" in text_of(game, "use force workers")
    give(game, "synthetic_endorphins", 0)
    assert "lose" not in text_of(game, "use force workers")


def test_supply_gives_vp_at_the_top_morale():
    game, me = first_turn()
    me.morale, me.stock[Asset.WATER] = MORALE_SPACES - 1, 9
    assert (
        text_of(game, "use supply")
        == "Use Supply (pay 7 Water, gain 2 VP, make 1 Tired Worker Active)"
    )


def test_the_grand_reservoir_shows_in_a_price():
    game, _ = first_turn()
    assert "pay 2 Water" in text_of(game, "council left with engineer")
    give(game, "grand_reservoir", 0)
    assert "pay 1 Water" in text_of(game, "council left with engineer")


def test_a_superproject_names_its_breakthroughs():
    game, me = first_turn()
    tile = game.state.superprojects[0]
    exact = game.box.blueprints[tile - names.FIRST_SUPERPROJECT].breakthrough
    me.stock[:], me.breakthroughs[:] = [9] * len(Asset), [0] * len(names.BREAKTHROUGHS)
    me.breakthroughs[exact] = 1
    game.refresh()
    game.step("construct upper with engineer")
    build = f"build {names.CARDS[tile].replace('_', ' ')}"
    assert f"1 {terms.BREAKTHROUGHS[exact]}" in text_of(game, build)
    me.breakthroughs[:] = [1] * len(names.BREAKTHROUGHS)
    assert "1 or 2 Breakthroughs" in text_of(game, build)


def test_the_world_council_mentions_enlisting_only_where_it_is_possible():
    game, me = first_turn(3, modules=["guardians"])
    me.stock[:] = [9] * len(Asset)
    assert "may enlist a Guardian" in text_of(game, "council left with engineer")
    assert "enlist" in words.move_help(game, an.action_id("council right with engineer"))
    game.state.guardians.owner[:] = [1] * names.GUARDIANS
    assert "enlist" not in text_of(game, "council left with engineer")


def test_a_placement_tells_the_choice_that_the_engine_will_make():
    game, _ = first_turn()
    game.state.recruit_pool[:] = [0, 1, 0, 0]
    assert text_of(game, "recruit upper with engineer") == (
        "Recruit with an Engineer (upper hex, gain 1 Engineer, 1 Energy Core)"
    )


@pytest.mark.parametrize(("payment", "cost"), [("skip", "Neutronium"), ("lose active genius", "")])
def test_either_way_to_pay_for_neutronium_fission_is_told(payment, cost):
    game, me = first_turn(modules=["doomsday"], variants=["more_experiments"])
    game.state.doomsday.experiments[0] = names.EXPERIMENTS.index("neutronium_fission")
    me.stock[Asset.NEUTRONIUM], me.active[Worker.GENIUS] = 2, 1
    assert "pay 1 Neutronium" in text_of(game, "experiment with engineer")
    game.step("experiment with engineer")
    text = text_of(game, payment)
    assert text.startswith("Keep the Genius (pay 1 Neutronium" if cost else "Lose an Active Genius")
    assert "gain 3 VP" in text


@pytest.mark.parametrize(("players", "is_secret"), [(1, False), (2, True)])
def test_only_a_warp_among_players_is_secret(players, is_secret):
    game = an.Game(an.GameConfig(players), seed=0)
    while game.state.task.kind != Do.WARP:
        game.step(game.legal_actions()[0])
    assert ("in secret" in words.decision_text(game)) == is_secret


def test_the_free_power_up_comes_first():
    game = an.Game(an.GameConfig(players=1, leaders=["wolfe"]), seed=0)
    first = next(iter(words.grouped_moves(game).values()))[0]
    assert words.move_text(game, first) == "Power up an Exosuit for free"


@pytest.mark.parametrize("name", ["everything", "chronossus_pioneers_guardians"])
def test_no_text_depends_on_a_secret_or_a_roll_and_none_changes_the_game(name):
    for game, _ in list(record_of(name).replay())[::3]:
        if not game.is_chance:
            game.state.manual_chance = False
            before, redrawn = bytes(game.state), game.determinize(game.seat, seed=1)
            for move in game.legal_actions()[::2]:
                assert words.move_text(game, move) == words.move_text(redrawn, move)
            assert bytes(game.state) == before


@pytest.mark.parametrize("name", ["side_b", "everything"])
def test_an_exact_price_is_what_the_game_then_takes(name):
    checked = 0
    for game, _ in record_of(name).replay():
        for move in game.legal_actions()[::2] if game.state.task.kind == Do.TURN else ():
            after = game.clone()
            after.step(move)
            if after.state.task.kind != Do.TURN or after.era != game.era:
                continue
            result = move_preview(game, move, "")
            said = dict.fromkeys([*terms.ASSETS, "VP"], 0)
            for sign, amounts in ((-1, [cost for _, cost in result.costs]), (1, result.gains)):
                for amount in amounts:
                    number, noun = re.fullmatch(r"(\d+) (.*?)s?", amount).groups()
                    said[noun] = said.get(noun, 0) + sign * int(number)
            old, new = game.state.players[game.seat], after.state.players[game.seat]
            real = [b - a for a, b in zip(old.stock, new.stock, strict=True)]
            assert list(said.values())[:7] == [
                *real,
                new.vp + new.evacuation_vp - old.vp - old.evacuation_vp,
            ]
            checked += 1
    assert checked > 100


def test_a_payment_names_the_one_that_it_forces():
    game, me = first_turn()
    me.stock[:], me.spots[0].anomaly = [0, 1, 1, 0, 2, 0], True
    me.active[:] = [1, 0, 0, 0]
    game.refresh()
    game.step("use seal anomaly")
    assert text_of(game, "pay uranium") == "Pay 1 Uranium (also pay 1 Gold, remove 1 Anomaly)"


def warp_phase(*slots):
    """The first of two players is to warp, and the Era's Warp slots begin with these."""
    game = an.Game(an.GameConfig(2, variants=["alternate_timeline"]), seed=0)
    while game.state.task.kind != Do.WARP:
        game.step(game.legal_actions()[0])
    tiles = [list(tile)[: len(slots)] for tile in game.box.alternate_tiles]
    game.state.alternate_timeline.tiles[0] = tiles.index(list(slots))
    return game


def test_a_warp_names_its_slots_whatever_the_others_have_sealed():
    game = warp_phase(WarpSlot.GAIN_PARADOX)
    assert text_of(game, "warp gold") == "Warp 1 Gold (also gain 1 Paradox)"
    texts = set()
    for sealed in ("warp nothing", "warp gold", "warp titanium and gold"):
        later = game.clone()
        later.step(sealed)
        texts.add(text_of(later, "warp gold"))
    assert len(texts) == 1
    assert "0 or 1 Paradox" in texts.pop()
    game.state.players[game.seat].paradoxes = 2
    assert "gain 1 Anomaly, hit the Paradox limit" in text_of(game, "warp gold")


def last_step_of_a_tracker(tracker):
    """Seat 0 has claimed an Experiment in Era 1, and may take this tracker to its end."""
    game, me = first_turn(modules=["doomsday"], variants=["more_experiments"])
    me.path = (names.Path.HARMONY, names.Path.PROGRESS)[tracker]
    game.state.doomsday.trackers[tracker] = game.box.doomsday.tracks[tracker].length - 1
    game.state.doomsday.experiments[0] = names.EXPERIMENTS.index("neutronium_fission")
    me.stock[Asset.NEUTRONIUM], me.active[Worker.GENIUS] = 2, 1
    game.refresh()
    game.step("experiment with engineer")
    game.step("skip")
    return game


def test_sealing_fate_says_so_and_brings_the_impact_into_this_era():
    game = last_step_of_a_tracker(names.Tracker.SEAL_FATE)
    assert "Era 5, unless the Doomsday track moves it" in table_text(game)
    assert "(seals Earth's fate, so the Impact strikes at the end" in text_of(game, "accept")
    game.step("accept")
    for table in (table_text(game), table_svg(game)):
        assert "strikes at the end of Era 1" in table
        assert "end of Era 5" not in table
    picture = table_svg(game)
    left = {
        text: float(re.search(rf'x="([\d.]+)"[^>]*>{text}<', picture)[1])
        for text in ("Impact", "Era 2")
    }
    assert left["Impact"] < left["Era 2"]


def test_saving_earth_says_that_it_ends_the_game_and_takes_the_impact_away():
    game = last_step_of_a_tracker(names.Tracker.SAVE_EARTH)
    assert "(saves Earth and ends the game after this Era, gain" in text_of(game, "accept")
    game.step("accept")
    assert all("never strikes" in table for table in (table_text(game), table_svg(game)))


@pytest.mark.parametrize(
    ("options", "has_ability"),
    [
        ({}, True),
        ({"difficulty": "expert"}, False),
        ({"opponent": "revised_chronobot", "challenges": ["no_leader"]}, False),
    ],
)
def test_a_leader_without_an_ability_is_not_offered_with_one(options, has_ability):
    game = an.Game(an.GameConfig(1, paths=["harmony"], **options), seed=0)
    assert ("Recruit" in words.move_help(game, an.action_id("leader zaida"))) == has_ability
    assert ("no ability" in words.decision_text(game)) != has_ability
