"""The Chronossus, of the Solo rulebook, with one file for each module that it plays."""

from anachrony_env.rules.solo.chronossus import energy, objectives, setup, timeline, turns

__all__ = ["energy", "objectives", "setup", "timeline", "turns"]
