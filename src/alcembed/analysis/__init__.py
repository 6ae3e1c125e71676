"""Inference on the user's own documents."""
