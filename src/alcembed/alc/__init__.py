"""The à la carte transform."""
