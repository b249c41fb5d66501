"""The best and the worst of a few versions, turned into worths."""

from earmark_analysis.paradigms.best_worst.analysis import BestWorst

ANALYSIS = BestWorst
