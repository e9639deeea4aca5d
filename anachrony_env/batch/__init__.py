"""Many games stepped at once by the compiled engine."""

from anachrony_env.batch.env import BatchEnv, Branches
from anachrony_env.batch.step import Step

__all__ = ["BatchEnv", "Branches", "Step"]
