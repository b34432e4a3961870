"""Reading requests and answers, on whichever interface."""
