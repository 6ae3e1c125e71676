"""Files that leave or enter the project, one format a module."""
