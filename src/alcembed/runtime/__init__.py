"""Plumbing for long jobs: atomic files, resuming after a kill, workers and progress."""
