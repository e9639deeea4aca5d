import pytest

TINY = """
steps = 1500
threads = 1
save_seconds = 0

[game]
players = 2

[ppo]
hidden = [64]
device = "cpu"
num_games = 16
games_per_batch = 8
rollout = 16
minibatch = 64
pool_share = 0.25
pool_every = 2
scripted_share = 0.25

[evaluation]
every = 1000
games_per_path = 2
final_games_per_path = 4
"""


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A configuration that trains for a moment, with every kind of opponent."""
    file = tmp_path_factory.mktemp("config") / "tiny.toml"
    file.write_text(TINY)
    return file
