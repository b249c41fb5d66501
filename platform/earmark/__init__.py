"""Puts Earmark together: settings, URLs, the web server, the worker and the command."""
