"""Which of the changes between two runs made their cases worse. Nothing here sends a request."""
