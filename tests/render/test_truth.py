"""In random games, what a move says beforehand is held against what playing it does."""

import random
import re
from collections import Counter

import pytest

import anachrony_env as an
from anachrony_env.config import MODULES
from anachrony_env.render import words
from anachrony_env.render.words import terms
from anachrony_env.render.words.ending import era_warning, turning_point
from anachrony_env.render.words.impact import impact_of
from anachrony_env.render.words.preview import preview
from anachrony_env.rules import engine
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.names import Phase
from anachrony_env.rules.vocabulary import FIRST_CHANCE, Do
from tests.golden.player import choose

pytestmark = pytest.mark.filterwarnings("ignore:this game uses stand-in")

ALTERNATE = ["alternate_timeline"]
GAMES = {
    "side A": {"players": 2},
    "every module": {
        "players": 3,
        "modules": MODULES,
        "variants": [*ALTERNATE, "more_experiments", "starting_asset_draft"],
    },
    "side B": {"players": 2, "board_side": "B", "modules": MODULES, "variants": ALTERNATE},
    "Doomsday": {
        "players": 1,
        "opponent": "chronossus",
        "modules": ["doomsday"],
        "variants": ALTERNATE,
    },
    "Pioneers": {"players": 1, "opponent": "chronossus", "modules": ["pioneers", "guardians"]},
    "Chronobot": {"players": 1},
}
KINDS = {
    **dict.fromkeys([*terms.ASSETS[:4], "Resource"], "Resource"),
    **dict.fromkeys([*terms.WORKERS, "Worker"], "Worker"),
    "powered Guardian": "powered Exosuit",
}
BANNERS = {"is the last Era": "ends the game", "Impact strikes": "Impact strikes"}
# What follows these is the game's course, and no longer the move's doing.
COURSE = {Do.END_TURN, Do.WARP, Do.DRAFT, Do.RESOLVE_DRAFT, Do.REVEAL_WARPS, Do.OPEN_WARP}


def positions(game, seed):
    """Each position of a game between eventful random players, and its end."""
    dice, seen = random.Random(seed), []
    while not game.is_over:
        seen.append(game.clone())
        game.step(choose(game, dice))
    return [*seen, game]


def new_game(name, seed):
    return an.Game(an.GameConfig(**GAMES[name]), seed)


def hastened_game(name, seed):
    """Random players seldom end a game early, unless the Impact or a tracker is close to it."""
    game = new_game(name, seed)
    if "doomsday" in game.config.modules:
        game.state.doomsday.trackers[:] = [track.length - 1 for track in game.box.doomsday.tracks]
    else:
        game.state.impact_after = 1
    return game


def holdings(game, seat):
    me = game.state.players[seat]
    workers = map(sum, zip(me.active, me.tired, *me.busy, strict=True))
    return Counter(
        {
            **dict(zip(terms.ASSETS, me.stock, strict=True)),
            **dict(zip(terms.WORKERS, workers, strict=True)),
            "Breakthrough": sum(me.breakthroughs),
            "powered Exosuit": me.powered[0] + me.deployed[0],
            "powered Guardian": me.powered[1] + me.deployed[1],
            "VP": me.vp + me.evacuation_vp,
            "Morale": me.morale,
            "Paradox": me.paradoxes,
            "Anomaly": sum(spot.anomaly for spot in me.spots),
            "Time Travel step": me.time_travel,
            "Guardian": me.suits[1],
            "Experiment": me.experiments,
        }
    )


def change(before, after, seat):
    old, new = holdings(before, seat), holdings(after, seat)
    return Counter({noun: new[noun] - old[noun] for noun in new if new[noun] != old[noun]})


def carry_on(game, seat, dice, floor):
    """Do the seat's tasks, with random choices above `floor`, and below it until there is one."""
    state, has_chosen = game.state, False
    while state.depth and not (has_chosen and state.depth <= floor):
        task, is_own = state.stack[state.depth - 1], state.depth > floor
        is_course = task.kind in COURSE or task.seat != seat or task.kind >= FIRST_CHANCE
        if is_course and not (is_own and task.kind >= FIRST_CHANCE):
            return
        if engine.take_next_task(state, game.box):
            if not is_own:
                return
            moves = [move for move in game.legal_actions() if ACT_OF[move] != Act.SKIP]
            engine.play(state, game.box, dice.choice(moves))
            has_chosen = True


def play(game, move, dice, chooses):
    after, state = game.clone(), game.state
    engine.play(after.state, after.box, move)
    task, following = state.task, after.state.stack[state.depth]
    comes_back = following.kind == task.kind and (
        task.kind != Do.CHOOSE or following.what == task.what
    )
    floor = state.depth + comes_back if chooses else len(state.stack)
    carry_on(after, game.seat, dice, floor)
    return after


def play_warp(game, move, dice):
    """The others seal at random. Gives the positions around the placing of the mover's tiles."""
    after = game.clone()
    state = after.state
    engine.play(state, after.box, move)
    while (top := state.stack[state.depth - 1]).kind != Do.OPEN_WARP or top.seat != game.seat:
        if engine.take_next_task(state, after.box):
            engine.play(state, after.box, dice.choice(after.legal_actions()))
    before, floor = after.clone(), state.depth - 1
    while state.depth > floor:
        if engine.take_next_task(state, after.box):
            if state.task.kind == Do.RETRIEVE_WARP:
                continue
            engine.play(state, after.box, dice.choice(after.legal_actions()))
    return before, after


