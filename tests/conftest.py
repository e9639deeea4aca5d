import pytest

from tests.table import Table


@pytest.fixture
def table():
    """A two-player table in Era 1. Call `Table` for any other."""
    return Table()
