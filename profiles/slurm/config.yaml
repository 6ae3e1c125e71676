# `--profile slurm`. The account, the partition and the caps on one job are under `cluster:` in
# config/config.yaml; docs/cluster.md is the manual.
executor: alcembed-slurm

# Jobs queued or running at one time.
jobs: 100
# Further attempts for a job that fails, each with more memory and time. Being refused, pre-empted
# or on a node that goes down costs none.
retries: 3

# Without it, Snakemake caps each job's threads at the cores of the login node.
cores: 1024
# Downloads, which run on the login node.
local-cores: 3
# Seconds to wait for a file to appear on a shared file system.
latency-wait: 60
# While no job starts or ends, checks become up to six times rarer.
seconds-between-status-checks: 10

# The executor takes the options of Snakemake's SLURM plugin, such as `slurm-qos`.
# The workflow resubmits a pre-empted job itself, so SLURM must not start a second copy.
slurm-no-requeue: true
# `squeue` answers with and without accounting.
slurm-status-command: squeue
slurm-jobname-prefix: alcembed
