"""Reviews of recorded games: what each decision cost, and what the luck gave."""
