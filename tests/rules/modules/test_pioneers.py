"""Pioneers: the Adventure Action, Power, and the two Upgrade Actions."""

import pytest

from anachrony_env.rules import names
from tests.rules.modules.module_tables import PioneersTable
from tests.table import PATHS, Table, covers

ADVENTURE = "adventure with engineer"
WORKERS = {"scientist": "scientists", "engineer": "engineers", "administrator": "administrators"}
FIVE_PLUS = names.ADVENTURES[:18]


def draws(cards):
    return {f"draw {card}".replace("_", " ") for card in cards}


def with_sensors(table, *breakthroughs):
    for name in breakthroughs:
        index = names.BREAKTHROUGHS.index(name)
        table.upgrades.sensors[index // len(names.ICONS)] = index
    table.game.refresh()
    return table


def leave_in_deck(table, *cards):
    for index, card in enumerate(FIVE_PLUS):
        table.state.pioneers.drawn[index] = card not in cards
    table.game.refresh()


@covers("ruling 50")
@pytest.mark.parametrize("path", PATHS)
def test_any_worker_of_any_path_may_adventure(path):
    table = PioneersTable(path)
    table.give(scientists=1, engineers=1, administrators=1, geniuses=1, exosuits=1, water=1)
    assert {f"adventure with {worker}" for worker in names.ACTORS[:4]} <= table.legal


def test_an_adventure_needs_water_and_the_module():
    for table, water in [(PioneersTable(), 0), (Table(), 2)]:
        table.give(engineers=1, exosuits=1, water=water)
        assert ADVENTURE not in table.legal


@pytest.mark.parametrize(
    ("deck", "cost", "cards"), [("5+", 1, FIVE_PLUS), ("10+", 2, names.ADVENTURES[18:])]
)
def test_each_deck_has_its_price_and_its_eighteen_cards(deck, cost, cards):
    table = PioneersTable()
    me = table.give(engineers=1, exosuits=1, water=2)
    table.play(ADVENTURE, f"draw from {deck} deck", settle=False)
    assert (me.water, table.legal) == (2 - cost, draws(cards))


def test_one_water_reaches_only_the_easier_deck():
    table = PioneersTable()
    table.give(engineers=1, exosuits=1, water=1)
    table.play(ADVENTURE, settle=False)
    assert table.legal == draws(FIVE_PLUS)


@pytest.mark.parametrize(("die", "completed"), [(2, 0), (3, 1), (6, 1)])
def test_power_slot_and_die_must_reach_the_cards_value(die, completed):
    table = PioneersTable()
    table.draw("exosuit_malfunction")
    assert table.odds == {f"adventure die {n}": pytest.approx(1 / 6) for n in range(1, 7)}
    table.accept(f"adventure die {die}")
    assert table.me.record.adventures == completed


def test_power_slots_fill_from_the_top_and_are_freed_at_clean_up():
    table = PioneersTable()
    powers = []
    for card in FIVE_PLUS[4:10]:
        powers.append(table.power())
        table.roll_for(card, 0)
        table.play_until(lambda: "pass" in table.legal)
    assert powers == [2, 1, 0, -1, -3, -3]
    table.go_to("action_rounds")
    assert table.power() == 2


def test_players_share_the_power_slots():
    table = PioneersTable(others_pass=False)
    table.give(1, engineers=1, exosuits=1, water=1)
    table.roll_for("giant_sandworm", 0)
    table.accept()
    table.play(ADVENTURE, settle=False)
    assert table.state.pioneers.power == 1


@pytest.mark.parametrize(("path", "base"), list(zip(PATHS, [0, 2, 0, 0], strict=True)))
def test_only_dominance_starts_with_power(path, base):
    assert PioneersTable(path).power() == base + 2


@covers("ruling 43")
def test_each_sensor_draws_one_more_card_and_the_rest_return_in_the_order_drawn():
    table = with_sensors(PioneersTable("progress"), "circle_warfare", "square_warfare")
    leave_in_deck(table, "old_sewers", "giant_sandworm", "nuclear_winter")
    table.set_out()
    table.play("draw old sewers", "draw nuclear winter", settle=False)
    assert table.legal == {"attempt old sewers", "attempt giant sandworm", "attempt nuclear winter"}
    table.accept("attempt nuclear winter", "adventure die 1")
    deck = table.state.pioneers.decks[0]
    returned = [names.ADVENTURES[card] for card in deck.returned[: deck.returned_count]]
    assert returned == ["old_sewers", "giant_sandworm", "nuclear_winter"]


@covers("ruling 43")
def test_a_failed_card_comes_back_only_after_the_rest_of_the_deck():
    table = PioneersTable()
    leave_in_deck(table, "old_sewers", "giant_sandworm")
    table.roll_for("old_sewers", 0)
    table.accept()
    for card in ("giant_sandworm", "old_sewers"):
        table.set_out()
        table.state.pioneers.power = 9
        table.accept("adventure die 1")
        assert table.state.pioneers.owner[FIVE_PLUS.index(card)] == 0


@covers("ruling 43")
def test_a_short_deck_gives_what_it_has_and_an_empty_one_cannot_be_chosen():
    table = with_sensors(PioneersTable("progress"), "circle_warfare", "square_warfare")
    leave_in_deck(table, "nuclear_winter")
    table.set_out()
    table.accept("adventure die 6")
    assert table.me.record.adventures == 1
    table.give(engineers=1, exosuits=1, water=1)
    assert ADVENTURE not in table.legal


@covers("ruling 44")
def test_extra_adventures_pay_water_and_take_power_slots_but_no_worker():
    table = PioneersTable()
    table.roll_for("adrenaline_shots", 14)
    table.play("accept", "draw from 5+ deck", "draw giant sandworm", settle=False)
    assert (table.me.water, table.state.pioneers.power) == (2, 1)
    table.state.pioneers.power = 9
    table.play("adventure die 1", "accept", "draw from 10+ deck", settle=False)
    assert (table.me.water, table.state.pioneers.power) == (0, 4 + 0)
    table.accept("draw the time maker", "adventure die 6")
    assert (table.me.record.adventures, table.me.time_travel) == (3, 2)
    assert "pass" in table.legal


@covers("ruling 13", "ruling 65")
def test_grand_reservoir_discounts_the_deck_but_not_a_failure():
    table = PioneersTable()
    me = table.give(superprojects=["grand_reservoir"], engineers=1, exosuits=1, water=3)
    table.play(ADVENTURE, "draw from 5+ deck", settle=False)
    assert me.water == 3
    table.accept("draw ancient gold mine", "adventure die 1")
    assert me.water == 1


@covers("ruling 50", "power_upgrade")
@pytest.mark.parametrize("worker", [*WORKERS, "genius"])
@pytest.mark.parametrize("path", PATHS[:3])
def test_power_upgrade_takes_any_worker_but_dominance_needs_an_engineer(path, worker):
    table = PioneersTable(path)
    table.give(titanium=1, **{WORKERS.get(worker, "geniuses"): 1})
    allowed = path != "dominance" or worker in ("engineer", "genius")
    assert ("use power upgrade" in table.legal) == allowed


@pytest.mark.parametrize(
    ("cube", "power"), list(zip(names.RESOURCE_NAMES, [2, 3, 3, 4], strict=True))
)
def test_power_upgrade_spends_a_resource_on_its_slot_for_good(cube, power):
    table = PioneersTable()
    me = table.give(engineers=2, titanium=2, uranium=2, gold=2, neutronium=2)
    table.use("power_upgrade", "engineer", f"upgrade with {cube}")
    assert (getattr(me, cube), me.engineers, table.power()) == (1, 1, power + 2)
    assert "use power upgrade" not in table.legal
    table.go_to("action_rounds")
    table.use("power_upgrade", "engineer")
    assert me.tired_engineers == 1
    assert table.legal == {f"upgrade with {c}" for c in names.RESOURCE_NAMES if c != cube}


def test_power_upgrade_needs_a_resource_with_a_free_slot():
    table = PioneersTable()
    table.upgrades.slots[0] = True
    table.give(engineers=1, titanium=1)
    assert "use power upgrade" not in table.legal


def test_salvations_power_upgrade_is_a_free_action_for_one_water():
    table = PioneersTable("salvation", others_pass=False)
    me = table.give(titanium=1, gold=1)
    assert "use power upgrade" not in table.legal
    table.give(water=2)
    table.use("power_upgrade", None, "upgrade with gold")
    assert (me.water, me.gold, table.game.seat, table.power()) == (1, 0, 0, 3 + 2)
    assert "use power upgrade" not in table.legal


@covers("sensor_upgrade")
@pytest.mark.parametrize("worker", [*WORKERS, "genius"])
@pytest.mark.parametrize("path", PATHS)
def test_sensor_upgrade_needs_a_scientist_except_for_salvation(path, worker):
    table = PioneersTable(path)
    table.give(water=1, breakthroughs=["circle_warfare"], **{WORKERS.get(worker, "geniuses"): 1})
    allowed = path == "salvation" or worker in ("scientist", "genius")
    assert ("use sensor upgrade" in table.legal) == allowed


@pytest.mark.parametrize(
    ("path", "vp", "power"),
    [("harmony", 0, 2), ("dominance", 2, 2), ("progress", 2, 0), ("salvation", 2, 0)],
)
def test_sensor_upgrade_gives_two_vp_or_for_harmony_two_power(path, vp, power):
    table = PioneersTable(path)
    me = table.give(water=1, scientists=1, breakthroughs=["circle_warfare"])
    table.use("sensor_upgrade", "scientist")
    assert (me.water, me.breakthroughs, me.vp, table.power()) == (0, [], vp, power + 2)
    assert me.score["breakthroughs"] == 0
    assert table.state.breakthrough_supply[names.BREAKTHROUGHS.index("circle_warfare")] == 2


@pytest.mark.parametrize(
    ("water", "breakthroughs"), [(0, ["square_society"]), (1, []), (1, ["circle_society"])]
)
def test_sensor_upgrade_needs_water_and_a_breakthrough_of_a_new_shape(water, breakthroughs):
    table = with_sensors(PioneersTable(), "circle_warfare")
    table.give(water=water, scientists=1, breakthroughs=breakthroughs)
    assert "use sensor upgrade" not in table.legal


@covers("ruling 66")
def test_haulani_may_place_on_the_upgrade_board():
    table = PioneersTable(leaders=["haulani", None], others_pass=False)
    me = table.give(engineers=1, titanium=1)
    table.use("haulani")
    assert (me.titanium, table.game.seat, table.power()) == (0, 0, 2 + 2)


@covers("ruling 67")
def test_power_upgrade_fills_the_strongest_free_slot():
    slots = ["titanium +1", "titanium +3", "titanium +2"]
    table = PioneersTable(components={"pioneers": {"upgrades": {"harmony": {"slots": slots}}}})
    for power in (3, 3 + 2, 3 + 2 + 1):
        table.give(1, passed=True)
        table.give(engineers=1, titanium=1)
        table.use("power_upgrade", "engineer")
        assert table.power() == power + 2
        table.go_to("action_rounds")


def test_progress_side_b_does_not_keep_a_scientist_motivated_on_the_upgrade_board():
    table = PioneersTable("progress", board_side="B")
    me = table.give(scientists=1, titanium=1)
    table.use("power_upgrade", "scientist")
    table.next_era()
    assert (me.scientists, me.tired_scientists) == (0, 1)


def test_a_guardian_may_adventure():
    table = PioneersTable(modules=["guardians"])
    me = table.give(guardians=1, water=1)
    table.accept("adventure with guardian", "draw nuclear winter", "adventure die 4")
    assert (me.water, me.record.adventures) == (6, 1)
