"""Recordings that send their own requests: `lauf` and `wiederhole`."""
