"""Looks at the planned comparisons of a study that may stop early."""
