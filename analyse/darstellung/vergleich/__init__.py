"""The document of `vergleich`, a file per part."""
