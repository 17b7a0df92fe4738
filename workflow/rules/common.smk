import re
import shlex
from collections.abc import Callable

from snakemake.utils import validate

validate(config, "../schemas/config.schema.yaml")

SAMPLES = read_samples(config["samples"])
SHARDS = range(1, config["shards"] + 1)


wildcard_constraints:
    sample="|".join(re.escape(sample) for sample in SAMPLES),
    shard="|".join(map(str, SHARDS)),


def reads_of(wildcards: "Wildcards") -> list[str]:
    return [path.strip() for path in SAMPLES[wildcards.sample]["reads"].split(",") if path.strip()]


def cell_of(title: str) -> Callable:
    """An input function for a cell of the sheet that may be empty."""
    return lambda wildcards: SAMPLES[wildcards.sample].get(title, [])


def call_options(wildcards: "Wildcards") -> list[str]:
    """What every `plait call` of a sample shares."""
    row = SAMPLES[wildcards.sample]
    options = ["-R", config["reference"], "--sample-name", row["sample"], "--device", config["device"]]
    for path in reads_of(wildcards):
        options += ["-I", path]
    if "regions" in config:
        options += ["-L", config["regions"]]
    if "sex" in row:
        options += ["--sex", row["sex"]]
    return options + shlex.split(config["options"])


def eval_options(wildcards: "Wildcards") -> list[str]:
    row = SAMPLES[wildcards.sample]
    options = ["-r", config["reference"], "-o", f"results/eval/{row['sample']}"]
    if "confident" in row:
        options += ["-f", row["confident"]]
    if "regions" in config:
        options += ["-T", config["regions"]]
    return options


def stats_files(sample: str) -> list[str]:
    if config["device"] == "gpu":
        return [f"results/stats/{sample}/run.json"]
    return [f"results/shards/{sample}/{shard}.json" for shard in SHARDS]
