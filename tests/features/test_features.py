"""The `features` observation: one shape, the right meaning, and no secret."""

import numpy as np
import pytest

import anachrony_env as an
from anachrony_env.rules.streams import seed_streams
from tests.games import quiet_config, sample, spread
from tests.table import Table

LAYOUT = an.layout(an.GameConfig(), "features")


def seen(table, name, seat=0):
    return LAYOUT.view(table.game.observe(seat, "features"), name).tolist()


def test_every_configuration_has_the_same_layout():
    assert all(an.layout(config, "features") is LAYOUT for config in spread(60))
    assert (LAYOUT.low < LAYOUT.high).all()


def test_they_are_in_bounds_hide_secrets_and_agree_between_backends():
    for count, game in enumerate(sample(games=40, every=9, manual_chance=True)):
        seat = count % game.config.players
        features = game.observe(seat, "features")
        assert ((LAYOUT.low <= features) & (features <= LAYOUT.high)).all()
        assert np.array_equal(game.determinize(seat, count).observe(seat, "features"), features)
        seed_streams(game.state, count)
        assert np.array_equal(game.observe(seat, "features"), features)
        if count % 8 == 0:
            plain = an.Game.from_state(game.config, game.state, "python")
            assert np.array_equal(plain.observe(seat, "features"), features)
        seats = game.state.seat_count
        scores = np.roll(game.scores(), -seat).clip(-15, 127)
        assert LAYOUT.view(features, "seats.score")[:seats].tolist() == scores.tolist()


def test_every_field_is_set_in_some_game():
    ever = np.zeros(LAYOUT.size, bool)
    for game in sample(games=160, every=2):
        ever |= game.observe(0, "features") != 0
    columns = {f"{n.split('.')[0]}.{n.split('.')[-1]}" if n.count(".") == 2 else n
               for n in (field.name for field in LAYOUT.fields)}  # fmt: skip
    assert {name for name in columns if not LAYOUT.view(ever, name).any()} <= {
        *("spare", "later_decision"),
    }


def test_evacuation_progress_and_worth():
    # Welfare and Prosperity needs three Life Supports, and gives 2 VP and 3 for each Genius + Gold.
    table = Table(evacuations=("welfare_and_prosperity", None))
    table.give(buildings=[301], geniuses=2, gold=3)
    names = ("evacuation_shortfall", "evacuation_vp", "evacuation_vp_ready")
    assert [seen(table, f"seats.0.{name}") for name in names] == [2, 8, 0]
    table.give(buildings=[302, 303])
    assert [seen(table, f"seats.0.{name}") for name in names] == [0, 8, 8]
    assert seen(table, "seats.evacuation_vp_ready", seat=1) == [0, 8, 0, 0]


def test_what_a_building_costs_and_lacks_follows_the_components():
    price = {"side_a.spot_costs.lab_1": "3 titanium, 2 gold", "buildings.401.vp": 7}
    table = Table(components=price)
    table.offer(building=401)
    table.give(titanium=1, gold=5)
    assert seen(table, "offers.lab.cost") == [3, 0, 2, 0, 0, 0]
    assert seen(table, "offers.lab.lacking") == [2, 0, 0, 0, 0, 0]
    assert seen(table, "offers.lab.vp")[0] == 7
    assert seen(table, "tiles.401.on_offer") == 2


def test_warps_that_can_be_repaid_and_majorities():
    table = Table(era=3)
    table.give(warps={"gold": 1, "titanium": 1, "scientist": 3}, gold=1, scientists=1)
    table.give(1, warps={"gold": 1, "water": 2})
    assert seen(table, "own.warp_payable") == [0, 0, 1, 0, 0, 1, 0, 0, 0]
    assert seen(table, "own.warp_age") == [3, 0, 3, 0, 0, 1, 0, 0, 0]
    assert seen(table, "seats.unpayable_warps")[:2] == [1, 2]
    assert seen(table, "seats.payable_past_warps")[:2] == [1, 0]
    assert seen(table, "seats.paradox_rolls")[:2] == [2, 1]
    assert seen(table, "eras.most_other_warps")[:3] == [1, 1, 0]


def test_standings_in_the_endgame_conditions():
    table = Table(players=3)
    table.conditions("most_water")
    for seat, water in enumerate((4, 6, 0)):
        table.give(seat, water=water)
    assert seen(table, "conditions.most_water.standings") == [3, 7, 1, 0]
    assert seen(table, "conditions.most_water.standings", seat=2) == [1, 3, 7, 0]
    assert seen(table, "seats.conditions_led") == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("opponent", "faces"),
    [
        ("revised_chronobot", {"factory": 1, "life_support": 2, "power_plant": 2, "research": 1}),
        ("chronossus", {"power_plant": 1, "life_support": 2, "factory": 2, "recruit": 1}),
    ],
)
def test_what_the_opponent_may_do_next(opponent, faces):
    game = an.Game(quiet_config(players=1, opponent=opponent), seed=0)
    counts = LAYOUT.view(game.observe(0, "features"), "opponent.next_actions")
    (names,) = LAYOUT.field("opponent.next_actions").keys
    assert {name: n for name, n in zip(names, counts.tolist(), strict=True) if n} == faces


