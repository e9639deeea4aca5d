"""Games as arrays on disk, for imitation and offline learning."""
