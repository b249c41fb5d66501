"""Studies and their life cycle."""
