"""Building and changing requests, on whichever interface."""
