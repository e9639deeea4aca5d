"""Many games stepped at once by the compiled engine."""

from anachrony_env.batch.env import BatchEnv, Branches, Step

__all__ = ["BatchEnv", "Branches", "Step"]
