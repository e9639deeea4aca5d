"""The presets of `anachrony train`."""
