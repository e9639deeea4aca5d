import pytest

from benchmarks.local_cluster import local_cluster


@pytest.fixture(scope="session")
def ray_cluster():
    """Two nodes of one CPU each. Start no other: `local_cluster` keeps Ray on loopback."""
    with local_cluster() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def ray_address(ray_cluster):
    return ray_cluster.address
