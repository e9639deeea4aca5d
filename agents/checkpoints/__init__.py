"""Trained weights in files, and the games that they fit."""
