"""A reply is read in the forms that models write, and never guessed at."""

from dataclasses import astuple
from itertools import permutations

import pytest

import agents
import anachrony_env as an
from agents.base import AgentUnavailableError
from agents.text.answers import ReplyError
from agents.text.question import Question
from agents.text.replies import ReplyReader
from tests.games import sample
from tests.text.scripts import Script, first_turn, listed, prompt_for

WANTED = "purify water with scientist"


def reader_for(game):
    return ReplyReader(game, Question(game, ()).moves)


@pytest.fixture(scope="module")
def read():
    """In a reply, N stands for the number of the wanted move and TEXT for its shown text."""
    game = first_turn()
    ((number, text),) = [row[:2] for row in listed(prompt_for(game)) if row[2] == WANTED]
    reader = reader_for(game)
    return lambda reply: an.action_name(
        reader.read(reply.replace("<N>", str(number)).replace("<TEXT>", text))
    )


ALONE = [
    *("<N>", " <N>.\n", "(<N>)", "#<N>", "**<N>**", "`<N>`", "0<N>", "[<N>]", "Move <N>"),
    *(WANTED, "PURIFY_WATER_WITH_SCIENTIST", "<TEXT>", "Purify Water with a Scientist."),
    f"<N>. <TEXT> [{WANTED}]",
    f"I will {WANTED}.",
    "1. Water is short.\n2. To pass is bad.\n\n<N>",
    "<N>\n\nIt gives 4 Water.",
]
CLOSING_LINES = [
    *("Move: <N>", "move:<N>", "MOVE = <N>", "Move: <N>.", "Move: #<N>", "Move: [<N>]"),
    *("**Move: <N>**", "**Move:** <N>", "**Move**: **<N>**", "`Move: <N>`", '"Move: <N>"'),
    *("### Move: <N>", "> Move: <N>", "- Move: <N>", "__Move: <N>__", "\U0001f449 Move: <N>"),
    *("Move\uff1a<N>", "Move:\u00a0<N>\r\n", "Move \u2014 <N>", "**Move:**\n\n<N>"),
    *("```\nMove: <N>\n```", "```text\nMove: <N>\n```", "Move: <N><|im_end|>", "Move: <N></s>"),
    *("Move: <N> (<TEXT>)", "Move: <N> \u2013 Purify Water", f"Move: <N>. <TEXT> [{WANTED}]"),
    *(f"Move: {WANTED}", "Move: <TEXT>", "Move: option <N>", "Move: <N>\n\n---"),
    *("Final answer: <N>", "**Final Answer:** Move <N>", "Final Answer: Move: <N>"),
    *("Therefore, my move is: <N>", "That settles it. Move: <N>", "Here it is:\n\nMove: <N>"),
    "Move: <N> because 3 is slow and I can pass later.",
]
EARLIER_TEXT = [
    "",
    "**Final Decision:** act now, and pass later.\n",
    "Final answer: 3\n\n",
    "Move: 3\n\nWait, that costs too much. Let me reconsider.\n\n",
    "Move: 3\n",
    "I could pass, or take 3. Should I?\n",
    "## Options\n1. **Construct** (move 1): can't afford it\n2. **Pass**: not yet\n\n",
    "<scratchpad>\nMove: 3\n</scratchpad>\n",
    "<pondering>\nMove: 3\n</pondering>\n",
]
OTHER_FORMS = [
    "I think <N> is best, since it gives 4 Water in Era 1.",
    "I have 6 Water and need 2 more, so <N> it is.",
    f"Let me {WANTED}, which is worth +2 or so.",
    "Not 3, but <N>.",
    "No use for the Free Action: nobody is Tired.\nSo <N>.",
    "I won't pass yet. Option <N> looks good.",
    "<N> rather than 2",
    "<N>\n\nIt beats 3, and I can pass later.",
    "Move: <N>\n\nReasoning: it gives me Water and no Paradox.",
    "I choose <N> because I cannot afford a building.",
    "Answer: <N>\n\nGood luck!",
    "Move 1 is dear and 2 is worse. I'll go with <N> because 3 is slow.",
    "If I choose 3, I lose a Worker. I choose <N>.",
    "Water is short, so I\u2019ll pick option <N>.",
    "The best move is **<N>**.",
    "The move I choose is <N>.",
    "Based on the moves, I think I would choose move <N>.",
    "I believe that the best move is <N>.",
    "The move that I would pick is move <N>.",
    'From the previous round, the correct move is "<N>".',
    "Based on the moves, I would choose move <N>: Purify Water.",
    "### Answer:\n<TEXT>",
    "## Decision\n<N>",
    f"Move: <N>\nAction: {WANTED}",
    "Move: <N>\n\nReasoning: I need Water, and this gives 4 Water in Era 1.",
    "Move: <N>\n\nThis gives 4W, which I need for 2T, 1EC and 3VP.",
    "Move: <N>. This keeps my Engineer free.",
    '{"move": <N>}',
    '{"reason": "3 is bad, and so is pass. Move: 3?", "move": "<N>", "sure": true}',
    f'Here you go:\n```json\n{{\n  "action": "{WANTED}",\n  "why": "2, or 3, cost more"\n}}\n```',
    '{"move": <N>, "alternatives": [{"move": 3}]}',
    "{'choice': {'number': <N>}, 'risk': 2}",
    "Maybe 2. <answer><N></answer>",
    "<answer>\nMove: <N>\n</answer>",
    "<response><move><N></move></response>",
    r"Of 2 and <N>: $\boxed{<N>}$",
    r"The final answer is $\boxed{<N>}$.",
    "\\[\n\\boxed{\\text{Move: <N>}}\n\\]",
]
TAGS = [
    *("think", "thinking", "Thought", "thoughts", "reasoning", "scratchpad", "scratch_pad"),
    *("analysis", "reflection", "inner_monologue", "plan", "seed:think", "chain-of-thought"),
]
REASONING = [
    *((f"<{tag}>", f"</{tag}>") for tag in TAGS),
    ('<thinking mode="deep">', "</thinking>"),
    ("[THINK]", "[/THINK]"),
    ("\u25c1think\u25b7", "\u25c1/think\u25b7"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
]


@pytest.mark.parametrize("reply", ALONE + OTHER_FORMS)
def test_a_reply_that_means_one_move_is_read(read, reply):
    assert read(reply) == WANTED


@pytest.mark.parametrize("line", CLOSING_LINES)
def test_a_closing_line_wins_over_all_before_it(read, line):
    for earlier in EARLIER_TEXT:
        assert read(earlier + line) == WANTED, earlier


@pytest.mark.parametrize(("opens", "closes"), REASONING)
def test_reasoning_is_skipped_and_must_be_finished(read, opens, closes):
    thought = "I choose 3.\nMove: 3"
    assert read(f"{opens}{thought}{closes}<N>") == WANTED
    assert read(f"{thought}{closes}\n\nI choose <N>.") == WANTED
    assert read(f"Move: <N>\n{opens}{thought}{closes}") == WANTED
    for reply in (f"{opens}\n{thought}", f"Move: 2\n{opens}{thought}", opens + thought + closes):
        with pytest.raises(ReplyError):
            read(reply)


CUT_OFF = [
    *("Move:", "**Move: 1", "Move: [1", '{"move": 1', '{"move": "1', r"\boxed{1", "<answer>1"),
    *("```\nMove: 1", "Move: 3,", "Move: 3...", "Move: 3 or", "Move: 3 because it gives"),
    *("Move: <N> (Purify Water with", "Move: <N> Purify Water with", "<pondering>\nMove: 3"),
    *("Move: 3\nFinal answer:", "Move: 3\nMove", "Move: 3\nThis gives me", "I could pass, and"),
    '{\n  "options": [\n    {"move": 3}',
    "Let me think. Option 3 gives a Worker, which",
    "Move: 3\n\nHmm, let me check what the Mine would",
    "Let me go through them.\n\n1",
    "1. Water is short.\n2. Gold is dear.\n3",
    "1. This is the first turn.",
    "The candidates:\n- Pass",
    "Let me look at the moves.\n\n<N>. <TEXT>",
    "Move: 2\nThis builds.\nMove: 3\nThis recruits.",
]
NEGATED = [
    "I don't think the best move is 3.",
    *(
        "The move I choose is not 3.",
        "If I had Gold, the correct move is 3.",
        "The move I avoid is 3",
    ),
    *("Not 3", "I do not pass", "Move: not 3", "Not Move: 3", "Move: anything but 3"),
    *("I won't choose 3.", "I would never, ever choose to pass.", "Passing? No. Pass is bad."),
    *("Move 3 is a mistake.", "Move: 3 is illegal", "Move: 3 (not really)", "3 is out."),
    *("~~Move: 3~~", "<s>Move: 3</s>", "\u274c Move: 3", "Move: 3 \u274c", "Worst move: 3"),
    *("Do not play this:\nMove: 3", r"It is not \boxed{3}", '{"rejected_move": 3}'),
    *("Move: 3\nNo, scratch that.", "Move: 3. That was wrong.", "The Chronobot's move: 3"),
    *("If I had Gold, I would choose 3.", "For example, Move: 3", "I can't decide. Maybe pass."),
]
TORN = [
    *("2 looks good. 3 looks good.", "3 looks good, but 2 is best.", "3 is good. Wait, no."),
    *("If I had Gold, 3 is best.", "3 looks good, but I lack the", "Move: 3\nThat is not legal."),
    *("2 or 3", "2, 3", "2 3", "2-3", "2\u20133", "2/3", "2\n3", "I choose 2 or 3", "Move: 3?"),
    *("Move: 2 or 3", "Move: 4, 1", "Move: 2 and 3", "Move: 2 then 3", "Move: 2 (or 3)"),
    *("Move: 2 or Move: 3", "Move: 2, Move: 3", "Move: 2\nor\nMove: 3", "Move: 2\nOr: Move: 3"),
    *("Move: 2\nAlternative move: 3", "Move: 2\nAlternatively, Move: 3", "Move: 2\nAction: pass"),
    *("<N>. Pass", "Move: 2 (<TEXT>)", "Move: 2 (Purify Water)", "Move: 4 Water", "Move: 4W"),
    *("Move: <N> (Purify Water with an Engineer)", f"Either pass or {WANTED}"),
    *("Mine with an Engineer", '{"move": [2, 3]}', f'{{"move": 2, "action": "{WANTED}"}}'),
    *('{"move": 2}\n{"move": 3}', r"\boxed{2} \boxed{3}", "<move>2</move>\n<move>3</move>"),
    *("I choose 2. I choose 3.", "Move: 2\nOn reflection, 3 is stronger.", "Move: 2\n3"),
    *("Move: 2\nThis is fine. 3 is stronger.", "Move: 2\nThis is dear, so I pass."),
    "Move: 2 because it builds. Wait, I have too little Gold.",
]
NO_MOVE = [
    *("Hello", "2.5", "3rd", "I have 3 Water", "It is Era 2.", "compass", "9" * 5000, "{" * 5000),
    *("evacuate with scientist", "I could pass.\nMove: dance", "Move: NUMBER", '{"move": null}'),
    *("I cannot help with that.", "Error 3: rate limit", "My Water comes to:\n10"),
]


@pytest.mark.parametrize("reply", CUT_OFF + NEGATED + TORN + NO_MOVE, ids=lambda text: text[:40])
def test_any_other_reply_is_refused(read, reply):
    with pytest.raises(ReplyError):
        read(reply)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (" \n", "holds no answer"),
        ("<think>Move: 3", "cut off"),
        ("Not this one: Move: 3", "does not commit"),
        ("Move: 2 (Pass)", r"could mean 2 \[construct .*\] or \d+ \[pass\]"),
        ("Move: 999", "no move 999"),
        *((f"Move: {minus}3", "no move -3") for minus in "-\u2212\u2013\u2011\uff0d\ufe63"),
    ],
)
def test_the_refusal_gives_the_reason(read, reply, reason):
    with pytest.raises(ReplyError, match=reason):
        read(reply)


