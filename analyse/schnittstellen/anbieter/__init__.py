"""A file per interface, which alone knows its shapes."""
