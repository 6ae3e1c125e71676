"""What the analyses return: tables, and their plots."""
