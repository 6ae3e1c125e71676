# Snakemake applies this to every run of the workflow.

# One language's failure does not stop the others.
keep-going: true
# After a kill, the same command goes on. The workflow takes a lock of its own, which dies with it.
nolock: true
# What is made again is decided from what the outputs say they were made from, and not from
# Snakemake's notes. This is the least that Snakemake accepts, and it finds nothing to compare.
rerun-triggers: [mtime]
ignore-incomplete: true
# It keeps downloads and counts from running far ahead of the jobs that use them up.
scheduler: alcembed
