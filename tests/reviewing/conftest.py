from tests.measuring.conftest import page, run

__all__ = ["page", "run"]
