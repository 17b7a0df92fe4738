# plait itself comes from the PATH, or from `plait` in the configuration.
channels:
  - conda-forge
  - bioconda
dependencies:
  - bcftools >=1.16
  - jq >=1.6
  - multiqc >=1.14
