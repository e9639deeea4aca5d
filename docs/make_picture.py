"""Draw `images/table.svg`: the middle of Era 5 in a four-player game. Run by `make docs`."""

from pathlib import Path

import agents
from anachrony_env import Game, GameConfig
from anachrony_env.render import table_svg
from anachrony_env.rules.vocabulary import Do

AGENT = "champion"


def main() -> None:
    game, agent = Game(GameConfig(players=4), seed=3), agents.load(AGENT, seed=0)
    turns = 0
    while turns < 11 and not game.is_over:
        game.step(agent.act(game))
        turns += game.state.era >= 5 and game.state.task.kind == Do.TURN
    file = Path(__file__).with_name("images") / "table.svg"
    file.write_text(table_svg(game, players=[AGENT] * 4), encoding="utf-8", newline="\n")
    print(file)


if __name__ == "__main__":
    main()
