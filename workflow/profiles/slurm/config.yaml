# For Snakemake 7. Add your account and partitions.
slurm: true
jobs: 100
latency-wait: 60
rerun-incomplete: true
keep-going: true
default-resources:
  - mem_mb=4000
  - runtime=30
set-resources:
  - call_on_gpu:slurm_extra=--gres=gpu:1
