"""Builds the wheel, installs it outside the checkout, and plays and trains with it, compiled.

It tests the Python that runs it, and needs only the standard library. Packages that this Python
already has are used as they are, so a CPU build of torch installed there saves a large download.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EVALUATION = "evaluation = { games_per_path = 2, final_games_per_path = 2 }"
RUNS = {
    "ppo": 'learner = "ppo"\nsteps = 2000\ngame = { players = 2 }\nppo = { num_games = 16 }',
    "td": 'learner = "td"\nsteps = 32\ngame = { players = 2 }',
}
REPORT = """
import platform, sys
from importlib.metadata import version
import agents, anachrony_app, anachrony_env, training
for package in (agents, anachrony_app, anachrony_env, training):
    assert package.__file__.startswith(sys.prefix), f"not from the wheel: {package.__file__}"
versions = (f"{name} {version(name)}" for name in ("numba", "numpy", "torch"))
print(f"Python {platform.python_version()}", platform.platform(), *versions, sep=", ")
"""


def check(folder: Path) -> None:
    settings = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    settings["ANACHRONY_CACHE_DIR"] = str(folder / "cache")
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")

    def run(program: str, *arguments: str) -> None:
        if subprocess.run([scripts / program, *arguments], cwd=folder, env=settings).returncode:
            sys.exit(f"failed: {program} {' '.join(arguments)}")

    # A copy, because files left in build/ by an earlier build would go into the wheel.
    leftovers = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "runs")
    shutil.copytree(ROOT, folder / "source", ignore=leftovers)
    venv.create(folder / "venv", system_site_packages=True, symlinks=os.name != "nt", with_pip=True)
    run("pip", "wheel", "--quiet", "--no-deps", "./source")
    (wheel,) = folder.glob("*.whl")
    run("pip", "install", "--quiet", "--ignore-installed", "--no-deps", wheel.name)
    run("pip", "install", "--quiet", f"{wheel.name}[train]")

    run("anachrony", "solo", "champion", "--games", "8")
    for learner, config in RUNS.items():
        (folder / f"{learner}.toml").write_text(f"{config}\n{EVALUATION}\n", encoding="utf-8")
        run("anachrony", "train", f"{learner}.toml")
        if not (folder / "runs" / learner / "weights.safetensors").exists():
            sys.exit(f"failed: the {learner} run saved no weights")
    if not any((folder / "cache").glob("engine-*.unit")):
        sys.exit("failed: the engine was not compiled")
    run("python", "-c", REPORT)
    print("The wheel plays and trains.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="anachrony-wheel-") as name:
        check(Path(name).resolve())
