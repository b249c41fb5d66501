"""Turns a webMUSHRA test into a study file and its tables. `importing` is the way in."""
