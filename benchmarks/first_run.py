"""What `an.env()` does on an empty cache, while the engine compiles in the background.

python -m benchmarks.first_run
"""

import os
import subprocess
import sys
import tempfile
import time

import anachrony_env as an
from benchmarks.workloads import aec_steps, rate_of

SHORT_SCRIPT = """
import sys, time
import anachrony_env as an
began = time.time()
env = an.env(backend=sys.argv[1])
env.reset(seed=0)
env.step(env.last()[0]["action_mask"].argmax())
first_step = time.time() - began
time.sleep(1.5)  # so that the compiler is at work when the script ends
print(first_step, time.time())
"""
GIVE_UP_SECONDS = 600


def short_script(backend: str) -> tuple[float, float]:
    """The seconds from `an.env()` to the first step, and from the last line to the exit."""
    command = [sys.executable, "-c", SHORT_SCRIPT, backend]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    first_step, last_line = map(float, done.stdout.split())
    return first_step, time.time() - last_line


def long_script() -> None:
    alone = rate_of(aec_steps(an.env(backend="python")), 2)
    began, decisions, env = time.perf_counter(), 0, an.env()
    play = aec_steps(env)
    while env.unwrapped.game.backend == "python":
        decisions += play()
        if time.perf_counter() - began > GIVE_UP_SECONDS:
            sys.exit("The engine was not compiled.")
    waited = time.perf_counter() - began
    after = rate_of(play, 2)
    print(f"Compiled after {waited:.1f} s")
    print(f"Decisions a second: {decisions / waited:,.0f} before and {after:,.0f} after")
    print(f"With backend='python' and no compiler at work: {alone:,.0f}")


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(ANACHRONY_CACHE_DIR=cache, ANACHRONY_BACKGROUND_COMPILE="1")
        for backend in ("auto", "python"):
            first_step, leaving = short_script(backend)
            print(f"backend={backend!r}: first step in {first_step:.2f} s, exit in {leaving:.2f} s")
        long_script()


if __name__ == "__main__":
    main()
