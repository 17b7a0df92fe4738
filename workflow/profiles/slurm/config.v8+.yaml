# For Snakemake 8 and later, with snakemake-executor-plugin-slurm, which reads the rules' `gpu` resource.
# Add your account and partitions.
executor: slurm
jobs: 100
latency-wait: 60
rerun-incomplete: true
keep-going: true
default-resources:
  mem_mb: 4000
  runtime: 30
