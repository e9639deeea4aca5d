import numpy as np
import pytest

from tests.training.test_opponents import BOTS, each_learner, two_rounds


@each_learner
@pytest.mark.parametrize("name", ["champion-policy", "{}:First"])
def test_any_opponent_is_met_alike_on_ray(ray_address, kind, name, tmp_path):
    (tmp_path / "rivals.py").write_text(BOTS)
    opponent = name.format(tmp_path / "rivals.py")
    np.testing.assert_equal(two_rounds(kind, opponent, ray=ray_address), two_rounds(kind, opponent))
