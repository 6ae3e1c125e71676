"""A finished model: its folder, its words and their neighbours, and its exports."""
