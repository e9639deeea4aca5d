import numpy as np
import pytest

from tests.training.test_opponents import BOTS, each_learner, two_rounds


@each_learner
@pytest.mark.parametrize("name", ["champion-policy", "{}:First"])
def test_any_opponent_is_met_alike_on_ray(ray_address, kind, name, tmp_path):
    (tmp_path / "rivals.py").write_text(BOTS)
    opponent = name.format(tmp_path / "rivals.py")
    there, here = (two_rounds(kind, opponent, 0.5, ray=ray) for ray in (ray_address, None))
    np.testing.assert_equal(there, here)
