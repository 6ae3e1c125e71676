"""What the Snakefile needs: its config, its plan, the sizes of its jobs and their supervision."""
