"""A machine's scores for target and nontarget trials: equal error rate and DET curve."""

from earmark_analysis.paradigms.detection.analysis import Detection

ANALYSIS = Detection
