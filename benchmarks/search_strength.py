"""What each search gains over its network alone: `python -m benchmarks.search_strength NETWORK...`.

The gain is in the final lead over the mean of the other seats. In solo, the search and the network
alone play the same seeds against the Expert Chronobot. Otherwise the search takes each seat in
turn, and the network alone takes the others. The luck is taken out of each lead.
"""

from typing import Annotated

import typer

import agents
from agents.measuring import RunOptions
from anachrony_env import GameConfig

NETWORKS = ("champion", "champion-policy")
SEARCHES = {"rollout": agents.RolloutSearch, "tree": agents.TreeSearch}


def gain(search: agents.Search, players: int, games: int, threads: int | None) -> str:
    alone = search.player
    options: RunOptions = {"threads": threads, "adjust_luck": True}
    if players == 1:
        results = agents.solo(search, alone, games=games, difficulties="expert", **options)
        lead = results.difference(search.name, alone.name, measure="margin", adjust_luck=True)
    else:
        results = agents.arena(search, alone, config=GameConfig(players), games=games, **options)
        lead = results.mean_margin(search.name, adjust_luck=True)
    if results.failures:
        raise SystemExit(f"{search.name} failed: {results.failures[0].error}")
    wins = results.win_rate(search.name).value
    milliseconds = results.milliseconds_per_move()[search.name]
    return (
        f"{lead.value:+.1f} ({lead.low:+.1f} to {lead.high:+.1f}) | {wins:.1%} | {milliseconds:.1f}"
    )


def main(
    networks: Annotated[list[str] | None, typer.Argument(help="As for agents.load.")] = None,
    search: Annotated[list[str] | None, typer.Option(help="rollout or tree.")] = None,
    players: Annotated[list[int] | None, typer.Option()] = None,
    simulations: Annotated[list[int] | None, typer.Option()] = None,
    games: int = 400,
    threads: int | None = None,
) -> None:
    """Each option but the last two can be given several times."""
    if unknown := set(search or ()) - SEARCHES.keys():
        raise typer.BadParameter(f"--search is rollout or tree, not {unknown.pop()}")
    print("| Network | Search | Players | Simulations | Gain in VP (95%) | Wins | ms a move |")
    print("|---" * 7 + "|")
    for name in networks or NETWORKS:
        network = agents.load(name)
        for kind in search or SEARCHES:
            for seats in players or (1, 2, 4):
                for budget in simulations or (8, 32, 128):
                    cells = gain(SEARCHES[kind](network, budget), seats, games, threads)
                    print(f"| `{name}` | {kind} | {seats} | {budget} | {cells} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
