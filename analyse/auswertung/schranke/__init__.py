"""What every gate shares, and the gate on a run by itself."""
