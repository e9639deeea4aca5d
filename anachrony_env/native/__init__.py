"""Flat records, and the machinery that runs one Python source interpreted or compiled."""
