"""A reply is read leniently, and never guessed at."""

import pytest

import agents
import anachrony_env as an
from agents.text.prompts import Question
from agents.text.replies import ReplyError, ReplyReader
from tests.games import sample
from tests.text.scripts import Script, first_turn, listed, prompt_for

WANTED = "purify water with scientist"


def reader_for(game):
    return ReplyReader(game, Question(game, (), True).moves)


@pytest.fixture(scope="module")
def read():
    """In a reply, N stands for the number of the wanted move and TEXT for its shown text."""
    game = first_turn()
    ((number, text),) = [row[:2] for row in listed(prompt_for(game)) if row[2] == WANTED]
    reader = reader_for(game)
    return lambda reply: an.action_name(
        reader.read(reply.replace("<N>", str(number)).replace("<TEXT>", text))
    )


@pytest.mark.parametrize(
    "reply",
    [
        *("<N>", " <N>.\n", "(<N>)", "#<N>", "**<N>**", "`<N>`", "0<N>", "[<N>]", "Move <N>"),
        *(WANTED, "PURIFY_WATER_WITH_SCIENTIST", "<TEXT>", "Purify Water with a Scientist."),
        f"<N>. <TEXT> [{WANTED}]",
        "I think <N> is best, since it gives 4 Water in Era 1.",
        "I have 6 Water and need 2 more, so <N> it is.",
        f"Let me {WANTED}, which is worth +2 or so.",
        "Not 3, but <N>.",
        "No use for the Free Action: nobody is Tired.\nSo <N>.",
        "I won't pass yet. Option <N> looks good.",
        "<N> rather than 2",
        "Move 1 is dear and 2 is worse. I'll go with <N> because 3 is slow.",
        "If I choose 3, I lose a Worker. I choose <N>.",
        "1. Water is short.\n2. To pass is bad.\n\n<N>",
        "<N>\n\nIt beats 3, and I can pass later.",
        "I could pass, or take 3.\n\n**Move:** <N>",
        "Move: 3 is tempting.\nFinal answer: <N>",
        "### Answer:\n<TEXT>",
        '{"move": <N>}',
        '{"reason": "3 is bad, and so is pass", "move": "<N>", "confidence": 1}',
        f'```json\n{{\n  "action": "{WANTED}",\n  "why": "2, or 3, cost more"\n}}\n```',
        "{'choice': {'number': <N>}, 'risk': 2}",
        "<think>Move: 3? No. Move: 4?</think>\n<N>",
        "Maybe 2. <answer><N></answer>",
        r"Of 2 and <N>: $\boxed{<N>}$",
    ],
)
def test_a_reply_that_means_one_move_is_read(read, reply):
    assert read(reply) == WANTED


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        *((reply, "holds no answer") for reply in ("", " \n", "<think>Move: 3")),
        *((reply, "There is no move") for reply in ("0", "Move: 999", "<N> or 568")),
        *(
            (reply, "could mean")
            for reply in (
                *("2 or 3", "2, 3", "2 3", "2-3", "2\n3", "I choose 2 or 3", "Move: 2\nMove: 3"),
                *("<N>. Pass", "Move: 2 (<TEXT>)", f'{{"move": 2, "action": "{WANTED}"}}'),
                *(f"Either pass or {WANTED}", "Mine with an Engineer", '{"move": [2, 3]}'),
            )
        ),
        *(
            (reply, "none of the legal moves")
            for reply in (
                *("Hello", "-3", "2.5", "I have 3 Water", "It is Era 2.", "I do not pass"),
                *("compass", "evacuate with scientist", "I could pass.\nMove: dance", "9" * 5000),
            )
        ),
    ],
    ids=lambda text: text[:30],
)
def test_any_other_reply_is_refused_with_the_reason(read, reply, reason):
    with pytest.raises(ReplyError, match=reason):
        read(reply)


def test_a_suggestion_is_a_legal_move(read):
    with pytest.raises(ReplyError, match=rf"Did you mean \d+ \[{WANTED}\]"):
        read("Move: purfy water with scientist")
    with pytest.raises(ReplyError) as refusal:
        read("evacuate with scientst")
    assert "evacuate" not in str(refusal.value)


def test_the_start_of_a_longer_name_is_not_taken_for_a_move():
    game = an.Game(an.GameConfig(players=1, leaders=["zaida"]), seed=0)
    for reply in ("power up exosuit with gold", "power up exosuit with watr"):
        with pytest.raises(ReplyError):
            reader_for(game).read(reply)
    game.step("finish powering up")
    reader = reader_for(game)
    assert an.action_name(reader.read("I warp gold and water.")) == "warp gold and water"
    for reply in ("warp gold and gold", "warp gold and watr", "Warp 1 Gold and 5 Water"):
        with pytest.raises(ReplyError):
            reader.read(reply)


def test_every_listed_move_is_read_back_by_its_number_name_text_and_line():
    for game in sample(12, 23):
        if game.is_over:
            continue
        question = Question(game, (), True)
        reader, rows = ReplyReader(game, question.moves), listed(question.text)
        assert [number for number, _, _ in rows] == list(range(1, len(rows) + 1))
        assert sorted(an.action_id(name) for _, _, name in rows) == game.legal_actions()
        texts = [text for _, text, _ in rows]
        for number, text, name in rows:
            replies = [str(number), name, f"My move is {name}."]
            if texts.count(text) == 1:
                replies += [text, f"{number}. {text} [{name}]", f"Move: {number} {text}"]
            assert {an.action_name(reader.read(reply)) for reply in replies} == {name}, text


def test_it_asks_again_with_the_reason_and_counts():
    game, script = first_turn(), Script("2 or 3", None, "pass")
    agent = agents.TextAgent(script)
    assert agent.act(game) == an.action_id("pass")
    first, second, third = script.prompts
    assert second.startswith(first)
    assert 'It ended: "2 or 3"\nIt could mean 2 [' in second
    assert "holds no answer" in third
    assert vars(agent.counts) == {"moves": 1, "replies": 3, "failures": 2, "unanswered": 0}
    assert agent.failures == 2


def test_after_the_last_try_it_plays_at_random_from_its_seed():
    game, agent = first_turn(), agents.TextAgent(lambda prompt: "no idea", tries=2)
    moves = [agent.with_seed(seed).act(game) for seed in (0, 1, 2, 3, 0)]
    assert moves[0] == moves[-1]
    assert {moves[0]} < set(moves) <= set(game.legal_actions())
    assert vars(agent.counts) == {"moves": 5, "replies": 10, "failures": 10, "unanswered": 5}


def test_or_raises():
    agent = agents.TextAgent(lambda prompt: "0", fallback="raise")
    with pytest.raises(an.AnachronyError, match=r"no move in 3 tries\. There is no move 0"):
        agent.act(first_turn())
    assert agent.counts.unanswered == 1


def test_an_error_of_ask_is_not_swallowed():
    with pytest.raises(ZeroDivisionError):
        agents.TextAgent(lambda prompt: 1 / 0).act(first_turn())
    with pytest.raises(an.AnachronyError, match="ask must return text, not dict"):
        agents.TextAgent(lambda prompt: {"content": "1"}).act(first_turn())


@pytest.mark.parametrize(
    "options", [{"ask": "model"}, {"tries": 0}, {"fallback": "pas"}, {"log_lines": -1}], ids=str
)
def test_a_bad_option_is_named(options):
    with pytest.raises(an.AnachronyError, match=next(iter(options))):
        agents.TextAgent(**{"ask": str} | options)
