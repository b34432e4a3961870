"""Replay: which recorded answer fits a request, over a socket or in the caller's process."""
