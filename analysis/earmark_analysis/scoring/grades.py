"""Grades of a preference are negative for the first clip, and positive for the second."""

import re

#: Words that give the lead to the first clip, and so do not belong on a positive grade.
FIRST_BETTER = re.compile(
    r"\b(A(?! (bit|little|lot)\b)|[Ff]irst|[Ll]eft)\b(?! than)[a-z ]* (better|preferred)"
)