def test_a_long_reply_that_is_cut_anywhere_gives_no_other_move(read):
    reply = (
        "Let me weigh the options.\n\n"
        "1. **Construct with a Scientist** (move 1) costs 1 Water.\n"
        "2. Move 9 gains 1 Uranium. If I choose 9, I can pass later.\n"
        "3. Pass: too early.\n\n"
        "**Final Decision:** act now, and pass later.\n\n"
        "**Move: <N>**"
    ).replace("<N>", "15")
    assert read(reply) == WANTED
    for end in range(len(reply)):
        with pytest.raises(ReplyError):
            read(reply[:end])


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
        question = Question(game, ())
        reader, rows = ReplyReader(game, question.moves), listed(question.prompt)
        assert [number for number, _, _ in rows] == list(range(1, len(rows) + 1))
        assert sorted(an.action_id(name) for _, _, name in rows) == game.legal_actions()
        texts = [text for _, text, _ in rows]
        for number, text, name in rows:
            replies = [str(number), name, f"My move is {name}."]
            if texts.count(text) == 1:
                replies += [text, f"{number}. {text} [{name}]", f"Move: {number} {text}"]
            assert {an.action_name(reader.read(reply)) for reply in replies} == {name}, text


def test_no_two_listed_moves_are_read_as_one():
    for game in sample(4, 23):
        if game.is_over:
            continue
        question = Question(game, ())
        reader = ReplyReader(game, question.moves)
        for (number, _, name), (other, _, other_name) in permutations(
            listed(question.prompt)[:6], 2
        ):
            for answer in (f"{name}, {other}", f"{name}, {other_name}", f"{number} {other_name}"):
                with pytest.raises(ReplyError):
                    reader.read(f"Move: {answer}")


