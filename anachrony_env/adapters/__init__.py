"""Anachrony in other libraries' terms. Each module loads its library only when it is imported."""
