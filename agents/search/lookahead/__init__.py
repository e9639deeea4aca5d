"""Compiled code that finds the afterstates of a turn and evaluates them."""
