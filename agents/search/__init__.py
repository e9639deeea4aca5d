"""The agents that choose by looking ahead: to the end of a turn, by rollouts or by a tree."""
