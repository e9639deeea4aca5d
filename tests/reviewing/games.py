"""Games whose mistakes are known."""

from functools import cache

import agents
from agents.matches.luck import JUDGE
from anachrony_env import Game, GameConfig
from anachrony_env.records import GameRecord

SOLO = GameConfig(1, opponent="chronossus")


def play(game, player, until=lambda game: False):
    """Plays on in `game`, and returns the actions."""
    agent, actions = agents.load(player), []
    while not game.is_over and not until(game):
        actions.append(agent.act(game))
        game.step(actions[-1])
    return actions


def is_turn_in(era):
    return lambda game: game.era == era and "pass" in map(game.action_name, game.legal_actions())


@cache
def with_a_wasted_era(name="me"):
    """The judge plays well, but passes Era 5 away. Gives the record, and that move's number."""
    game = Game(SOLO, 1)
    before = play(game, JUDGE, until=is_turn_in(5))
    game.step("pass")
    record = GameRecord.from_actions(SOLO, 1, [*before, "pass", *play(game, JUDGE)], [name])
    return record, len(GameRecord.from_actions(SOLO, 1, before).moves) + 1


def opening(seed, players=("me",), moves=3):
    """It is quick to review, since little has been played."""
    config = SOLO if len(players) == 1 else GameConfig(len(players))
    return GameRecord.from_actions(
        config, seed, play(Game(config, seed), "random")[:moves], players
    )
