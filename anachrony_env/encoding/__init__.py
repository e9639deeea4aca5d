"""How a game looks to a learner: action names and the observation layout."""
