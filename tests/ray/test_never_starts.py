"""Joining never starts a cluster. Ray is a mock here, since a real head contacts other hosts."""

import signal
import socket
import sys
from unittest import mock

import pytest

from agents.cluster import ClusterError, connect


@pytest.fixture
def ray(monkeypatch):
    ray = mock.MagicMock()
    ray.is_initialized.side_effect = lambda: ray.init.called and not ray.shutdown.called
    ray.cluster_resources.return_value = {"CPU": 1}
    ray.wait.side_effect = lambda references, **_: (references[:1], references[1:])
    ray.exceptions.RayError = ray.exceptions.RayTaskError = type("RayError", (Exception,), {})
    monkeypatch.setitem(sys.modules, "ray", ray)
    monkeypatch.setattr(socket, "create_connection", mock.Mock())
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    return ray


@pytest.mark.parametrize(
    ("address", "variable"), [("auto", "local"), ("local", ""), ("auto", "local://"), ("", "")]
)
def test_an_address_that_would_start_one_never_reaches_ray(ray, monkeypatch, address, variable):
    monkeypatch.setenv("RAY_ADDRESS", variable)
    with pytest.raises(ClusterError, match="HOST:PORT or auto"):
        connect(address)
    assert not ray.init.called


@pytest.mark.parametrize(
    ("address", "variable", "joined"),
    [
        ("auto", "", "auto"),
        ("auto", "auto", "auto"),
        ("auto", "127.0.0.1:1", "127.0.0.1:1"),
        ("127.0.0.1:2", "local", "127.0.0.1:2"),
    ],
)
def test_ray_gets_only_an_address_to_join(ray, monkeypatch, address, variable, joined):
    monkeypatch.setenv("RAY_ADDRESS", variable)
    connect(address).close()
    assert ray.init.call_args.args == (joined,)


def test_a_closed_connection_makes_no_call_that_would_start_one(ray, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    with connect("auto") as cluster:
        pool, unread = cluster.actor_pool(abs, 1), cluster.map(abs, [1])
        sending, collecting = cluster.map(abs, range(99)), cluster.map(abs, range(2))
        next(sending), next(collecting)
    before = len(ray.mock_calls)
    uses = [lambda: cluster.cpus, lambda: cluster.actor_pool(abs, 1), lambda: pool.map([1])]
    for use in (*uses, unread.__next__, sending.__next__, collecting.__next__):
        with pytest.raises(ClusterError, match="closed"):
            use()
    assert {call[0] for call in ray.mock_calls[before:]} == {"is_initialized"}


@pytest.mark.parametrize("uses_actors", [False, True])
def test_a_cluster_without_cpus_is_asked_for_them(ray, uses_actors, caplog):
    ray.cluster_resources.return_value = ray.available_resources.return_value = {}
    waits = iter(range(99))
    ray.wait.side_effect = lambda references, **_: (references[: next(waits) > 2], [])
    with connect("127.0.0.1:1") as cluster:
        if uses_actors:
            cluster.actor_pool(abs, 5)
            assert ray.remote.return_value.return_value.remote.call_count == 5
        else:
            assert len(list(cluster.map(abs, range(5)))) == 5
    assert caplog.messages == [
        "Waiting for a CPU of the Ray cluster: it has none until a node with some joins."
    ]


def test_joining_keeps_the_programs_handler_of_sigterm(ray):
    ray.init.side_effect = lambda *_, **__: signal.signal(signal.SIGTERM, sys.exit)
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        connect("127.0.0.1:1").close()
    finally:
        assert signal.signal(signal.SIGTERM, usual) is signal.default_int_handler
