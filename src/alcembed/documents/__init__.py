"""The user's files, read as documents, and tables written for the user."""
