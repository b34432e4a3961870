"""The logs of coding agents. Each is read from a whole file, and from those beside it."""
