"""A user's project outside the checkout, in which Python runs as if our packages were installed."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
BOT = """
from dataclasses import dataclass

from agents.net import PLACE

@dataclass
class Bot:
    def act(self, game):
        return game.legal_actions()[PLACE]
"""
SCRIPT = ("-P", "-m", "anachrony_app")
"""Like the `anachrony` script, this leaves the working folder off Python's path."""


def make_project(folder, **more):
    files = {"agents/dqn.py": BOT, "agents/net.py": "PLACE = -1"} | more
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    return folder


def python(folder, *arguments, site=ROOT):
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    errors = [line for line in done.stderr.splitlines() if "anachrony: compiling" not in line]
    return done.returncode, done.stdout, errors
