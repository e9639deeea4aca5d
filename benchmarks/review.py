"""How far a review can be trusted: `python -m benchmarks.review blunders`, and `totals`.

All games are solo games against the Chronossus. The play-outs that check a review are made through
`BatchEnv` and the judge's `act_batch`, so they share no luck and no code with its rollouts.
"""

import os
import subprocess
import sys
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import Annotated, NamedTuple

import numpy as np
import typer

import agents
from agents.matches.luck import JUDGE
from agents.measuring.statistics.estimates import Estimate, mean
from agents.reviewing.run import ROLLOUTS
from agents.reviewing.tables import with_interval
from anachrony_env import BatchEnv, Game, GameConfig
from anachrony_env.records import GameRecord

CONFIG = GameConfig(1, opponent="chronossus")
FIRST_SEED = 20_000
BLUNDER = 4.0, 6.0
"""The VP that a planted blunder costs by play-outs."""
PLAYERS = ("champion-policy-v1", "heuristic")

app = typer.Typer()
Players = Annotated[list[str] | None, typer.Option(help="Who is reviewed. It may be repeated.")]


class Seconds(NamedTuple):
    """From a command's start to its end."""

    elapsed: float
    cpu: float


def cost(judge: agents.Agent, game: Game, move: int, best: int, count: int, seed: int) -> Estimate:
    """What `best` gains over `move`, when the judge plays each out so many times."""
    worlds = [game.determinize(0, seed * count + world) for world in range(count)]
    for world in worlds:
        world.state.manual_chance = False
    batch = BatchEnv.from_games(worlds * 2)
    batch.step(np.repeat([best, move], count))
    while (batch.seats >= 0).any():
        batch.step(judge.act_batch(batch))
    margins = batch.rewards("margin")[:, 0]
    return mean(list(enumerate((margins[:count] - margins[count:]).tolist())))


def played_on(player: agents.Agent, game: Game) -> list[int]:
    game = game.clone()
    actions = []
    while not game.is_over:
        actions.append(player.act(game))
        game.step(actions[-1])
    return actions


def with_a_blunder(
    judge: agents.Agent, player: agents.Agent, seed: int, playouts: int
) -> tuple[GameRecord, int]:
    """A game of the player with a blunder at a random move, and that move's place among its own."""
    rng = np.random.default_rng(seed)
    actions = played_on(player, Game(CONFIG, seed))
    for place in rng.permutation(len(actions)).tolist():
        game = Game(CONFIG, seed)
        for action in actions[:place]:
            game.step(action)
        move = int(rng.choice(game.legal_actions()))
        best = judge.act(game)
        # A few play-outs weed out most moves. The judge's own values have no say in the choice.
        for count, slack in ((playouts // 16, 2.0), (playouts, 0.0)):
            if move == best:
                break
            loss = cost(judge, game, move, best, count, int(rng.integers(2**40))).value
            if not BLUNDER[0] - slack <= loss <= BLUNDER[1] + slack:
                break
        else:
            game.step(move)
            whole = [*actions[:place], move, *played_on(player, game)]
            return GameRecord.from_actions(CONFIG, seed, whole, [player.name]), place
    raise SystemExit(f"no move of seed {seed} costs 5 VP")


def by_the_command(record: GameRecord, judge: str, threads: int) -> tuple[agents.Review, Seconds]:
    with TemporaryDirectory() as folder:
        record.save(game := Path(folder, "game.json"))
        options = ["--agent", judge, "--threads", str(threads), "--save", f"{folder}/review.json"]
        command = [sys.executable, "-m", "anachrony_app", "review", str(game), *options]
        before = os.times()
        subprocess.run(command, check=True, capture_output=True)
        *_, user, system, elapsed = np.subtract(os.times(), before)
        return agents.Review.load(options[-1]), Seconds(elapsed, cpu=user + system)


@app.command()
def blunders(
    judge: str = JUDGE,
    player: Players = None,
    games: int = 50,
    playouts: int = 128,
    checked: int = 2,
    threads: int = 2,
) -> None:
    """Plants a blunder in each game. It checks `checked` of each game's other listed mistakes."""
    arbiter = agents.load(judge)
    for name in player or PLAYERS:
        is_found, is_real, seconds, listed = [], [], [], []
        for seed in range(FIRST_SEED, FIRST_SEED + games):
            record, place = with_a_blunder(arbiter, agents.load(name, seed), seed, playouts)
            review, took = by_the_command(record, judge, threads)
            blunder = review.moves[place]
            rank = sum(move.loss >= blunder.loss for move in review.moves)
            others = [move for move in review.mistakes if move != blunder]
            positions = [game for game, _ in record.replay()]
            for index in np.random.default_rng(seed).permutation(len(others))[:checked]:
                move = others[index]
                game = positions[move.number - 1]
                ids = {game.action_name(action): action for action in game.legal_actions()}
                loss = cost(arbiter, game, ids[move.played], ids[move.best], playouts, seed)
                is_real.append(loss.value > 0)
                print(f"    listed at {with_interval(move)}, and played out at {loss.value:.1f}")
            print(f"  seed {seed}: the blunder is number {rank}, at {blunder.loss:.1f}", flush=True)
            is_found.append(rank <= 3)
            seconds.append(took)
            listed.append(len(others))
        print(f"{name}: the blunder is among the three worst in {sum(is_found)} of {games} games")
        print(f"{name}: {sum(is_real)} of {len(is_real)} listed mistakes are real losses")
        print(f"{name}: {fmean(listed):.1f} other mistakes are listed a game")
        for kind, times in zip(Seconds._fields, zip(*seconds, strict=True), strict=True):
            print(f"{name}: {median(times):.1f} {kind} seconds a review, at most {max(times):.1f}")


@app.command()
def totals(
    judge: str = JUDGE,
    player: Players = None,
    games: int = 100,
    rollouts: int = ROLLOUTS,
    deficit_games: int = 2000,
    threads: int = 2,
) -> None:
    """Compares each player's loss a game with its paired deficit to the judge."""

    def margins(name: str, count: int) -> list[int]:
        batch = BatchEnv.from_games(Game(CONFIG, FIRST_SEED + game) for game in range(count))
        agent = agents.load(name)
        while (batch.seats >= 0).any():
            batch.step(agent.act_batch(batch))
        return list(batch.rewards("margin")[:, 0])

    judges_margins = margins(judge, deficit_games)
    for name in player or PLAYERS:
        behind = np.subtract(judges_margins, margins(name, deficit_games))
        deficit = mean(list(enumerate(behind.tolist())))
        records = [
            GameRecord.from_actions(
                CONFIG, seed, played_on(agents.load(name, seed), Game(CONFIG, seed)), [name]
            )
            for seed in range(FIRST_SEED, FIRST_SEED + games)
        ]
        review = agents.review(records, judge, rollouts=rollouts, threads=threads)
        loss = review.players[name].loss
        print(f"{name}: loses {with_interval(loss)}; its deficit is {with_interval(deficit)}")


if __name__ == "__main__":
    app()
