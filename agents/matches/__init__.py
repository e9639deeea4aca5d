"""Playing scheduled games between agents, for measurements and for data sets."""
