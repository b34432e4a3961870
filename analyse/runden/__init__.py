"""The values `Schritt` and `Runde`, and the one joiner. Pure."""
