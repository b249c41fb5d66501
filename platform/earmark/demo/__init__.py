"""Example studies, with synthetic speech."""
