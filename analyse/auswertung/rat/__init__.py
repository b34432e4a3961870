"""Advice: what was observed, its likely cause and what to try, ranked by what is at stake."""
