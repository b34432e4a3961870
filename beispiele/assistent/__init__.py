"""A small agent application on Simhaven. It knows nothing of the recorder."""