def promised(result):
    """The least and the most of each noun."""
    least, most = Counter(), Counter()
    for sign, amounts in ((-1, [cost for _, cost in result.costs]), (1, result.gains)):
        for amount in amounts:
            low, high, noun = re.fullmatch(r"(?:(\d+) (?:or|to) )?(\d+) (.*)", amount).groups()
            ends = sign * int(low or high), sign * int(high)
            least[singular(noun)] += min(ends)
            most[singular(noun)] += max(ends)
    return least, most


def singular(noun):
    if "/" in noun:
        return "Resource"
    if re.search("Breakthrough|circle|triangle|square", noun):
        return "Breakthrough"
    return re.sub(r"(?<=[sx])es$|(?<!u)s$", "", noun.replace("Anomalies", "Anomaly"))


def by_kind(amounts):
    kinds = Counter()
    for noun, amount in amounts.items():
        kinds[KINDS.get(noun, noun)] += amount
    return kinds


def check_amounts(result, real, text):
    least, most = promised(result)
    if "Paradox limit" in text:
        for amounts in (least, most, real):
            del amounts["Paradox"], amounts["Anomaly"]
    if least != most or {"Resource", "Worker"} & set(least) or "powered" in str(result):
        least, most, real = map(by_kind, (least, most, real))
    for noun in {*least, *real} - {"Power", "Sensor"}:
        assert least[noun] <= real[noun] <= most[noun], (text, noun, real)


def check_nouns(real, text):
    spellings = {
        "Resource": r"[TUGN]/[TUGN]",
        "Worker": "Worker",
        "Breakthrough": "circle|triangle|square",
        "powered Exosuit": "Exosuit|Guardian",
        "Anomaly": "Anomal|Paradox limit",
    }
    for noun in real:
        others = spellings.get(KINDS.get(noun, noun), noun)
        assert re.search(f"{noun}|{others}", text), (text, noun)


def check_move(game, move, dice):
    text, result = words.move_text(game, move), preview(game, move)
    if ACT_OF[move] == Act.WARP:
        check_warp(game, move, dice)
        return
    check_nouns(change(game, play(game, move, dice, chooses=False), game.seat), text)
    is_open = any("no other choice" not in choice for choice in result.choices)
    if not is_open and " or pay" not in text and " or lose" not in text:
        check_amounts(result, change(game, play(game, move, dice, chooses=True), game.seat), text)


def check_warp(game, move, dice):
    if "alternate_timeline" not in game.config.variants:
        return
    text, result = words.move_text(game, move), preview(game, move)
    real = change(*play_warp(game, move, dice), game.seat)
    check_nouns(real, text)
    tiles, _, water = text.partition(" (")[0].partition(", paying ")
    for amount, noun in re.findall(r"(\d) (\w+)", tiles):
        real[noun.replace("Exosuit", "powered Exosuit")] -= int(amount)
    real["powered Exosuit"] += real.pop("powered Guardian", 0)
    real["Water"] += int(water[:1] or 0)
    check_amounts(result, real, text)


@pytest.mark.parametrize("name", GAMES)
def test_a_preview_says_all_that_the_move_costs_and_gives(name):
    dice = random.Random(0)
    for game in positions(new_game(name, 0), 0)[:-1]:
        moves = game.legal_actions()
        for move in dice.sample(moves, min(3, len(moves))):
            check_move(game, move, dice)


def check_course(seen):
    """Holds the Timeline and the banner against how the game went on. Counts the turning points."""
    end, told = seen[-1], Counter()
    for game in seen[:-1]:
        impact, banner = impact_of(game), era_warning(game)
        if impact.status == "averted":
            assert (end.state.impacted, end.era) == (False, game.era)
        elif impact.status != "may move":
            assert (end.state.impacted, end.state.impact_after) == (True, impact.era)
        assert "is the last Era" not in banner or game.era == end.era
        if game.state.phase >= Phase.ACTION_ROUNDS:
            moves = game.legal_actions()
            moves = moves if "last Capital hex" in banner else moves[:: 1 + len(moves) // 4]
            told.update(check_turning_point(game, move) for move in moves)
    return told


def check_turning_point(game, move):
    news, after, before_dice = turning_point(game, move), game.clone(), game.clone()
    before_dice.state.manual_chance = True
    before_dice.step(move)
    after.step(move)
    assert not news or news in words.move_text(game, move)
    banner = era_warning(before_dice) if before_dice.era == game.era else ""
    for warned, said in BANNERS.items():
        if warned in banner and warned not in era_warning(game):
            assert said in news
    says_end = re.search("ends the game|your last turn", news)
    if after.is_over and (before_dice.is_over or "is the last Era" in banner):
        # A die of the mover's own might yet have given them a choice.
        assert says_end or re.search("roll|draw|random", str(preview(game, move)))
    assert after.is_over or not news.endswith("ends the game")
    if "your last turn" in news:
        later = positions(after.clone(), seed=0)[:-1]
        assert not any(each.seat == game.seat and each.state.task.kind == Do.TURN for each in later)
    assert not says_end or finish(after).era == game.era
    assert "Impact strikes" not in news or finish(after).state.impact_after == game.era
    return news


def finish(game):
    while not game.is_over:
        game.step(game.legal_actions()[0])
    return game


def test_the_impact_and_the_end_come_when_the_table_says():
    told = Counter()
    for seed, name in enumerate([*GAMES] * 2):
        start = hastened_game if seed < len(GAMES) else new_game
        told += check_course(positions(start(name, seed), seed))
    for news in ("saves Earth", "seals Earth", "ends the game after", "ends the Era", "your last"):
        assert any(text.startswith(news) for text in told), news
    assert told["ends the game"]
