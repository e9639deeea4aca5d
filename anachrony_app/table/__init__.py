"""A person's game against agents: its save, and its browser and terminal interfaces."""
