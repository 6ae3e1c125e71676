"""How far a set of vectors and its transform can be trusted."""
