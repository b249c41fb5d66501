"""The answer endpoint as DRF's tutorial has it, on Earmark's server and database settings."""
