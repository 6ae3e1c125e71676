"""What the Snakefile needs: the config, its sources, the sizes of jobs and their supervision."""
