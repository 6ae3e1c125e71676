# `--profile slurm`. The account, the partition and the caps on one job are under `cluster:` in
# config/config.yaml; docs/cluster.md is the manual.
executor: slurm

# Jobs queued or running at one time.
jobs: 100
# Further attempts for a job that fails, each with more memory and time. A job that is interrupted
# but gets further each time never uses up its last attempt.
retries: 3

# Without it, Snakemake caps each job's threads at the cores of the login node.
cores: 1024
# Downloads, which run on the login node.
local-cores: 3
# Seconds to wait for a file to appear on a shared file system.
latency-wait: 60
seconds-between-status-checks: 10

# The workflow resubmits a pre-empted job itself, so SLURM must not start a second copy.
slurm-no-requeue: true
# `squeue` answers with and without accounting.
slurm-status-command: squeue
slurm-jobname-prefix: alcembed
# Keeps a second shell from reading the paths in a job's command.
slurm-pass-command-as-script: true
