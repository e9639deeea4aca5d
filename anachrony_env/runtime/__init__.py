"""Running the rules: the backends, the opening state, episodes, and loops over many games."""
