"""Wikipedia dumps: fetching them, and reading their pages."""