def test_entities_are_views_of_a_batch():
    observations = an.BatchEnv(num_games=5, observation="features").observe().observations
    assert [e.name for e in LAYOUT.entities] == [
        "seats",
        "tiles",
        "offers",
        "hexes",
        "eras",
        "conditions",
    ]
    for entity in LAYOUT.entities:
        things = LAYOUT.view(observations, entity.name)
        assert things.shape == (5, len(entity.keys), entity.size)
        assert np.shares_memory(things, observations)
    by_seat = LAYOUT.view(observations, "seats.stock")
    assert np.array_equal(by_seat[:, 2], LAYOUT.view(observations, "seats.2.stock"))


def test_a_group_of_fields_is_one_view():
    observations = an.BatchEnv(num_games=3, observation="features").reset().observations
    for group in ("own", "table", "decision", "seats.1"):
        names = [field.name for field in LAYOUT.fields if field.name.startswith(f"{group}.")]
        parts = [LAYOUT.view(observations, name).reshape(3, -1) for name in names]
        assert np.array_equal(LAYOUT.view(observations, group), np.hstack(parts))


def test_mistakes_are_named():
    game = an.Game(seed=0)
    with pytest.raises(an.ConfigError, match="did you mean 'features'"):
        game.observe(0, "feature")
    with pytest.raises(an.AnachronyError, match="observation='features'"):
        LAYOUT.view(game.observe(0), "seats")
    with pytest.raises(an.AnachronyError, match="unknown observation field"):
        LAYOUT.view(game.observe(0, "features"), "seats.stok")


def test_the_action_table_says_what_each_id_means():
    table = an.action_table()
    assert table.rows == an.ACTION_NAMES

    def meaning(name):
        row = dict(zip(table.columns, table.values[an.action_id(name)].tolist(), strict=True))
        return {k: table.labels[k][v] if k in table.labels else v for k, v in row.items() if v >= 0}

    assert meaning("mine lower with genius") == {
        "kind": "place",
        "space": "mine_lower",
        "worker": "genius",
    }
    assert meaning("build 305") == {"kind": "build", "card": "305"}
    assert meaning("leader amena") == {"kind": "leader", "card": "amena"}
    assert meaning("focus era 3") == {"kind": "focus", "era": 3}
    assert meaning("power up exosuit with water") == {"kind": "power_up_exosuit", "asset": "water"}
    assert meaning("warp gold and water") == {
        "kind": "warp",
        "warp_tile": "gold",
        "second_warp_tile": "water",
    }
    assert len(np.unique(table.values, axis=0)) == len(an.ACTION_NAMES)


def test_the_card_table_holds_the_values_in_play():
    config = an.GameConfig(components={"superprojects.cloning_vat.vp": 9})
    table, row = an.card_table(config), an.card_table().rows.index
    assert table.rows == an.action_table().labels["card"]
    assert table["vp"][row("cloning_vat")] == 9 != an.card_table()["vp"][row("cloning_vat")]
    # Welfare Society: an Administrator pays 1 Water for a step of Morale.
    society = dict(zip(table.columns, table.values[row("welfare_society")], strict=True))
    assert [society[k] for k in ("needs.administrator", "use_cost.water", "use_gain.morale")] == [
        1
    ] * 3
    assert table["lab"].sum() == 15


def test_levels_are_flags_for_small_counts_and_lose_nothing_of_large_ones():
    import torch

    from anachrony_env.adapters.levels import Levels

    batch = an.BatchEnv(num_games=32, observation="features")
    for _ in range(150):
        out = batch.step(batch.random_actions())
    levels, observations = Levels(LAYOUT), torch.from_numpy(out.observations)
    encoded = levels(observations)
    assert encoded.shape == (32, levels.size)
    morale = LAYOUT.field("seats.0.morale").start
    flags = encoded[:, levels.places == morale]
    assert torch.equal(flags.bool(), observations[:, morale, None] >= torch.arange(1, 7))
    restored = (
        torch.tensor(LAYOUT.low)
        .float()
        .repeat(32, 1)
        .index_add_(1, levels.places, encoded * levels.steps)
    )
    assert torch.allclose(restored, observations.float(), atol=1e-3)
    seats = Levels(LAYOUT, "seats")
    assert torch.equal(seats(LAYOUT.view(observations, "seats"))[:, 0], encoded[:, : seats.size])
    own = Levels(LAYOUT, "own")
    assert torch.equal(
        own(LAYOUT.view(observations, "own")), encoded[:, 4 * seats.size :][:, : own.size]
    )
