import re
import shlex
from collections.abc import Callable

from snakemake.utils import validate

validate(config, "../schemas/config.schema.yaml")

SAMPLES = read_samples(config["samples"])
SHARDS = range(1, config["shards"] + 1)
JOINT_SHARDS = range(1, config["joint_shards"] + 1)
IS_JOINT = config["joint"] and len(SAMPLES) > 1

# The endings of the files of `plait call --qc`: first those that MultiQC reads.
MULTIQC_ENDINGS = [".qc_mqc.json", ".mosdepth.summary.txt", ".mosdepth.global.dist.txt"]
SAMPLE_QC_ENDINGS = [".qc.html", ".qc.json", ".callable.bed.gz", ".callable.bed.gz.tbi"]
if "regions" in config:
    MULTIQC_ENDINGS += [".mosdepth.region.dist.txt"]
    SAMPLE_QC_ENDINGS += [".targets.tsv", ".genes.tsv"]
SAMPLE_QC_FILES = multiext("results/qc/{sample}", *SAMPLE_QC_ENDINGS, *MULTIQC_ENDINGS)


wildcard_constraints:
    sample="|".join(re.escape(sample) for sample in SAMPLES),
    shard="|".join(map(str, SHARDS)),
    joint_shard="|".join(map(str, JOINT_SHARDS)),


def reads_of(wildcards: "Wildcards") -> list[str]:
    return [path.strip() for path in SAMPLES[wildcards.sample]["reads"].split(",") if path.strip()]


def cell_of(title: str) -> Callable:
    """An input function for a cell of the sheet that may be empty."""
    return lambda wildcards: SAMPLES[wildcards.sample].get(title, [])


def call_options(wildcards: "Wildcards") -> list[str]:
    """What every `plait call` of a sample shares. A change calls it again, so nothing here is from another row."""
    row = SAMPLES[wildcards.sample]
    options = ["-R", config["reference"], "--sample-name", row["sample"], "--device", config["device"]]
    for path in reads_of(wildcards):
        options += ["-I", path]
    if "regions" in config:
        options += ["-L", config["regions"]]
    if "sex" in row:
        options += ["--sex", row["sex"]]
    return options + shlex.split(config["options"])


def joint_options(wildcards: "Wildcards") -> list[str]:
    """What every `plait joint` shares."""
    options = ["-R", config["reference"]]
    if "regions" in config:
        options += ["-L", config["regions"]]
    if "ped" in config:
        options += ["--ped", config["ped"]]
    return options + shlex.split(config["joint_options"])


def qc_prefix(wildcards: "Wildcards", output: "OutputFiles") -> str:
    return output.qc[0].removesuffix(".html")


def sample_qc_prefix(wildcards: "Wildcards", output: "OutputFiles") -> str:
    return output.qc[0].rpartition(".qc.")[0]


def shard_qc_prefixes(wildcards: "Wildcards", input: "InputFiles") -> list[str]:
    return [path.removesuffix(".qc.shard") for path in input.qc if path.endswith(".qc.shard")]


def joint_memory_mb() -> int:
    return 4000 + 4 * len(SAMPLES)


def joint_minutes(shards: int) -> int:
    """An hour, and half an hour of one CPU for each genome."""
    return 60 + 30 * len(SAMPLES) // (shards * config["threads"])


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
