"""Traces. An envelope gives spans, and a convention says what their attributes mean."""
