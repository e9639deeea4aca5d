"""The agents that choose by looking ahead: one turn deep, or by Monte Carlo search."""
