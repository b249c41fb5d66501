"""Keeps secrets out of the log."""

import logging
import re

#: An audio URL needs no token, so whoever reads one can use it.
_AUDIO_URL = re.compile(r"(/api/v1/audio/)[\w/-]+")
_URL_PASSWORD = re.compile(r"(://[^\s:/]*:)[^\s/]+(?=@)")


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _URL_PASSWORD.sub(r"\1***", _AUDIO_URL.sub(r"\1***", super().format(record)))
