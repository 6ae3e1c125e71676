"""Finding the hits of a pattern in the user's documents, and embedding them."""
