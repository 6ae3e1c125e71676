"""Self-contained HTML pages of the validation figures."""
