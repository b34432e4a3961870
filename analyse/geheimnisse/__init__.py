"""Finding and replacing credentials."""
