"""The text environment asks and reads as the agent does."""

import copy
import json

import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import agents
import anachrony_env as an
from tests.text.scripts import Script, any_move, last_move, listed, section


def played(env, reply, seed=0):
    """Each step's result."""
    prompt, _ = env.reset(seed=seed)
    steps = [env.step(reply(prompt))]
    while not any(steps[-1][2:4]):
        steps.append(env.step(reply(steps[-1][0])))
    return steps


def test_it_sends_the_prompts_that_an_agent_would():
    replies = ("1", "Hmm.", "1 or 2")
    env = agents.TextEnv(players=1)
    env.reset(seed=3)
    game, log = env.game.clone(), an.GameLog()
    by_env, by_agent = Script(*replies, then=any_move), Script(*replies, then=any_move)
    *_, (last, reward, terminated, _, info) = played(env, by_env, seed=3)
    agent = agents.TextAgent(by_agent)
    while not game.is_over:
        log.tell(agent, 0)
        log.add(game, action := agent.act(game))
        game.step(action)
    assert by_env.prompts == by_agent.prompts
    assert (last, terminated, reward) == ("", True, game.rewards("win")[0])
    assert (info["score"], info["moves"]) == (game.scores()[0], ())


def test_a_reply_without_a_move_changes_nothing_and_the_last_try_forfeits():
    env = agents.TextEnv(players=1, tries=2, reward="margin")
    first, info = env.reset(seed=0)
    assert info["moves"] == tuple(name for _, _, name in listed(first))
    before = bytes(env.game.state)
    prompt, reward, terminated, _, info = env.step("Move: 9")
    assert prompt.startswith(first)
    assert (reward, terminated, info["action"], bytes(env.game.state)) == (0, False, "", before)
    assert "no move 9" in info["error"]
    _, reward, terminated, _, info = env.step("Move: 9")
    assert (reward, terminated, info["is_success"]) == (-300, True, False)
    with pytest.raises(ResetNeeded):
        env.step("1")


def test_or_plays_at_random_from_the_seed():
    env = agents.TextEnv(players=1, tries=1, fallback="random", max_episode_steps=12)
    games = [played(env, lambda prompt: "Hmm.", seed) for seed in (0, 0, 1)]
    assert games[0] == games[1] != games[2]
    assert (len(games[0]), games[0][-1][2:4]) == (12, (False, True))
    with pytest.raises(ResetNeeded):
        env.step("1")


def test_opponents_play_between_its_moves_and_keep_their_secrets():
    env = agents.TextEnv(players=3, opponents=agents.load("greedy"), seat=2, reward="score_delta")
    steps = played(env, last_move)
    logs = "\n".join(section(prompt, "Recent log") for prompt, *_ in steps)
    assert "Chooses Warp tiles in secret" in logs
    assert sum(reward for _, reward, *_ in steps) == env.game.rewards("score_delta")[2]


def test_a_copy_tries_another_reply_to_the_same_prompt():
    env = agents.TextEnv(players=2)
    env.reset(seed=0)
    one, two, again = (copy.deepcopy(env).step(reply) for reply in "121")
    assert one == again == env.step("1") != two


def test_its_transcript_has_the_outcome(tmp_path):
    env = agents.TextEnv(players=1)
    for reply, failed in ((last_move, False), (Script("1", then=lambda prompt: "Hmm."), True)):
        steps = played(env, reply)
        env.transcript.save(tmp_path / "game.jsonl")
        lines = list(map(json.loads, (tmp_path / "game.jsonl").read_text().splitlines()))
        assert [line["action"] for line in lines] == [
            info["action"] for *_, info in steps if info["action"]
        ]
        assert lines[0]["outcome"]["failed"] == failed
        assert lines[0]["outcome"]["score"] == env.game.scores()[0]


def test_gymnasiums_checker_accepts_it():
    check_env(agents.TextEnv(players=1), skip_render_check=True)


@pytest.mark.parametrize("options", [{"tries": 0}, {"fallback": "raise"}, {"log_lines": 999}])
def test_a_bad_option_is_named(options):
    with pytest.raises(an.AnachronyError, match=next(iter(options))):
        agents.TextEnv(**options)


def test_a_step_needs_a_reset():
    with pytest.raises(ResetNeeded):
        agents.TextEnv().step("1")


def test_a_truncated_game_is_not_saved_as_a_loss(tmp_path):
    env = agents.TextEnv(players=1, max_episode_steps=1)
    env.reset(seed=0)
    env.step("Move: 1")
    env.transcript.save(tmp_path / "game.jsonl")
    assert json.loads((tmp_path / "game.jsonl").read_text())["outcome"]["failed"]
