"""Samples of what seats did, and the estimates and ratings that they give."""
