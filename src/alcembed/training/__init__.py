"""Training vectors: the loop that all engines share, and the engines."""
