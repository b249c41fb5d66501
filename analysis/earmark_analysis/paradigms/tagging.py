"""Tagging: each answer is any number of labels, joined by |."""

from earmark_analysis.answers.label_codings import JoinedLabels
from earmark_analysis.paradigms.labels.analysis import label_roles
from earmark_analysis.paradigms.labels.annotation import Tags
from earmark_analysis.paradigms.labels.own import OwnLabels


class Tagging(OwnLabels):
    roles = label_roles(may_be_empty=True)
    coding = JoinedLabels()
    annotation_type = Tags


ANALYSIS = Tagging
