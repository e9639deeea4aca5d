import agents
from tests.reviewing.games import opening


def test_a_cluster_gives_the_same_review(ray_address):
    records = [opening(0), opening(1), opening(2, ["a", "b"])]
    assert agents.review(records, rollouts=4, ray=ray_address) == agents.review(records, rollouts=4)
