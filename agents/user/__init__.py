"""Importing users' own code, and calling their torch modules."""
