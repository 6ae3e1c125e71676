"""Skip-gram with subwords."""
