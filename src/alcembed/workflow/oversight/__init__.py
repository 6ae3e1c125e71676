"""Looking ahead at a run, watching it, and tidying up after it."""
