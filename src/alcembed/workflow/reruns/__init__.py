"""What each output was made from, and so which steps a run has to take."""
