"""A study's twin on Prolific: its submissions, and a row for all that costs money."""
