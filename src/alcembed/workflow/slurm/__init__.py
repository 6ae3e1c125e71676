"""Running the workflow's jobs on a SLURM cluster."""
