"""Preferences between two clips: a choice (AB), or a grade (CMOS)."""

from earmark_analysis.paradigms.preference.analysis import Preference

ANALYSIS = Preference
