"""The modules' Endgame Conditions, and which options can be combined."""

import pytest

import anachrony_env as an
from anachrony_env.rules import names
from tests.table import Table, covers

MODULES = {
    "doomsday": "most_experiments",
    "pioneers": "most_adventures",
    "guardians": "most_guardians",
}


@pytest.mark.parametrize("modules", [[], *([module] for module in MODULES), list(MODULES)], ids=str)
def test_each_module_adds_its_own_condition_to_the_pool(modules):
    table = Table.fresh(modules=modules)
    table.play_until(lambda: "condition most water" in table.legal)
    pool = [*names.CONDITIONS[:8], *(MODULES[module] for module in modules)]
    assert table.legal == {f"condition {name}".replace("_", " ") for name in pool}


@pytest.mark.parametrize(
    "module", [pytest.param(module, marks=covers(card)) for module, card in MODULES.items()]
)
def test_a_modules_condition_gives_three_vp_to_all_who_have_most(module):
    table = Table(3, era=7, modules=[module])
    table.conditions(MODULES[module])
    for seat, count in enumerate([2, 1, 2]):
        if module == "guardians":
            table.give(seat, guardians=count)
        else:
            setattr(table.seat(seat).record, MODULES[module].removeprefix("most_"), count)
    table.finish()
    assert [table.seat(seat).score["endgame_conditions"] for seat in range(3)] == [3, 0, 3]


@covers("ruling 42")
def test_all_modules_and_variants_play_together():
    variants = [option.name.lower() for option in names.VARIANTS]
    table = Table.fresh(modules=list(MODULES), variants=variants)
    table.finish()
    assert table.game.winners()


@covers("ruling 42")
def test_tight_council_is_refused_for_three_players():
    with pytest.raises(an.AnachronyError, match="tight_council"):
        an.GameConfig(players=3, variants=["tight_council"])
