"""Classification: each answer is one label."""

from earmark_analysis.paradigms.labels.analysis import LabelAnalysis, label_roles
from earmark_analysis.paradigms.labels.annotation import OneLabel


class Classification(LabelAnalysis):
    roles = label_roles(may_be_empty=False)
    annotation_type = OneLabel


ANALYSIS = Classification
