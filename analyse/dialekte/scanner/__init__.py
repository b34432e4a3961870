"""The scanners that the dialects share. None of them evaluates anything."""
