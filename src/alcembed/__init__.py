"""Word vectors and à la carte embeddings for 158 languages."""
