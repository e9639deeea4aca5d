"""What Ray costs: PPO on two threads, then on a local cluster of two nodes with a CPU each.

python -m benchmarks.ray_overhead
"""

import time

import typer

from agents.cluster import connect
from anachrony_env import GameConfig
from benchmarks.local_cluster import local_cluster
from benchmarks.ppo_rate import ppo_rates

NODES = 2
EMPTY_JOBS = 500


def milliseconds_a_job(address: str) -> float:
    with connect(address) as cluster:
        list(cluster.map(abs, range(EMPTY_JOBS)))
        began = time.perf_counter()
        list(cluster.map(abs, range(EMPTY_JOBS)))
        return 1000 * (time.perf_counter() - began) / EMPTY_JOBS


def main(rounds: int = 10) -> None:
    here = ppo_rates(GameConfig(), NODES, rounds)
    with local_cluster(NODES) as cluster:
        there = ppo_rates(GameConfig(), NODES, rounds, cluster.address)
        job = milliseconds_a_job(cluster.address)
    print("Decisions a second    overall  collecting    updating")
    for name, rates in (("Two threads", here), ("Two Ray actors", there)):
        print(f"{name:<17}" + "".join(f"{rate:>12,.0f}" for rate in rates))
    print(f"Overhead on a round: {here.overall / there.overall - 1:.0%}")
    print(f"An empty job: {job:.1f} ms")
    actors = there.updating / (there.collecting / NODES)
    print(f"Estimate: with {actors:.1f} actors or more, the update takes most of a round")


if __name__ == "__main__":
    typer.run(main)
