"""What a reader must know about a result is part of it, in every format."""

import csv
import json
from html import unescape

import pytest

import agents
import anachrony_env as an
from agents.measuring import FailureWarning, Results
from tests.measuring import bots


def in_every_format(results, folder):
    """The results as each format gives them, after they were saved and loaded again."""
    loaded = Results.load(results.save(folder / "r.json"))
    assert loaded == results
    rows = csv.DictReader(loaded.save_csv(folder / "g.csv").read_text("utf-8").splitlines())
    table = next(iter(loaded.tables.values()))
    return [
        str(loaded),
        str(table),
        *(text.replace("\\", "") for text in (loaded.to_markdown(), table.to_markdown())),
        *(text.replace("\\", "") for text in (loaded.to_latex(), table.to_latex())),
        " ".join(json.loads(loaded.to_json())["caveats"]),
        unescape(loaded.save_html(folder / "r.html").read_text("utf-8")),
        *(row["caveats"] for row in rows),
    ]


class Provincial(bots.FallsBack):
    fallbacks = None

    def caveats(self, config):
        return ("it never met the Chronossus",) * (config.opponent == "chronossus")


def test_an_agents_caveat_is_given_once_with_the_setups_that_it_concerns(tmp_path):
    results = agents.ladder(Provincial(), "random", rungs=[1, 4, 5], games=2)
    caveat = "model, in setup rung 4, rung 5: it never met the Chronossus"
    assert results.caveats() == [caveat]
    assert all(caveat in text for text in in_every_format(results, tmp_path))
    assert agents.solo(Provincial(), games=1).caveats() == []


@pytest.mark.filterwarnings("ignore::anachrony_env.StandInWarning")
def test_stand_ins_are_named_in_every_format(tmp_path):
    config = an.GameConfig(2, modules=["pioneers"])
    texts = in_every_format(agents.study("random", config=config, games=1), tmp_path)
    assert all("stand-in values" in text and "base_power" in text for text in texts)


def test_a_network_outside_its_training_is_a_caveat(tmp_path):
    config = an.GameConfig(1, opponent="chronossus")
    with pytest.warns(UserWarning, match="another opponent"):
        results = agents.solo("champion-v1", config=config, games=1)
    assert all("another opponent" in text for text in in_every_format(results, tmp_path))


@pytest.mark.filterwarnings("ignore::agents.measuring.FailureWarning")
def test_a_model_that_gives_no_readable_reply_fails_its_games(tmp_path):
    with pytest.warns(agents.ReplyWarning):
        results = agents.solo(agents.TextAgent(lambda prompt: "hmm", tries=1), games=1)
    assert (results.games, len(results.failures)) == ((), 1)
    assert all("text chose 0.0%" in text for text in in_every_format(results, tmp_path))


def test_a_name_keeps_its_joined_emoji(tmp_path):
    agent = agents.load("random")
    agent.name = "\N{WOMAN}\N{ZERO WIDTH JOINER}\N{ROCKET}"
    file = agents.solo(agent, games=1).save(tmp_path / "r.json")
    assert Results.load(file).agents == (agent.name,)


@pytest.mark.parametrize("batch_size", [1, 8])
def test_the_share_of_an_agents_own_moves_is_in_every_format(tmp_path, batch_size):
    results = agents.arena(bots.FallsBack(3), bots.Last(), games=2, batch_size=batch_size)
    moves = [s.counts["moves"] for game in results.games for s in game.seats if s.agent == "model"]
    share = 1 - 6 / sum(moves)
    assert all(f"model chose {share:.1%}" in text for text in in_every_format(results, tmp_path))
    model, rival = results.tables["by_agent"].to_data()
    assert (model["own_moves"]["value"], rival["own_moves"]) == (pytest.approx(share), None)
    first, _ = csv.DictReader((tmp_path / "g.csv").read_text("utf-8").splitlines())
    assert float(first["seat0_own_moves"]) == pytest.approx(1 - 3 / moves[0])
    assert (first["seat0_fallbacks"], first["seat1_fallbacks"]) == ("3", "")


def test_a_game_fails_if_more_than_a_tenth_of_a_seats_moves_were_fallbacks(tmp_path):
    (game,) = agents.solo(bots.FallsBack(), games=1).games
    moves = game.seats[0].counts["moves"]
    assert not agents.solo(bots.FallsBack(moves // 10), games=1).failures
    with pytest.warns(FailureWarning):
        results = agents.solo(bots.FallsBack(moves // 10 + 1), games=1)
    assert (results.games, results.win_rate().value, results.mean_score().value) == ((), 0, -300)
    cause = f"{moves // 10 + 1} of its {moves} moves were fallbacks"
    assert all(cause in text for text in in_every_format(results, tmp_path))


@pytest.mark.filterwarnings("ignore::agents.measuring.FailureWarning")
def test_every_agent_that_fell_back_too_often_loses():
    results = agents.arena(bots.FallsBack(30), bots.FallsBack(999), "random", games=3)
    assert [results.win_rate(name).value for name in results.agents] == [0, 0, 1]
    assert {failure.agent for failure in results.failures} == {"model #2"}
