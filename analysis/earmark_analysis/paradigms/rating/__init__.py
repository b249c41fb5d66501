"""Ratings on a numeric scale, such as mean opinion scores."""

from earmark_analysis.paradigms.rating.analysis import Rating

ANALYSIS = Rating
