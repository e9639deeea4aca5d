"""The CPU time of every public call and command: `python -m benchmarks.interfaces [FOLDER]`.

The small input is the base game for two, with 8 games in a batch and 24 in a measurement. The large
one is the game for four with all modules, with 1,024 and 192. Given another checkout, the two take
turns, and a ratio is its time over this one's. Run `anachrony compile` in both first.
Each of the `--groups` takes up to about a minute.
"""

import argparse
import gc
import os
import re
import runpy
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from math import isnan, nan
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

FRAME = "render.table_pixels(next(frames))"
SPIEL_STEP = "spiel_steps()"
"""It is timed for each decision, with the chance moves between them."""

GAME = """
    an.GameConfig.from_dict(config.to_dict())
    config.replace(board_side="B")
    an.layout(config).view(game.observe(0), "seats.0.passed")
    an.action_table(config)
    an.card_table(config)
    an.action_id(an.action_name(move))
    an.Game(config, 0)
    game.clone().step(move)
    game.legal_actions(), game.action_mask()
    game.observe(0)
    game.observe(0, "features")
    game.key()
    game.determinize(0, 1)
    game.scores(), game.winners(), game.win_shares(), game.rewards()
    game.score_sheet()
    game.to_json()
    game.save(fresh())
    an.Game.from_json(new_position())
    an.Game.load(position)
    repickled(game)
    records.GameRecord.from_actions(config, 0, actions)
    record.save(fresh())
    records.GameRecord.load(record_file)
    list(record.replay())
    record.resume()
    render.table_text(game)
    render.table_svg(game)
    render.table_png(game)
    words.decision_text(game), words.grouped_moves(game)
    words.move_text(game, move), words.move_help(game, move), words.move_place(game, move)
    an.GameLog().add(game, move)
    log.describe(game, move)
    log.log_text(record)
"""
ENVIRONMENTS = """
    an.env(config)
    env.reset(seed=0), env.last(), env.state()
    env.reset(options={"position": position_text})
    an.parallel_env(config)
    parallel_env.reset(seed=0)
    gymnasium.make("Anachrony/Seat-v0", config=config).reset(seed=0)
    gymnasium.make_vec("Anachrony/Seat-v0", size, config=config).reset(seed=0)
    sb3.AnachronyVecEnv(size, config).reset()
    an.BatchEnv(config, size)
    batch.step(batch.random_actions())
    batch.observe()
    batch.game(0)
    an.BatchEnv.from_games([game] * size)
    batch.scores(), batch.rewards(), batch.paths()
    batch.score_sheets()
    batch.keys()
    batch.put(every, batch.take(every))
    batch.determinize(0)
    batch.expand()
    batch.afterstates()
    batch.snapshot()
    batch.restore(snapshot)
    repickled(batch)
    repickled(spiel)
    state.clone()
    state.information_state_string(0)
    state.observation_string(0)
    state.resample_from_infostate(state.current_player(), lambda: 0.5)
    repickled(state)
    str(state)
"""
AGENTS = """
    agents.load("heuristic")
    agents.load("champion")
    agents.load("champion-policy")
    agent("random").act(game)
    agent("greedy").act(game)
    agent("heuristic").act(game)
    agent("champion").act(game)
    agent("champion-policy").act(game)
    agent("champion").action_values(game)
    agent("champion").win_chances(game)
    agent("heuristic").act_batch(batch)
    agent("champion-policy").act_batch(batch)
    agents.RolloutSearch(agent("champion"), simulations=8).act_batch(batch)
    agents.TreeSearch(agent("champion-policy"), simulations=8).act_batch(batch)
    agents.AfterstateAgent(agent("champion")).act_batch(batch)
    agents.TextAgent(lambda prompt: game.action_name(move)).act(game)
    agents.arena("random", "greedy", config=config, games=games)
    agents.study("random", config=config, games=games)
    agents.solo("random", games=games)
    agents.ladder("random", games=games // 4)
    agents.export("random", out=fresh(), config=config, games=games, progress=False)
    list(dataset)
    sum(1 for _ in rows.ShuffledRows(dataset))
    results.win_rate("greedy"), results.mean_score("greedy"), results.mean_margin("greedy")
    results.difference("heuristic", "greedy")
    results.ratings()
    results.to_markdown()
    results.save(fresh().with_suffix(".json"))
    type(results).load(results_file)
    results.save_csv(fresh().with_suffix(".csv"))
    results.save_html(fresh().with_suffix(".html"))
"""
TRAINING = """
    training.load_config("quick")
    training.Collector(agent("champion-policy"), config, size)
    collector.collect(moves=8)
    evaluation.evaluate(agent("heuristic"), agent("random"), [config], None, games // 4, 0)
    checkpoint.save(checkpoint_file)
    type(checkpoint).load(checkpoint_file)
"""
TABLE = """
    table.resume()
    page("/")
    page("/new")
    page("/hint", {})
    page("/move", {"move": an.action_name(move)}), page("/undo", {})
"""
COMMANDS = """
    anachrony --version
    anachrony compile
    anachrony components
    anachrony replay {record_file}
    anachrony play --terminal --new --save {out} {flags}
    anachrony solo random --games {games}
    anachrony arena random greedy --games {games} {flags}
    anachrony study random --games {games} {flags} --html {out}.html
    anachrony export random --games {games} {flags} --out {out}
    anachrony soak --games {games}
    anachrony train quick --steps {size} --set evaluation.final_games_per_path=1 --out {out}
"""
GROUPS = {
    "targets": f"{FRAME}\n{SPIEL_STEP}",
    "game": GAME,
    "environments": ENVIRONMENTS,
    "agents": AGENTS,
    "training": TRAINING,
    "table": TABLE,
    "commands": COMMANDS,
}
TURNS = {FRAME: (5, 0.8), SPIEL_STEP: (11, 0.05)}
"""How many turns, and of how many seconds. The frames' turns cover a whole game."""
USUAL_TURNS = (2, 0.01)

