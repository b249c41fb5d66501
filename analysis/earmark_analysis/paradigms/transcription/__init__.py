"""Transcripts, scored against what was said."""

from earmark_analysis.paradigms.transcription.analysis import Transcription

ANALYSIS = Transcription
