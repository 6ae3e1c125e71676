"""Estimates, errors and tests on plain arrays, for data that comes in clusters."""
