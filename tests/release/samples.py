"""What becomes of each stored file when it is taken up again, through public names only.

`samples-ae43ff0.json` is what this module printed on that release, which also wrote the files.
"""

import gzip
import html
import json
import pickle
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import warnings
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import numpy as np
from safetensors.numpy import load_file

import agents
import anachrony_env as an
from anachrony_env.records import GameRecord
from tests.release import digests

SAMPLES = Path(__file__).parents[1] / "samples"
LEARNERS = ("ppo", "td")
PICKLES = ("game-solo", "game-everything", "game-chance", "aec", "batch")


def positions():
    """Each has a `position` from `Game.to_json`, and the digest of how the release `played` on."""
    with gzip.open(SAMPLES / "positions-v1.jsonl.gz", "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def unpack_run(learner, parent):
    """A run that Ctrl-C stopped half way. Most hidden units began at zero, so it packs small."""
    folder = Path(parent) / f"{learner}-run"
    folder.mkdir()
    with tarfile.open(SAMPLES / f"run-{learner}-v1.tar.xz") as archive:
        for member in archive:
            (folder / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    return folder


def resume_run(folder):
    import training

    before = load_file(folder / "weights.safetensors")
    config = training.load_config(folder / "config.toml")
    result = training.train(config, out=folder, resume=True, quiet=True)
    after = load_file(folder / "weights.safetensors")
    _, *rows = map(json.loads, (folder / "metrics.jsonl").read_text("utf-8").splitlines())
    return {
        "steps": result.steps,
        "win_rates": [[row.path, row.win_rate] for row in result.paths],
        "rounds": [{k: v for k, v in row.items() if not k.startswith("time/")} for row in rows],
        # How far each array moved depends on the optimiser's state as well as on the games.
        "moved": {name: float(np.abs(after[name] - before[name]).sum()) for name in sorted(before)},
    }


def value_opinions(folder):
    agent = agents.load(folder / "weights.safetensors")
    return digests.opinions(agent, an.GameConfig(players=2))


def policy_opinions(folder):
    agent, chooser = agents.load(folder), digests.Chooser("policy")
    game, found = an.Game(an.GameConfig(players=3, board_side="B"), seed=0), []
    for step in range(100):
        if step % 20 == 0:
            found.append({str(move): odds for move, odds in agent.action_values(game).items()})
        game.step(chooser.act(game))
    return found


def continue_pickle(name):
    thing = pickle.loads(gzip.decompress((SAMPLES / "pickles-v1" / f"{name}.pkl.gz").read_bytes()))
    if name == "batch":
        return digests.play_batch(thing, 400)
    if name == "aec":
        rest = digests.play_aec(thing)
        thing.reset()
        return f"{rest} {digests.play_aec(thing)}"
    return digests.play_on(thing)


class Browser:
    """A person at the pages, who knows only what they show."""

    def __init__(self, address):
        self.address, self.opener = address, build_opener(ProxyHandler({}))
        self.open("")

    def open(self, route, data=None):
        with self.opener.open(self.address + route, data, timeout=300) as answer:
            self.page = answer.read().decode()
        return self.page

    def post(self, route, **fields):
        hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', self.page))
        return self.open(route, urlencode(hidden | fields, doseq=True).encode())

    def legal_actions(self):
        names = re.findall('name="move" value="(.*?)"', self.page)
        return sorted({an.action_id(html.unescape(name)) for name in names})

    def play(self, chooser):
        self.post("move", move=an.action_name(chooser.act(self)))


@contextmanager
def table(*arguments):
    """`anachrony play` on a free port of this computer."""
    command = [sys.executable, "-m", "anachrony_app", "play", "--no-browser", "--port", "0"]
    command += map(str, arguments)
    # From there, the server runs the same copy of the package as this process.
    root = Path(an.__file__).parents[1]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=root) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())
            assert address, "the table did not start"
            yield Browser(address[0])
        finally:
            server.terminate()


def resume_browser_game(parent):
    save = shutil.copy(SAMPLES / "browser-game-v1.json", Path(parent) / "game.json")
    chooser = digests.Chooser("browser")
    with table("--save", save) as browser:
        offered = browser.legal_actions()
        while browser.legal_actions():
            browser.play(chooser)
    record, saved = GameRecord.load(save), json.loads(save.read_text("utf-8"))
    return {
        "offered": offered,
        "players": saved["players"],
        "moves": str(digests.Digest().add(saved["moves"])),
        "scores": record.last_position().scores(),
    }


def everything(parent):
    runs = {learner: unpack_run(learner, parent) for learner in LEARNERS}
    return {
        "value": value_opinions(runs["td"]),
        "policy": policy_opinions(runs["ppo"]),
        "runs": {learner: resume_run(folder) for learner, folder in runs.items()},
        "pickles": {name: continue_pickle(name) for name in PICKLES},
        "browser": resume_browser_game(parent),
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", an.StandInWarning)
    with tempfile.TemporaryDirectory() as scratch:
        print(digests.as_json(everything(scratch), depth=4))
