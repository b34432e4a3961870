"""From a file of lines to runs: flat rows with an explicit schema."""
