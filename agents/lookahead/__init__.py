"""The compiled core of the agents that judge a move by the positions that it leads to."""
