"""From what was read and what was expected to a verdict."""
