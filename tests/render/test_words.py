import pytest

import anachrony_env as an
from anachrony_env import config
from anachrony_env.native.record import labels
from anachrony_env.render import words
from anachrony_env.render.words import moves
from anachrony_env.render.words.opponents import OPPONENTS
from anachrony_env.render.words.options import DESCRIPTIONS
from anachrony_env.rules import names
from anachrony_env.rules.moves import ACT_OF, Act
from anachrony_env.rules.solo_names import Challenge
from tests.golden.playthroughs import GAMES, record_of

BOX = an.GameConfig().printed.box


def card(name, box=BOX):
    return words.card_text(box, names.CARDS.index(name))


def reach(game, *actions):
    for action in actions:
        game.step(action)
    return game


@pytest.mark.parametrize("name", GAMES)
def test_every_legal_move_has_its_own_words_and_one_place(name):
    for game, _ in list(record_of(name).replay())[::2]:
        legal = game.legal_actions()
        texts = [words.move_text(game, move) for move in legal]
        # Two pool cards, or two Timeline tiles, may show the same.
        assert game.is_chance or len(set(texts)) == len(legal)
        for text in [*texts, words.decision_text(game)]:
            assert text[0].isupper()
            assert not set(text) & set("_{}")
        assert (
            sorted(move for group in words.grouped_moves(game).values() for move in group) == legal
        )
        assert "{" not in words.move_help(game, legal[-1])


def test_moves_that_the_playthroughs_miss_have_words_too(monkeypatch):
    game = next(g for g, _ in record_of("everything").replay() if g.state.era == 3 and g.seat >= 0)
    monkeypatch.setattr(moves, "_parts", lambda _, move: (Act(ACT_OF[move]), moves.ARG_OF[move]))
    monkeypatch.setattr(moves, "preview", lambda *_, **__: "pay nothing")
    assert all(moves.move_name(game, move) for move in range(len(an.ACTION_NAMES)))


def test_a_move_says_its_price_after_the_engineers_discount():
    options = an.GameConfig(players=2, paths=["harmony", "progress"], leaders=["zaida", "cornella"])
    game = reach(an.Game(options, seed=0), "power up exosuit", *["finish powering up"] * 2)
    reach(game, "warp nothing", "warp nothing")
    place = an.action_id("construct middle with engineer")
    assert words.move_text(game, place) == "Construct with an Engineer (middle hex, pay 1 Water)"
    assert words.move_place(game, place) == "Construct"
    assert list(words.grouped_moves(game))[-1] == "Done"
    game.step(place)
    assert words.decision_text(game) == "Choose what to Construct"
    build = words.grouped_moves(game)["Life Support"][0]
    number = game.action_name(build).split()[1]
    assert (
        words.move_text(game, build).partition(" (")[0]
        == f"Build Life Support {number} for 1 Titanium"
    )
    assert words.move_help(game, build) == card(number)


def test_power_up_moves_say_what_an_empty_slot_gives():
    game = an.Game(an.GameConfig(players=1, leaders=["wolfe"]), seed=0)
    game.step("power up exosuit")
    helps = {game.action_name(m): words.move_help(game, m) for m in game.legal_actions()}
    assert helps["power up exosuit"] == helps["finish powering up"]
    assert "Empty slots: 5, and each gives 1 Water" in helps["power up exosuit"]
    assert card("wolfe") in helps.values()
    assert all(helps.values())


@pytest.mark.parametrize("move", [0, -1, 10**6, None, True, 1.5])
def test_an_illegal_move_has_no_words(move):
    with pytest.raises(an.IllegalActionError):
        words.move_text(an.Game(seed=0), move)


def test_cards_read_as_they_are_printed():
    assert card("109") == (
        "Power Plant 109 (2 VP). Place a Scientist: pay 1 Neutronium:"
        " gain 2 VP, time travel with range 3."
    )
    assert card("301") == (
        "Life Support 301 (1 VP). Free Action: gain 1 Water. When built: gain 3 Water."
    )
    assert "Lasting benefit: Exosuit Power is 4 higher" in card("giant_sandworm")


def test_every_card_says_what_it_does():
    texts = [card(name) for name in names.CARDS[: names.FIRST_BOARD_ACTION]]
    for describe, cards in [
        (words.evacuation_text, names.EVACUATIONS),
        (words.condition_text, names.CONDITIONS),
        (words.experiment_text, names.EXPERIMENTS),
        (words.collapsing_text, names.COLLAPSING_TILES),
    ]:
        texts += [describe(BOX, index) for index in range(len(cards))]
    assert len(set(texts)) == len(texts)
    texts += [words.space_text(BOX, space) for space in names.Space]
    assert [text for text in texts if set(text) & set("_{}") or "No effect" in text] == []


def test_every_option_and_challenge_is_described():
    challenges = {name for each in OPPONENTS.values() for name in each.challenges()}
    assert challenges == set(labels(Challenge))
    assert set(OPPONENTS) == set(config.OPPONENTS)
    assert set(DESCRIPTIONS) >= {*config.MODULES, *config.VARIANTS, *labels(names.Difficulty)}


def test_the_further_experiments_say_what_they_need():
    text = "\n".join(words.experiment_text(BOX, card) for card in range(len(names.EXPERIMENTS)))
    for part in ("Have 2 squares;", "3 buildings of one type", "pay 1 Neutronium or 1 Genius"):
        assert part in text


def test_overridden_values_show():
    changed = {"buildings": {"201": {"vp": 7, "action": {"script": ["gain 3 genius"]}}}}
    text = card("201", an.GameConfig(components=changed).printed.box)
    assert text == "Factory 201 (7 VP). Place a Worker (it stays Motivated): gain 3 Geniuses."
