"""Other tools' results as protocol lines. An importer observes; the one judge scores."""
