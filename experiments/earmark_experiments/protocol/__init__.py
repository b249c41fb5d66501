"""The study file: its schema, and reading it and its stimuli."""
