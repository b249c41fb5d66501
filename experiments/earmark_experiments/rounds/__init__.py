"""Runs one part in rounds: all its conditions first, and then only the best.

`cascade` says what each round plays, `ranking` who goes on, and `advancing` opens the next round.
"""
