"""A program that has run compiled code ends cleanly."""

import os
import subprocess
import sys

import pytest

# glibc then overwrites whatever is freed, so a late read of it crashes every time.
SPOILING_FREED_MEMORY = {
    "PYTHONMALLOC": "malloc",
    "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=255",
}
PROGRAMS = {
    "compile": "from anachrony_app.commands.compile import compile_ahead; compile_ahead()",
    "threads left running": """
import anachrony_env as an
batch = an.BatchEnv(num_games=512, threads=2)
batch.step(batch.random_actions())
""",
    "search": """
import agents
import anachrony_env as an
game = an.Game(an.GameConfig(players=2), seed=0)
game.step(agents.load("champion-search").act(game))
""",
}


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
def test_nothing_reads_freed_memory_at_exit(program):
    ended = subprocess.run(
        [sys.executable, "-c", program], env=os.environ | SPOILING_FREED_MEMORY, check=False
    )
    assert ended.returncode == 0
