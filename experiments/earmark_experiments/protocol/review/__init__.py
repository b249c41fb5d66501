"""Looks a study over before it opens: what a listener will get, and what looks unintended."""
