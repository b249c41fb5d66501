"""The words of a sentence that listeners marked, as wrong or as prominent."""

from earmark_analysis.paradigms.word_marking.analysis import WordMarking

ANALYSIS = WordMarking
