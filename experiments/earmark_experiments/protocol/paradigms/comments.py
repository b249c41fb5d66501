"""A listener's own remark on a trial, which is stored beside the answer."""

from typing import Any

from earmark_analysis.errors import InputError
from earmark_experiments.protocol.types.answers import as_one_line

MOST_COMMENT_CHARACTERS = 1000


def read_comment(sent: Any) -> str:
    if not isinstance(sent, str) or len(sent) > MOST_COMMENT_CHARACTERS:
        raise InputError(
            f"'comment' must be text, of {MOST_COMMENT_CHARACTERS:,} characters at most."
        )
    return as_one_line(sent)
