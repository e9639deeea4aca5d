"""One game as an environment runs it: rewards, limits, seeding and the agents' log."""
