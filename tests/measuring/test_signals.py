"""Real processes, which must end when told to, with their finished games kept."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from agents.measuring import Dataset, Results

ROOT = Path(__file__).parents[2]
PATIENCE = 120
"""Far less than any of these runs would take if it were not stopped."""
# A job that a shell runs in the background ignores Ctrl-C.
PRELUDE = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
COMMAND = "from anachrony_app.cli import main; main()"

pytestmark = pytest.mark.skipif(os.name != "posix", reason="sends signals")


def stopped(folder, code, line="", by=signal.SIGINT):
    """Run Python, signal it once the file `hanging` is there, and give its status and output."""
    arguments = line.replace("bots:", "tests.measuring.bots:").split()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command, env = [sys.executable, "-c", PRELUDE + code, *arguments], {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(command, cwd=folder, env=os.environ | env, **pipes) as process:
        try:
            while not (folder / "hanging").exists() and process.poll() is None:
                time.sleep(0.02)
            if by:
                time.sleep(0.3)
                process.send_signal(by)
            printed = process.communicate(timeout=PATIENCE)[0]
        finally:
            process.kill()
    return process.returncode, printed


@pytest.mark.parametrize(
    ("line", "by"),
    [
        ("solo bots:Ponders --threads 1", signal.SIGINT),
        ("solo bots:Ponders --threads 2", signal.SIGTERM),
        ("solo bots:Sleeps --threads 2", signal.SIGINT),
        ("arena random bots:Spins --threads 2", signal.SIGTERM),
        (
            "solo bots:SpinsOnABatch --opponent chronossus --games 15 --batch-size 8 --threads 1",
            signal.SIGINT,
        ),
        ("study bots:Spins --players 1 --threads 2 --time-limit 9999", signal.SIGINT),
    ],
)
def test_a_signal_ends_a_hung_run_and_keeps_its_games(tmp_path, line, by):
    status, printed = stopped(tmp_path, COMMAND, f"{line} --save r.json --csv g.csv", by)
    results = Results.load(tmp_path / "r.json")
    assert (status, results.failures, "Traceback" in printed) == (130, (), False)
    assert len((tmp_path / "g.csv").read_text().splitlines()) == len(results.games) + 1 > 1


def test_sigterm_keeps_an_exports_games(tmp_path):
    line = "export bots:Sleeps --players 1 --out data --threads 2"
    assert stopped(tmp_path, COMMAND, line, signal.SIGTERM)[0] == 130
    assert Dataset(tmp_path / "data").manifest.games > 0


def test_sigterm_ends_a_soak_with_its_report(tmp_path):
    note = "import rich.progress as p; p.Progress.advance = lambda *_: open('hanging', 'w').close()"
    line = "soak --opponent revised_chronobot --threads 1"
    status, printed = stopped(tmp_path, f"{note}\n{COMMAND}", line, signal.SIGTERM)
    assert (status, "\n0 failures" in printed, printed.startswith("0 games")) == (130, True, False)


@pytest.mark.parametrize(("name", "games"), [("mcts@1000000", 2), ("mcts", 200_000)])
def test_ctrl_c_ends_a_long_act_batch(tmp_path, name, games):
    code = f"""import agents, anachrony_env as an
agent, batch = agents.load("{name}"), an.BatchEnv(num_games={games})
agents.load("greedy").act(batch.game(0))
open("hanging", "w").close()
agent.act_batch(batch)"""
    assert stopped(tmp_path, code)[1].endswith("KeyboardInterrupt\n")


def test_the_process_ends_though_a_timed_out_bot_sleeps_on(tmp_path):
    line = "solo bots:Sleeps --games 4 --time-limit 1 --save r.json"
    assert stopped(tmp_path, COMMAND, line, by=None)[0] == 1
    assert len(Results.load(tmp_path / "r.json").games) == 3
