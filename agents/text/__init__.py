"""Agents that play through text: a prompt goes out, and a reply comes back."""
