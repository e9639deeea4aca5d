"""What a prompt holds, and what it never does."""

import random
import re
from collections import Counter
from itertools import pairwise
from os.path import commonprefix

import pytest

import agents
import anachrony_env as an
from agents.text.shorthand import shortened
from anachrony_env.native.record import NONE
from anachrony_env.records import GameRecord
from anachrony_env.render import log as told
from anachrony_env.render import table_text
from anachrony_env.rules.names import Option, Phase
from anachrony_env.rules.vocabulary import Do
from benchmarks.prompt_sizes import prompts_of
from tests.games import EVERYTHING, quiet_config, sample, spread
from tests.text.scripts import Script, any_move, first_turn, listed, prompt_for, section

SIGNS = {
    "chronobot": "Water buys it Morale",
    "revised_chronobot": "gives it 1VP. Your pass ends the Era once it has had 3 Actions",
    "chronossus": "Solo Objective",
    "doomsday": "## Doomsday",
    "pioneers": "## Pioneers",
    "guardians": "## Guardians",
    "alternate_timeline": "## Alternate Timeline",
    "starting_asset_draft": "## Starting Asset draft",
    "endgame_condition_draft": "## Endgame Condition draft",
    "planned_experiments": "## Planned Experiments",
    "fixed_paradox": "takes one Paradox",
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
    for text in ("-9VP", "+11W", "2/2/2/2/2/2", "13 per set", "slot gives 8W", "17W"):
        assert text in rules
        assert text not in usual


def test_the_prompt_shows_the_seats_view_and_what_each_move_gives():
    game = first_turn()
    prompt = prompt_for(game)
    assert "\nExosuits: 3 powered, 0 placed, of 6\n" in section(prompt, "The table")
    assert ("Purify Water (+4W)", "purify water with scientist") in [m[1:] for m in listed(prompt)]
    leaders = prompt_for(an.Game(an.GameConfig(players=1, paths=["harmony"]), seed=0))
    assert "Zaida. At Clean Up" in section(leaders, "What your moves refer to")


def test_a_swap_that_goes_only_one_way_is_shown_so():
    assert "3W <-> 1EC; 1EC <-> 1N; 1N <-> 2 T/U/G; 2 T/U/G <-> 3W." in rules_of(players=2)
    dearer = {"deals.trade.water_for_core.cost": "5 water"}
    assert "5W -> 1EC; 1EC -> 3W; 1EC <-> 1N;" in rules_of(players=2, components=dearer)


def amounts_and_names(text):
    """Each number with the first letter of what it counts, and each capitalised word."""
    goods = "Titanium|Uranium|Gold|Neutronium|Water|Energy Cores?|VP"
    text = re.sub(rf"(?<=\d)\s+({goods})\b", lambda match: match[1][0], " ".join(text.split()))
    text = re.sub(r"(?<=\d)(EC|VP)", lambda match: match[1][0], text)
    return Counter(re.findall(r"\d+[A-Z]?|\b[A-Z]\w+", text))


SAYS_NOTHING = r"seat \d|\w+ +nothing|\b(Anomalies|Experiments|Morale|Time Travel) +0.*|  Era \d"
SHORTENED = {"Construct", "Place", "Action", "Worker", "Workers", "Leader", "Warped", "Gain"}


def test_the_prompts_table_has_every_amount_and_name_that_people_see():
    for game in sample(12, 23):
        if not game.is_over:
            for_people = re.sub(SAYS_NOTHING, ".", table_text(game, game.seat).partition("\n")[2])
            prompt = prompt_for(game)
            asked = section(prompt, "Your moves").partition("\n")[0]
            shown = amounts_and_names(f"{section(prompt, 'The table')} {asked}")
            assert set(amounts_and_names(for_people) - shown) <= SHORTENED


def test_the_table_shows_what_only_a_long_log_would_tell():
    game = first_turn()
    game.step("mine upper with engineer")
    while "pass" not in map(game.action_name, game.legal_actions()):
        game.step(game.legal_actions()[0])
    for table in (section(prompt_for(game), "The table"), table_text(game)):
        assert re.search(r"Busy:? +1 Engineer \(Motivated\)", table)
        assert re.search(r"Actions:? +2 in this Era", table)


def test_a_solo_games_prompts_are_short_and_start_alike():
    """With 40 lines of the log and the table as people see it, they had 13,700 characters."""
    games = [an.Game(an.GameConfig(players=1), seed) for seed in range(2)]
    prompts = [prompt for game in games for prompt in prompts_of(agents.load("random"), game)]
    sent = sum(map(len, prompts))
    assert sent / len(prompts) < 13_700 / 2
    assert sum(map(len, map(commonprefix, pairwise(prompts)))) > 0.6 * sent
    (rules,) = {agents.chat_messages(prompt)[0]["content"] for prompt in prompts}
    for prompt in prompts:
        system, user = agents.chat_messages(prompt)
        assert (system["role"], user["role"]) == ("system", "user")
        assert f"{rules}\n\n{user['content']}" == prompt


def test_the_usual_log_has_the_others_turns_since_the_seats_last():
    game, log, since = an.Game(an.GameConfig(players=4), seed=2), an.GameLog(), []
    player, compared = agents.load("heuristic"), 0
    while game.era < 3:
        action = player.act(game)
        if game.state.phase != Phase.ACTION_ROUNDS or game.state.players[0].passed:
            since = []
        if game.seat == 0:
            shown = section(prompt_for(game, log), "Recent log")
            assert all(shortened(str(line)) in shown for line in since)
            compared += len(since)
            since = []
        is_a_turn = game.state.task.kind == Do.TURN and game.seat != 0
        since += [told.describe(game, action, 0).lines[0]] if is_a_turn else []
        log.add(game, action)
        game.step(action)
    assert compared > 10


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
    assert all(
        text.startswith(shortened(str(line))) for text, line in zip(shown, lines[-5:], strict=True)
    )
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
    assert "- Harmony: Purify Water with a Scientist (+4W" in second
    assert repeated == second
    assert first == undone == another == ""
