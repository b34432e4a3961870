"""From a wire format to an `Antwort`."""
