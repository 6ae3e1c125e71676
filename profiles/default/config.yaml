# Snakemake applies this to every run of the workflow.

# One language's failure does not stop the others.
keep-going: true
# After a kill, the same command goes on. The workflow takes a lock of its own, which dies with it.
rerun-incomplete: true
nolock: true
# Turning conda on or off is no reason to train again.
rerun-triggers: [code, input, mtime, params]
# The default scheduler starts a solver for every choice of jobs.
scheduler: greedy
