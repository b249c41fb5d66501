"""Recruits and pays listeners on Prolific."""
