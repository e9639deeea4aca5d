"""Whatever runs a game gives a text agent its seat's log, and suggests only legal moves."""

import pickle
import re
from dataclasses import astuple

import gymnasium
import numpy as np
import pytest

import agents
import anachrony_env as an
from agents.base import AgentUnavailableError
from agents.text.counts import ReplyWarning
from anachrony_app import cli
from anachrony_app.table.controller import GameController
from anachrony_app.table.players import HUMAN, AvailableAgents
from tests.text.scripts import Hesitant, Recorded, first_turn, section

RECORDED = "tests.text.scripts:Recorded"


@pytest.fixture
def prompts():
    Recorded.prompts.clear()
    return Recorded.prompts


def assert_told_as_the_seat_saw_it(prompts):
    """Each log has the rival's moves, and nothing of an earlier game or of the rival's Warp."""
    hidden = 0
    for prompt in prompts:
        you, era = re.search(r"You are (\w+).*# Your moves\n\nEra (\d)", prompt, re.S).groups()
        log = section(prompt, "Recent log")
        assert "Only your own" not in log
        assert set(re.findall(r"^- (\w+): Warp ", log, re.M)) <= {you}
        eras = re.findall(r"^Era (\d)", log, re.M)
        assert [*eras, era] == sorted([*eras, era])
        hidden += "Chooses Warp tiles in secret" in log
    assert hidden > len(prompts) / 2


class Wrapper:
    """A bot that is no `Agent`, and passes everything on to one."""

    def __init__(self):
        self.inner = Recorded()

    def receive_log(self, lines):
        self.inner.receive_log(lines)

    def act(self, game):
        return self.inner.act(game)


@pytest.mark.parametrize("make", [Recorded, Wrapper, lambda: RECORDED])
def test_the_arena_gives_the_log(prompts, make):
    assert not agents.arena(make(), "random", games=2, only=0, threads=2).failures
    assert_told_as_the_seat_saw_it(prompts)


def test_solo_gives_the_opponents_rolls(prompts):
    assert not agents.solo(RECORDED, games=1).failures
    assert "- Chronobot: Rolls" in section(prompts[-1], "Recent log")


@pytest.mark.parametrize("make", [Hesitant, lambda: agents.load("tests.text.scripts:Hesitant")])
def test_the_counts_add_up_over_games_and_threads(make):
    agent = make()
    with pytest.warns(agents.ReplyWarning, match="replies could not be read"):
        results = agents.solo(agent, games=4, threads=4)
    moves = sum(game.moves for game in results.games)
    assert len(results.games) == 4
    assert astuple(agent.counts)[:4] == (moves, 2 * moves, moves, 0)


def test_the_command_prints_the_counts(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_text_bot.py").write_text(
        "import agents\n\n"
        "class MyAgent(agents.TextAgent):\n"
        "    def __init__(self):\n"
        "        super().__init__(lambda p: '1' if 'last reply' in p else '1 or 2')\n"
    )
    with pytest.raises(SystemExit) as stop:
        cli.main(["solo", "my_text_bot:MyAgent", "--games", "2", "--threads", "2"])
    out, err = capsys.readouterr()
    failures, replies = re.search(r"MyAgent: (\d+) of (\d+) replies", err).groups()
    assert (stop.value.code, 2 * int(failures)) == (0, int(replies))
    assert "2 games" in out


@pytest.mark.parametrize("make", [Recorded, lambda: agents.load(RECORDED)])
def test_the_gymnasium_env_gives_the_log(prompts, make):
    env = gymnasium.make("Anachrony/Seat-v0", players=2, opponents=make(), illegal="forfeit")
    for seed in range(2):
        _, info = env.reset(seed=seed)
        while env.unwrapped.game.era < 4:
            *_, info = env.step(np.flatnonzero(info["action_mask"])[0])
        assert env.step(np.flatnonzero(info["action_mask"] == 0)[0])[2]
    assert_told_as_the_seat_saw_it(prompts)


def test_the_vector_env_gives_each_game_its_own_log(prompts):
    envs = gymnasium.make_vec(
        "Anachrony/Seat-v0", 2, players=2, opponents=Recorded(), max_cycles=20
    )
    _, info = envs.reset(seed=0)
    for _ in range(40):
        *_, info = envs.step(info["action_mask"].argmax(axis=1))
    assert_told_as_the_seat_saw_it(prompts)
    for prompt in prompts:
        for name in re.findall(r"^- (\w+): ", section(prompt, "Recent log"), re.M):
            assert re.search(rf"^## {name}, -?\d+VP", prompt, re.M)


@pytest.fixture
def controller(tmp_path):
    controller = GameController(AvailableAgents([RECORDED], "greedy"), tmp_path / "game.json")
    controller.start(an.GameConfig(players=2), [HUMAN, RECORDED], 1)
    controller.let_agents_play()
    return controller


def test_the_table_gives_the_log(prompts, controller):
    while (game := controller.current.game).era < 4:
        controller.play(game.action_name(game.legal_actions()[0]))
        controller.let_agents_play()
    assert_told_as_the_seat_saw_it(prompts)


def test_the_table_names_an_outage_and_goes_on_after_it(controller, monkeypatch):
    monkeypatch.setattr("tests.text.scripts.last_move", lambda prompt: 1 / 0)
    while controller.current.awaits_person:
        game = controller.current.game
        controller.play(game.action_name(game.legal_actions()[0]))
    with pytest.raises(an.AnachronyError, match=r"Recorded failed: the model gave no reply.*Zero"):
        controller.let_agents_play()
    monkeypatch.setattr("tests.text.scripts.last_move", lambda prompt: "1")
    controller.let_agents_play()
    assert controller.current.awaits_person


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_opponents_outage_is_raised_by_the_env(make):
    env = make("Anachrony/Seat-v0", players=2, opponents=agents.TextAgent(lambda prompt: 1 / 0))

    def play():
        _, info = env.reset(seed=0)
        for _ in range(9):
            *_, info = env.step(info["action_mask"].argmax(axis=-1))

    with pytest.raises(AgentUnavailableError, match=r"the model gave no reply.*ZeroDivisionError"):
        play()


def test_the_counts_survive_pickling():
    agent = Hesitant()
    agent.act(first_turn())
    assert pickle.loads(pickle.dumps(agent)).failures == 1


def test_a_misspelt_move_is_answered_with_a_legal_one_everywhere(controller):
    game = controller.current.game
    legal = {game.action_name(move) for move in game.legal_actions()}
    batch = an.BatchEnv.from_games([game])
    for play in (game.clone().step, lambda name: batch.step([name]), controller.play):
        with pytest.raises(an.IllegalActionError) as refusal:
            play("evacuate with scientst")
        assert re.search("did you mean '(.*?)'", str(refusal.value))[1] in legal


def test_nothing_is_suggested_once_the_game_is_over():
    game = first_turn()
    while not game.is_over:
        game.step(game.legal_actions()[0])
    with pytest.raises(an.IllegalActionError, match=r"^unknown action 'pas': the game is over"):
        game.step("pas")


def test_an_export_warns_of_unread_replies(tmp_path):
    with pytest.warns(ReplyWarning):
        agents.export(Hesitant(), out=tmp_path / "data", games=1, config=an.GameConfig(players=1))


def test_an_export_with_action_values_gives_the_log_too(prompts, tmp_path):
    two = an.GameConfig(players=2)
    agents.export(
        RECORDED, "heuristic", out=tmp_path / "data", games=1, config=two, action_values=True
    )
    assert_told_as_the_seat_saw_it(prompts)
