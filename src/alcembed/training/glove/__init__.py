"""GloVe: counting co-occurrences and factorising them."""
