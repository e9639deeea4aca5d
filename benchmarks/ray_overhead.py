"""What Ray costs: PPO on two threads, in turns with PPO on two local nodes with a CPU each.

python -m benchmarks.ray_overhead [--against FOLDER]
"""

import time
from pathlib import Path
from statistics import median

import typer

from agents.cluster import connect
from benchmarks.local_cluster import local_cluster
from benchmarks.ppo_rate import HERE, Trial, rate, ratio, timed_rounds

NODES = 2
EMPTY_JOBS = 500


def milliseconds_a_job() -> float:
    with local_cluster(NODES) as nodes, connect(nodes.address) as cluster:
        list(cluster.map(abs, range(EMPTY_JOBS)))
        began = time.perf_counter()
        list(cluster.map(abs, range(EMPTY_JOBS)))
        return 1000 * (time.perf_counter() - began) / EMPTY_JOBS


def report(checkout: Path, rounds: int) -> None:
    local = Trial(NODES, {}, checkout=checkout)
    (alone,) = timed_rounds([local], rounds)
    threads, actors = timed_rounds([local, local._replace(ray_nodes=NODES)], rounds)
    rows = {"Two threads, no Ray": alone, "Two threads, Ray idle": threads, "Two actors": actors}
    print(f"{checkout}\n{'':24}{'Decisions/s':>12}{'Playing, ms':>14}{'Updating, ms':>14}")
    for name, timed in rows.items():
        playing = 1000 * median(each.collecting for each in timed)
        updating = 1000 * median(each.seconds - each.collecting for each in timed)
        print(f"{name:24}{rate(timed):12,.0f}{playing:14.0f}{updating:14.0f}")
    print(
        f"Extra time for a round: {ratio(threads, actors) - 1:.0%} in turns, and "
        f"{rate(alone) / rate(actors) - 1:.0%} beside the rounds before Ray started",
        flush=True,
    )


def main(rounds: int = 15, against: Path | None = None) -> None:
    """`against` is a checkout of another commit."""
    for checkout in filter(None, (HERE, against)):
        report(checkout, rounds)
    print(f"An empty job: {milliseconds_a_job():.1f} ms")


if __name__ == "__main__":
    typer.run(main)