Ask = Callable[[str], str]


def _command_seconds(command: str, inputs: Any) -> float:
    inputs.out = inputs.fresh()
    arguments = [word.format_map(inputs) for word in command.split()[1:] if word != "{flags}"]
    arguments += inputs.flags.split() * ("{flags}" in command)
    before = os.times()
    subprocess.run(
        [sys.executable, "-m", "anachrony_app", *arguments],
        input=b"quit\n",
        capture_output=True,
        check=True,
    )
    after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def _turn(call: str, inputs: Any, seconds: float) -> tuple[float, int]:
    """The CPU time of a turn, and how many calls it had."""
    if call.startswith("anachrony "):
        return _command_seconds(call, inputs), 1
    code = compile(call, call, "eval")
    names = {name: inputs[name] for name in re.findall(r"(?<![.\w])\w+", call) if name in inputs}
    gc.freeze()  # or some turn would pay for a look through all of torch's objects
    began, calls, burst = time.process_time(), 0, 1
    while (spent := time.process_time() - began) < seconds or not calls:
        # Reading the clock takes longer than some of the calls.
        burst = 2 * burst if calls and spent < seconds / 20 else burst
        for _ in range(burst):
            answer = eval(code, names)
            calls += answer if call == SPIEL_STEP else 1
    return spent, calls


def serve() -> None:
    """Answer each line of standard input, a size, some seconds and a call, with its `_turn`."""
    warnings.simplefilter("ignore")
    answers, sys.stdout = sys.stdout, sys.stderr
    # By its path, because `benchmarks` is the other checkout's package in that one's process.
    kind = runpy.run_path(str(Path(__file__).with_name("interface_inputs.py")))["Inputs"]
    with TemporaryDirectory() as small, TemporaryDirectory() as large:
        inputs = {"small": kind(False, Path(small)), "large": kind(True, Path(large))}
        for line in sys.stdin:
            size, seconds, call = line.strip().split(" ", 2)
            try:
                answer = _turn(call, inputs[size], float(seconds))
            except Exception as error:  # Another checkout may lack the call.
                print(f"{Path.cwd().name}: {call}: {error!r:.200}")
                answer = nan, 1
            print(*answer, file=answers, flush=True)


def _seconds(checkouts: Sequence[Ask], call: str, size: str) -> list[float]:
    """Each checkout's time for one call. All but a command follow one call that is not timed."""
    turns, seconds = TURNS.get(call, USUAL_TURNS)
    if call.startswith("anachrony "):
        turns = 1
    elif call != FRAME:  # whose first drawing of each mark counts
        for ask in checkouts:
            ask(f"{size} 0 {call}")
    spent, calls = [0.0] * len(checkouts), [0] * len(checkouts)
    for _ in range(turns):
        for place, ask in enumerate(checkouts):
            answer = ask(f"{size} {seconds} {call}").split()
            spent[place] += float(answer[0])
            calls[place] += int(answer[1])
        if min(spent) > 10 * turns * seconds:
            break
    return [each / count for each, count in zip(spent, calls, strict=True)]


def _cell(here: float, there: float = nan) -> str:
    shown = f"{here * 1e6:,.1f} µs" if here < 1e-3 else f"{here * 1e3:,.1f} ms"
    return f"{shown:>12}" + (" " * 8 if isnan(there) else f"{there / here:7.2f}x")


def main() -> None:
    from benchmarks.checkouts import served  # which another checkout may lack

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, nargs="?", help="a checkout of another commit")
    parser.add_argument("--groups", nargs="+", choices=GROUPS, default=list(GROUPS))
    parser.add_argument("--only", default="", help="time only the calls that have this text")
    given = parser.parse_args()
    folders = filter(None, [Path(__file__).parent.parent, given.other])
    with ExitStack() as stack:
        checkouts = [stack.enter_context(served(__file__, f, OMP_NUM_THREADS="1")) for f in folders]
        print(f"{'Small':>12}{'Large':>20}{'':10}Call")
        for group in given.groups:
            for call in filter(None, map(str.strip, GROUPS[group].splitlines())):
                if given.only in call:
                    # The targets are for the large input, and a command without input runs once.
                    is_sized = "{" in call if group == "commands" else group != "targets"
                    small = _cell(*_seconds(checkouts, call, "small")) if is_sized else " " * 20
                    print(
                        f"{small}{_cell(*_seconds(checkouts, call, 'large'))}  {call}", flush=True
                    )


if __name__ == "__main__":
    main()
