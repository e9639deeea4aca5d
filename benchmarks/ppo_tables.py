"""PPO's time for a decision over 64 `[[games]]` tables, beside its time over one.

python -m benchmarks.ppo_tables [--against FOLDER] [--threads 2]
"""

from itertools import islice, permutations, product
from pathlib import Path
from statistics import median

import typer

from anachrony_env.config import MODULES, PATHS
from benchmarks.ppo_rate import DEFAULTS, HERE, Trial, rate, ratio, timed_rounds

TABLES = 64
SETTINGS = DEFAULTS | {"rollout": 128}


def main(rounds: int = 9, threads: int = 1, against: Path | None = None) -> None:
    """`against` is a checkout of another commit. All games have four players and all modules."""
    choices = product(permutations(PATHS), "AB", ([], ["alternate_timeline"]))
    tables = tuple(
        {"modules": MODULES, "paths": paths, "board_side": side, "variants": variants}
        for paths, side, variants in islice(choices, TABLES)
    )
    print(f"{'Decisions/s':>24}\n{'One table':>12}{'64 tables':>12}{'Time':>8}{'CPU time':>10}")
    for checkout in filter(None, (HERE, against)):
        trial = Trial(threads, SETTINGS, tables=tables, checkout=checkout)
        one, many = timed_rounds([trial._replace(tables=tables[:1]), trial], rounds)
        cpu = median(b.cpu_seconds / a.cpu_seconds for a, b in zip(one, many, strict=True))
        rates = f"{rate(one):12,.0f}{rate(many):12,.0f}"
        print(f"{rates}{ratio(one, many):8.2f}{cpu:10.2f}  {checkout}", flush=True)


if __name__ == "__main__":
    typer.run(main)
