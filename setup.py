"""The one build step that pyproject.toml cannot describe."""

from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithPresets(build_py):
    """Puts `configs/` inside `training`, since many projects have a `configs` of their own."""

    def run(self) -> None:
        super().run()
        self.copy_tree("configs", str(Path(self.build_lib, "training", "presets")))


setup(cmdclass={"build_py": BuildWithPresets})
