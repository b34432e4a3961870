"""Files: protocols, cases and tool lists, however they were saved."""
