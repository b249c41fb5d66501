"""Backups: one zip of every table and every stored file, which either database can take in."""
