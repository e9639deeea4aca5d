"""What a text agent sends in a game, and how much of it a provider's cache of prefixes holds.

    python -m benchmarks.prompt_sizes --player heuristic --games 8

A built-in agent stands in for the model, so that the games are the same for every wording.
"""

import argparse
from itertools import pairwise
from os.path import commonprefix

import agents
import anachrony_env as an


def prompts_of(player: agents.Agent, game: an.Game) -> list[str]:
    """Those of the first seat."""
    prompts = []

    def ask(prompt: str) -> str:
        prompts.append(prompt)
        return an.action_name(player.act(game))

    agent = agents.TextAgent(ask, fallback="raise")
    log = an.GameLog()
    while not game.is_over:
        mover = player if game.seat else agent
        log.tell(mover, game.seat)
        action = mover.act(game)
        log.add(game, action)
        game.step(action)
    return prompts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--player", default="heuristic")
    parser.add_argument("--players", type=int, default=1)
    parser.add_argument("--games", type=int, default=8)
    options = parser.parse_args()
    config = an.GameConfig(players=options.players)
    calls = sent = cached = 0
    for seed in range(options.games):
        prompts = prompts_of(agents.load(options.player, seed=seed), an.Game(config, seed))
        calls += len(prompts)
        sent += sum(map(len, prompts))
        cached += sum(map(len, map(commonprefix, pairwise(prompts))))
    print(f"{calls / options.games:.0f} prompts and {sent / options.games:,.0f} characters a game")
    print(f"{sent / calls:,.0f} a prompt, of which {cached / calls:,.0f} start the one before too")


if __name__ == "__main__":
    main()
