"""What a prompt holds, and what it never does."""

import random
import re

import pytest

import agents
import anachrony_env as an
from anachrony_env.native.record import NONE
from anachrony_env.records import GameRecord
from anachrony_env.render import log as told
from anachrony_env.render import table_text
from anachrony_env.rules.names import Option
from anachrony_env.rules.vocabulary import Do
from tests.games import EVERYTHING, quiet_config, spread
from tests.text.scripts import Script, any_move, first_turn, listed, prompt_for, section

SIGNS = {
    "chronobot": "it spends Water on Morale",
    "revised_chronobot": "as soon as it has had 3 Actions",
    "chronossus": "Solo Objective",
    "doomsday": "## Doomsday",
    "pioneers": "## Pioneers",
    "guardians": "## Guardians",
    "alternate_timeline": "## Alternate Timeline",
    "starting_asset_draft": "## Starting Asset draft",
    "endgame_condition_draft": "## Endgame Condition draft",
    "planned_experiments": "## Planned Experiments",
    "fixed_paradox": "They take one Paradox",
    "tight_council": "## Tight Council",
    "more_experiments": "## More Experiments",
}


def rules_of(**options):
    return section(prompt_for(an.Game(quiet_config(**options), seed=0)), "Rules")


def test_the_primer_covers_exactly_the_options_in_play():
    met = set()
    solos = [quiet_config(players=1, opponent=name) for name in ("revised_chronobot", "chronossus")]
    for config in [*spread(40), *solos]:
        rules = section(prompt_for(an.Game(config, seed=0)), "Rules")
        on = {option.name.lower() for option in Option if config.option_bits >> option & 1}
        assert {name for name, sign in SIGNS.items() if sign in rules} == on
        met |= on
    assert met == {option.name.lower() for option in Option}


def test_the_primer_takes_its_numbers_from_the_components():
    changed = {
        "main": {"warp_vp": -9, "purify_water": 11, "paradox_die": [2] * 6, "shape_set_vp": 13},
        "side_a": {"empty_slot_water": 8},
        "chronobot": {"idle_water": 17},
    }
    rules, usual = rules_of(players=1, components=changed), rules_of(players=1)
    for text in ("-9 VP", "11 Water", "2/2/2/2/2/2", "13 more", "you 8 Water", "17 Water"):
        assert text in rules
        assert text not in usual


def test_the_prompt_shows_the_seats_view_and_what_each_move_gives():
    game = first_turn()
    prompt = prompt_for(game)
    assert table_text(game, 0) in section(prompt, "The table")
    assert "Purify Water with a Scientist (gain 4 Water)" in [text for _, text, _ in listed(prompt)]
    leaders = prompt_for(an.Game(an.GameConfig(players=1, paths=["harmony"]), seed=0))
    assert "Zaida (Leader). At Clean Up" in section(leaders, "What your moves refer to")


def secret_round(game):
    kind, draft = game.state.task.kind, game.state.draft
    return (kind, draft.kind, draft.round) if kind in (Do.WARP, Do.DRAFT) else None


@pytest.mark.parametrize("seed", range(3))
def test_no_prompt_depends_on_another_seats_secret_choice(seed):
    """Seat by seat, two games differ in one sealed Warp or draft pick, until it is revealed."""
    game, log = an.Game(quiet_config(players=3, **EVERYTHING), seed), an.GameLog()
    luck, actions, compared = random.Random(seed), [], set()
    while game.era < 2:
        action, other = luck.sample(game.legal_actions(), 2)
        twin, kind, chooser = game.clone(), game.state.task.kind, game.seat
        sealing = secret_round(game)
        log.add(game, action)
        game.step(action)
        if sealing and secret_round(game) == sealing and game.seat != chooser:
            twin.step(other)
            twin_log = an.GameLog.of(GameRecord.from_actions(game.config, seed, [*actions, other]))
            true_log = an.GameLog.of(GameRecord.from_actions(game.config, seed, [*actions, action]))
            prompt = prompt_for(game, true_log, log_lines=200)
            assert prompt == prompt_for(twin, twin_log, log_lines=200)
            assert "in secret" in section(prompt, "Recent log")
            assert true_log.lines(chooser) != twin_log.lines(chooser)
            assert log.lines(game.seat)[-1] == true_log.lines(game.seat)[-1]
            compared.add(kind)
        actions.append(action)
    assert compared == {Do.WARP, Do.DRAFT}


def test_no_prompt_of_a_game_depends_on_hands_sealed_warps_or_future_dice():
    game, sealed = an.Game(quiet_config(players=3, **EVERYTHING), seed=4), 0
    live, redrawn = Script(then=any_move), Script(then=any_move)
    on_live, on_redrawn = agents.TextAgent(live), agents.TextAgent(redrawn)
    while game.era < 3:
        sealed += any(player.sealed_warp != NONE for player in game.state.players)
        on_redrawn.act(game.determinize(game.seat, len(live.prompts) + 1))
        before = bytes(game.state)
        action = on_live.act(game)
        assert (live.prompts[-1], bytes(game.state)) == (redrawn.prompts[-1], before)
        game.step(action)
    assert sealed


def test_the_log_is_that_of_the_record_as_the_seat_saw_it():
    game, log, actions = an.Game(an.GameConfig(players=2), seed=1), an.GameLog(), []
    opening = len(GameRecord.from_actions(game.config, 1, []).moves)
    while game.era < 3:
        actions.append(random.Random(len(actions)).choice(game.legal_actions()))
        log.add(game, an.action_name(actions[-1]))
        game.step(actions[-1])
    entries = told.entries(GameRecord.from_actions(game.config, 1, actions), game.seat)
    lines = [line for entry in entries[opening:] for line in entry.lines]
    assert list(log.lines(game.seat)) == lines[-200:]
    shown = re.findall("^- (.*)", section(prompt_for(game, log, log_lines=5), "Recent log"), re.M)
    assert all(text.startswith(str(line)) for text, line in zip(shown, lines[-5:], strict=True))
    assert "# Recent log" not in prompt_for(game, log, log_lines=0)
    with pytest.raises(an.IllegalActionError):
        log.add(game, "evacuate with genius")
    assert list(log.lines(game.seat)) == lines[-200:]


def test_without_a_log_it_recalls_its_own_moves_of_this_game_only():
    script = Script("purify water with scientist")
    agent, game = agents.TextAgent(script), first_turn()
    game.step(agent.act(game))
    agent.act(game)
    agent.act(game)
    agent.act(first_turn())
    agent.act(an.Game(an.GameConfig(players=1), seed=5))
    first, second, repeated, undone, another = (section(p, "Recent log") for p in script.prompts)
    assert "Only your own moves" in second
    assert "- Harmony: Purify Water with a Scientist (Harmony +4 Water" in second
    assert repeated == second
    assert first == undone == another == ""
