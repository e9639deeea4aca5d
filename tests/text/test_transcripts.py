"""Results count a model's calls, and a transcript holds them with the game's outcome."""

import json
from collections import Counter

import pytest

import agents
import anachrony_env as an
from anachrony_app import cli
from tests.text.scripts import Script, any_move, first_turn, last_move
from tests.text.test_calls import Service

pytestmark = pytest.mark.filterwarnings("ignore::agents.ReplyWarning")


def lines_of(file):
    return [json.loads(line) for line in file.read_text("utf-8").splitlines()]


def prompt_of(line):
    return "\n\n".join(message["content"] for message in line["messages"][:2])


def test_a_line_is_a_chat_with_its_move_and_refused_replies_are_kept_apart(tmp_path):
    reply = "W\u00e4ter\u2028first.\nMove: pass"
    script = Script("1 or 2", ConnectionError("key sk-123"), reply)
    agent, game = agents.TextAgent(script), first_turn()
    transcript = agent.start_transcript()
    game.step(agent.act(game))
    while not game.is_over:
        game.step(game.legal_actions()[0])
    transcript.finish(game)
    transcript.save(tmp_path / "new" / "game.jsonl")
    ours, its = game.scores()
    assert lines_of(tmp_path / "new" / "game.jsonl") == [
        {
            "format": "anachrony-transcript",
            "format_version": 1,
            "seed": 0,
            "seat": 0,
            "era": 1,
            "call": 2,
            "action": "pass",
            "outcome": {
                "win": float(ours > its),
                "score": ours,
                "margin": ours - its,
                "failed": False,
            },
            "messages": [
                *agents.chat_messages(script.prompts[2]),
                {"role": "assistant", "content": reply},
            ],
        }
    ]
    torn, raised = lines_of(tmp_path / "new" / "refused" / "game.jsonl")
    assert (torn["call"], torn["messages"][-1]["content"]) == (0, "1 or 2")
    assert (raised["call"], raised["error"]) == (1, "ask raised ConnectionError")
    agent.start_transcript().save(tmp_path / "new" / "game.jsonl")
    assert not (tmp_path / "new" / "refused" / "game.jsonl").exists()


def test_results_count_every_call_and_character(tmp_path):
    script = Script("Hmm.", TimeoutError(), "1", then=lambda prompt: "Move: 1")
    results = agents.solo(agents.TextAgent(script), "random", games=2, threads=1)
    calls = len(script.prompts)
    expected = {
        "calls": calls,
        "prompt_characters": sum(map(len, script.prompts)),
        "reply_characters": len("Hmm.1") + len("Move: 1") * (calls - 3),
    }
    stored = type(results).load(results.save(tmp_path / "results.json"))
    assert results.usage("text") == stored.usage() == expected
    assert not any(results.usage("random").values())
    assert f"{expected['prompt_characters']:,}" in str(results)


class Model(agents.TextAgent):
    def __init__(self):
        super().__init__(any_move)


class Holder:
    def __init__(self):
        self.inner = Model()

    def act(self, game):
        return self.inner.act(game)


class HoldingAgent(Holder, agents.Agent):
    def __init__(self):
        agents.Agent.__init__(self)
        Holder.__init__(self)


@pytest.mark.parametrize("model", [Model(), Holder, HoldingAgent()])
def test_each_seat_of_each_game_has_its_own_transcript(tmp_path, model):
    results = agents.arena(model, "random", games=2, threads=2, transcripts=tmp_path)
    assert len(list(tmp_path.iterdir())) == 2
    for game in results.games:
        (seat,) = (seat for seat in game.seats if seat.agent != "random")
        lines = lines_of(
            tmp_path / f"game-{game.number:06}-seed-{game.seed}-seat-{seat.seat}.jsonl"
        )
        assert len(lines) == seat.counts["moves"] == seat.counts["calls"]
        for line in lines:
            assert (line["seed"], line["seat"]) == (game.seed, seat.seat)
            assert (line["outcome"]["win"], line["outcome"]["score"]) == (seat.win, seat.score)
            assert line["messages"][-1]["content"] == any_move(prompt_of(line))


def test_a_failed_game_has_one_too_and_it_is_no_win(tmp_path):
    def tires(prompt):
        return last_move(prompt) if "Era 1 (now)" in prompt else "Hmm."

    with pytest.warns(UserWarning, match="fallbacks"):
        results = agents.solo(agents.TextAgent(tires, tries=1), games=1, transcripts=tmp_path)
    lines = [line for file in tmp_path.rglob("*.jsonl") for line in lines_of(file)]
    assert len(lines) == results.usage()["calls"]
    outcomes = Counter((line["outcome"]["win"], line["outcome"]["failed"]) for line in lines)
    assert outcomes == {(0, True): len(lines)}


def test_the_command_saves_them_and_replaces_none(tmp_path, capsys):
    command = ["solo", f"{__name__}:Model", "--games", "1", "--transcripts", str(tmp_path)]
    codes = []
    for _ in range(2):
        with pytest.raises(SystemExit) as stop:
            cli.main(command)
        codes.append(bool(stop.value.code))
    assert codes == [False, True]
    assert "Calls" in capsys.readouterr().out
    assert len(list(tmp_path.glob("*.jsonl"))) == 1


def test_transcripts_need_a_text_agent(tmp_path):
    with pytest.raises(an.AnachronyError, match="transcripts"):
        agents.solo("random", games=1, transcripts=tmp_path)


def test_a_limit_above_the_cores_is_reached():
    service = Service(expected=10)
    agents.solo(agents.TextAgent(service.awaited, concurrency=10, retries=0), games=10)
    assert service.most == 10
