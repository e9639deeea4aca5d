import pytest

from tests.rules.solo.solo_table import SoloTable


@pytest.fixture
def solo():
    """A solo table in Era 1. Call `SoloTable` for any other."""
    return SoloTable()
