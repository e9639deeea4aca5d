"""What Ray costs: PPO on two threads, beside PPO on two local nodes with a CPU each.

python -m benchmarks.ray_overhead [--against FOLDER] [--long-rounds]
"""

import time
from pathlib import Path
from statistics import median
from typing import Any

import typer

from agents.cluster import connect
from benchmarks.local_cluster import local_cluster
from benchmarks.ppo_rate import DEFAULTS, HERE, Trial, rate, ratio, timed_rounds

NODES = 2
EMPTY_JOBS = 500


def milliseconds_a_job() -> float:
    with local_cluster(NODES) as nodes, connect(nodes.address) as cluster:
        list(cluster.map(abs, range(EMPTY_JOBS)))
        began = time.perf_counter()
        list(cluster.map(abs, range(EMPTY_JOBS)))
        return 1000 * (time.perf_counter() - began) / EMPTY_JOBS


def report(checkout: Path, settings: dict[str, Any], rounds: int) -> None:
    local = Trial(NODES, settings, checkout=checkout)
    # The machine's speed drifts, so the rounds without Ray come both before and after.
    (before,) = timed_rounds([local], rounds // 2)
    idle, actors = timed_rounds([local, local._replace(ray_nodes=NODES)], rounds)
    (after,) = timed_rounds([local], rounds // 2)
    rows = {
        "Two threads, before Ray": before,
        "Two threads, Ray idle": idle,
        "Two actors": actors,
        "Two threads, after Ray": after,
    }
    print(f"{checkout}\n{'':24}{'Decisions/s':>12}{'Playing, ms':>14}{'Updating, ms':>14}")
    for name, timed in rows.items():
        playing = 1000 * median(each.collecting for each in timed)
        updating = 1000 * median(each.seconds - each.collecting for each in timed)
        print(f"{name:24}{rate(timed):12,.0f}{playing:14.0f}{updating:14.0f}")
    cpu = median(b.cpu_seconds / a.cpu_seconds for a, b in zip(idle, actors, strict=True))
    print(
        f"Extra time for a round: {rate(before + after) / rate(actors) - 1:.0%} beside the rounds "
        f"without Ray, and {ratio(idle, actors) - 1:.0%} in turns. "
        f"Extra CPU time of all processes, in turns: {cpu - 1:.0%}",
        flush=True,
    )


def main(rounds: int = 30, against: Path | None = None, long_rounds: bool = False) -> None:
    """`against` is a checkout of another commit. `long_rounds` takes PPO's present defaults."""
    for checkout in filter(None, (HERE, against)):
        report(checkout, DEFAULTS if long_rounds else {}, rounds)
    print(f"An empty job: {milliseconds_a_job():.1f} ms")


if __name__ == "__main__":
    typer.run(main)
