"""Recordings that send their own requests: `lauf`, `wiederhole` and `ursache`."""
