"""The human comparison of two models: a page for raters, and the scoring of their answers."""
