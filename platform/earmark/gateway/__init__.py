"""Stands between clients and Django, so that no thread that runs Django waits on a network.

The event loop receives each body whole before Django gets it, and sends each reply a piece at a
time, as fast as the client takes it. Django's own ASGI handler would start a thread and a database
connection for every request, and hold each download in memory.
"""
