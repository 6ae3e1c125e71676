"""From wikitext to plain text, and from plain text to tokens."""
