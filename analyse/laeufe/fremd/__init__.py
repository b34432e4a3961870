"""A foreign file or a folder as a temporary protocol, so that all else knows only one format."""
