"""Handing finished models to others: as one file, or as a site of downloads."""
