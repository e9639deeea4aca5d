import os
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass

import numpy as np
import pytest

import anachrony_env as an
from agents.cluster import Cluster, ClusterError, connect
from agents.search.cores import free_cores
from benchmarks.local_cluster import LOOPBACK
from tests.training.conftest import MINE
from training import distillation, expert_iteration, td
from training.learner import Setup
from training.ppo import Settings, create


def dying_once(function, marker):
    """The function, except that the first worker to finish a job dies before it can answer."""

    def run(job):
        result = function(job)
        with suppress(FileExistsError):
            marker.touch(exist_ok=False)
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    return run


def test_jobs_come_back_once_and_in_order_though_a_worker_dies(ray_address, tmp_path):
    with connect(ray_address) as cluster:
        assert cluster.cpus == 2
        results = cluster.map(dying_once(abs, tmp_path / "died"), range(-20, 0))
        assert list(results) == list(range(20, 0, -1))
        assert (tmp_path / "died").exists()
        with pytest.raises(an.ConfigError, match=r"^players: expected"):
            list(cluster.map(an.GameConfig, [9]))


def test_a_search_in_a_worker_leaves_the_other_cores_to_the_other_workers(ray_address):
    with connect(ray_address) as cluster:
        assert list(cluster.map(lambda _: free_cores(), [0])) == [1]


def test_an_actor_pool_goes_on_without_a_node_that_is_gone(ray_cluster):
    node = ray_cluster.add_node(node_ip_address=LOOPBACK)
    with connect(ray_cluster.address) as cluster:
        pool = cluster.actor_pool(abs, 3)
        assert pool.map([-1, -2, -3]) == [1, 2, 3]
        ray_cluster.remove_node(node)
        assert pool.map(range(-9, 0)) == list(range(9, 0, -1))


def test_an_actor_is_not_sent_what_it_carries_unless_it_has_restarted(ray_address, tmp_path):
    class Count:
        def __init__(self, number):
            self.number = number

        def __getstate__(self):
            with (tmp_path / str(os.getpid())).open("a") as sent:
                sent.write("x")
            return vars(self)

    @dataclass
    class Job:
        count: Count
        process: int = 0

    def numbers(job):
        (result,) = pool.map([job], carried="count")
        return result, (result.count.number, len((tmp_path / str(os.getpid())).read_text()))

    with connect(ray_address) as cluster:
        pool = cluster.actor_pool(lambda job: Job(Count(job.count.number + 1), os.getpid()), 1)
        first, seen = numbers(Job(Count(0)))
        assert seen == (1, 1)
        assert numbers(first)[1] == (2, 1)
        again, seen = numbers(first)
        assert seen == (2, 2)
        os.kill(again.process, signal.SIGKILL)
        assert numbers(again)[1] == (3, 3)


WAYS = {
    "map": lambda cluster: list(cluster.map(abs, [-1, -2])),
    "actors": lambda cluster: cluster.actor_pool(abs, 2).map([-1, -2]),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_wait_for_a_cpu_is_reported_once(ray_address, way, monkeypatch, caplog):
    from ray.util import placement_group, remove_placement_group

    monkeypatch.setattr("agents.cluster.PATIENCE_SECONDS", 0.05)
    with connect(ray_address) as cluster, ThreadPoolExecutor() as threads:
        taken = placement_group([{"CPU": 1}] * 2)
        assert taken.wait(60)
        results = threads.submit(WAYS[way], cluster)
        while not caplog.messages and not results.done():
            time.sleep(0.01)
        remove_placement_group(taken)
        assert results.result() == [1, 2]
    assert caplog.messages == ["Waiting for a CPU of the Ray cluster: all 2 are in use."]


def test_a_long_job_is_not_taken_for_a_wait(ray_address, monkeypatch, caplog):
    with connect(ray_address) as cluster:
        pool = cluster.actor_pool(time.sleep, 2)
        pool.map([0.1] * 4)
        monkeypatch.setattr("agents.cluster.PATIENCE_SECONDS", 0.5)
        pool.map([0.7, 0.7])
    assert not caplog.messages


def test_workers_that_share_a_disk_compile_once(ray_address, tmp_path):
    def load(_):
        from unittest.mock import patch

        from anachrony_env.native.unit import Unit
        from anachrony_env.rules.streams import mix

        with (
            patch.dict(os.environ, ANACHRONY_CACHE_DIR=str(tmp_path)),
            patch.object(Unit, "_compile", autospec=True, side_effect=Unit._compile) as compiling,
        ):
            Unit("sample", [mix]).load()
        return compiling.call_count

    with connect(ray_address) as cluster:
        assert sum(cluster.actor_pool(load, 2).map(range(4))) == 1


def test_ppo_learns_the_same_on_ray_though_an_actor_dies(ray_address, tmp_path, monkeypatch):
    def actor_pool(self, function, size, usual=Cluster.actor_pool):
        return usual(self, dying_once(function, tmp_path / "died"), size)

    monkeypatch.setattr(Cluster, "actor_pool", actor_pool)
    settings = Settings(hidden=[64], device="cpu", num_games=24, games_per_batch=8, rollout=32)
    runs = []
    for address in (None, ray_address):
        with closing(create(settings, Setup((an.GameConfig(2),), 10**4, ray=address))) as ppo:
            runs.append(
                ([ppo.advance() | {"time/collecting": 0} for _ in range(3)], ppo.snapshot())
            )
    assert (tmp_path / "died").exists()
    np.testing.assert_equal(*runs)


def test_a_users_network_reward_and_positions_give_the_same_on_ray(ray_address, tmp_path):
    (tmp_path / "mine.py").write_text(MINE)
    an.Game(an.GameConfig(3), 0).save(tmp_path / "start.json")
    settings = Settings(
        network=f"{tmp_path}/mine.py:Net",
        reward=f"{tmp_path}/mine.py:lead",
        positions=[str(tmp_path)],
        position_share=0.5,
        observation="features",
        device="cpu",
        num_games=8,
        rollout=32,
    )
    runs = []
    for address in (None, ray_address):
        with closing(create(settings, Setup((an.GameConfig(2),), 10**4, ray=address))) as ppo:
            runs.append([(ppo.advance(), ppo.snapshot())[1] for _ in range(2)])
    np.testing.assert_equal(*runs)


@pytest.mark.parametrize(
    ("kind", "keys"),
    [
        (td, {}),
        (distillation, {}),
        (expert_iteration, {}),
        (expert_iteration, {"trains": "policy", "hidden": [64], "simulations": 2}),
    ],
    ids=["td", "distillation", "expert-value", "expert-policy"],
)
def test_the_learners_of_whole_games_learn_the_same_on_ray(ray_address, kind, keys):
    games, runs = (an.GameConfig(1), an.GameConfig(2)), []
    for address in (None, ray_address):
        setup = Setup(games, 100, ray=address)
        with closing(
            kind.create(kind.Settings(seats_per_round=4, batch_size=64, **keys), setup)
        ) as learner:
            runs.append(([learner.advance() for _ in range(3)], learner.snapshot()))
    np.testing.assert_equal(*runs)


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:port", "local", "http://[:1"])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(ClusterError, match="HOST:PORT or auto"):
        connect(address)


def test_an_address_where_nothing_listens_is_refused():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(ClusterError, match="no Ray cluster answers"):
            connect(f"127.0.0.1:{silent.getsockname()[1]}")
