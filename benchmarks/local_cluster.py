"""A throwaway two-node Ray cluster that talks only over loopback, for benchmarks and tests."""

import os
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

LOOPBACK = "127.0.0.1"


def _no_api_server(node: Any, **_: object) -> None:
    node._webui_url = None


@contextmanager
def local_cluster(nodes: int = 2) -> Iterator[Any]:
    """Yields Ray's `Cluster`, with one CPU a node. Child processes can join its `address`."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="ray"))
        settings = {
            "RAY_USAGE_STATS_ENABLED": "0",
            # On every system, this keeps Ray from swapping loopback for an outside interface.
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_TMPDIR": folder,
        }
        stack.enter_context(patch.dict(os.environ, settings))
        from ray.cluster_utils import Cluster

        stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
        # With the dashboard and usage reports off, this process would still probe the cloud
        # metadata addresses, and tell Ray's makers that reports are off.
        stack.enter_context(patch("ray._private.node.Node.start_api_server", _no_api_server))
        cluster = Cluster()
        stack.callback(cluster.shutdown)
        cluster.add_node(node_ip_address=LOOPBACK, include_dashboard=False, no_monitor=True)
        for _ in range(nodes - 1):
            cluster.add_node(node_ip_address=LOOPBACK)
        yield cluster