def test_it_asks_again_with_the_reason_and_counts():
    game, script = first_turn(), Script("2. Pass", None, "pass")
    agent = agents.TextAgent(script)
    assert agent.act(game) == an.action_id("pass")
    first, second, third = script.prompts
    assert second.startswith(first)
    assert "It could mean 2 [" in second
    assert "holds no answer" in third
    assert vars(agent.counts) == {
        "moves": 1,
        "replies": 3,
        "failures": 2,
        "unanswered": 0,
        "calls": 3,
        "prompt_characters": len(first + second + third),
        "reply_characters": len("2. Pass" + "pass"),
    }
    assert agent.failures == 2


def test_a_refused_reply_is_not_shown_back_to_be_copied():
    script = Script("Era 1: Action rounds\n1. Construct\n2. Construct")
    agents.TextAgent(script).act(first_turn())
    first, second = script.prompts
    closing = first.rpartition("\n")[2]
    assert f"from 1 to {len(listed(first))}?" in closing
    assert second.endswith(f"could not be used\n\nIt holds no answer.\n\n{closing}")


def test_after_the_last_try_it_plays_at_random_from_its_seed():
    game, agent = first_turn(), agents.TextAgent(lambda prompt: "no idea", tries=2)
    moves = [agent.with_seed(seed).act(game) for seed in (0, 1, 2, 3, 0)]
    assert moves[0] == moves[-1]
    assert {moves[0]} < set(moves) <= set(game.legal_actions())
    assert astuple(agent.counts)[:4] == (5, 10, 10, 5)


