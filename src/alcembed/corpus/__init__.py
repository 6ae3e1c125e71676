"""The corpus between tokenising and training: a vocabulary and an array of ids."""
