"""Self-play that gives each seat its own trajectory. Nothing here needs torch."""