def test_or_raises():
    agent = agents.TextAgent(lambda prompt: "0", fallback="raise")
    with pytest.raises(an.AnachronyError, match=r"no move in 3 tries\. There is no move 0"):
        agent.act(first_turn())
    assert agent.counts.unanswered == 1


def test_each_copy_counts_its_own_fallbacks():
    game, agent = first_turn(), agents.TextAgent(lambda prompt: "?", tries=1)
    agent.act(game)
    mute, fluent = agent.with_seed(1), agent.with_seed(2)
    fluent.ask = Script()
    for copy in (mute, fluent, mute):
        copy.act(game)
    assert (agent.fallbacks, mute.fallbacks, fluent.fallbacks) == (1, 2, 0)


def test_an_error_of_ask_is_retried_with_backoff_and_costs_no_try(waits, caplog):
    script = Script(TimeoutError("busy"), ConnectionError(), TimeoutError(), "pass")
    agent = agents.TextAgent(script, tries=1)
    assert agent.act(first_turn()) == an.action_id("pass")
    assert (waits, len(set(script.prompts)), agent.failures) == ([1, 2, 4], 1, 0)
    assert "TimeoutError: busy" in caplog.text


def test_a_model_that_stays_away_is_unavailable_and_never_played_for(waits):
    agent = agents.TextAgent(lambda prompt: 1 / 0)
    with pytest.raises(AgentUnavailableError, match="ask raised ZeroDivisionError") as raised:
        agent.act(first_turn())
    assert isinstance(raised.value.__cause__, ZeroDivisionError)
    assert (waits, agent.fallbacks) == ([1, 2, 4, 8, 16, 32], 0)


@pytest.mark.parametrize("kind", [KeyboardInterrupt, AgentUnavailableError])
def test_a_stop_is_not_retried(waits, kind):
    with pytest.raises(kind, match="enough"):
        agents.TextAgent(Script(kind("enough"))).act(first_turn())
    assert not waits


def test_a_reply_must_be_text():
    with pytest.raises(an.AnachronyError, match="must be text, not dict"):
        agents.TextAgent(lambda prompt: {"content": "1"}).act(first_turn())


@pytest.mark.parametrize(
    "options",
    [
        {"ask": "model"},
        {"tries": 0},
        {"fallback": "pas"},
        {"log_lines": -1},
        {"retries": -1},
        {"concurrency": 0},
    ],
    ids=str,
)
def test_a_bad_option_is_named(options):
    with pytest.raises(an.AnachronyError, match=next(iter(options))):
        agents.TextAgent(**{"ask": str} | options)


def test_a_number_may_be_followed_by_what_tells_its_move_from_the_others():
    game = an.Game(an.GameConfig(players=1, paths=["dominance"]), seed=0)
    reader = reader_for(game)
    assert an.action_name(reader.read("Move: 1 (Wolfe)")) == "leader wolfe"
    assert an.action_name(reader.read("Move: 2 - Samira")) == "leader samira"
    for reply in ("Move: 1 (Samira)", "Move: 1 (not Wolfe)", "Move: 1 (Wolfe or Samira)"):
        with pytest.raises(ReplyError):
            reader.read(reply)
