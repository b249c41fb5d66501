"""Imports, prepares and stores a study's audio."""
