# Every job here depends on all gVCFs, so it runs again when the sheet gains or loses a sample.
GVCFS = expand("results/calls/{sample}.g.vcf.gz", sample=sorted(SAMPLES))
JOINT_INPUTS = {
    "reference": config["reference"],
    "regions": config.get("regions", []),
    "ped": config.get("ped", []),
    "listed": "results/joint/gvcfs.list",
    "gvcfs": GVCFS,
    "indexes": [f"{path}.tbi" for path in GVCFS],
}
QC_FILES = multiext("results/joint/qc", ".html", ".json", ".samples_mqc.json", ".pairs_mqc.json")


localrules:
    list_gvcfs,


rule list_gvcfs:
    input:
        GVCFS,
    output:
        "results/joint/gvcfs.list",
    log:
        "logs/joint/list.log",
    conda:
        "../envs/tools.yaml"
    shell:
        # printf is the shell's own, so the limit on a program's arguments does not apply.
        "printf '%s\\n' {input:q} >{output:q} 2>{log:q}"


if config["joint_shards"] == 1:

    rule joint:
        input:
            **JOINT_INPUTS,
        output:
            vcf="results/joint/cohort.vcf.gz",
            tbi="results/joint/cohort.vcf.gz.tbi",
            qc=QC_FILES,
        log:
            "logs/joint/cohort.log",
        params:
            plait=config["plait"],
            options=joint_options,
            qc=qc_prefix,
        threads: config["threads"]
        resources:
            mem_mb=joint_memory_mb(),
            runtime=joint_minutes(shards=1),
        conda:
            "../envs/tools.yaml"
        shell:
            "{params.plait:q} joint {params.options:q} --threads {threads} -V {input.listed:q}"
            " -O {output.vcf:q} --qc {params.qc:q} 2>{log:q}"

else:

    rule joint_shard:
        input:
            **JOINT_INPUTS,
        output:
            temp("results/joint/shards/{joint_shard}.vcf.gz"),
        log:
            "logs/joint/{joint_shard}.log",
        params:
            plait=config["plait"],
            options=joint_options,
            shards=config["joint_shards"],
        threads: config["threads"]
        resources:
            mem_mb=joint_memory_mb(),
            runtime=joint_minutes(shards=config["joint_shards"]),
        conda:
            "../envs/tools.yaml"
        shell:
            "{params.plait:q} joint {params.options:q} --threads {threads} -V {input.listed:q}"
            " --shard {wildcards.joint_shard}/{params.shards} --index none -O {output:q} 2>{log:q}"

    rule gather_joint:
        input:
            expand("results/joint/shards/{joint_shard}.vcf.gz", joint_shard=JOINT_SHARDS),
        output:
            vcf="results/joint/cohort.vcf.gz",
            tbi="results/joint/cohort.vcf.gz.tbi",
        log:
            "logs/joint/gather.log",
        resources:
            mem_mb=1000,
            runtime=60 + len(SAMPLES) // 10,
        conda:
            "../envs/tools.yaml"
        shell:
            "(bcftools concat --naive -o {output.vcf:q} {input:q} && bcftools index --tbi {output.vcf:q}) 2>{log:q}"

    # The shards' reports cannot be merged, so this genotypes all regions again, and writes no VCF.
    rule joint_qc:
        input:
            **JOINT_INPUTS,
        output:
            qc=QC_FILES,
        log:
            "logs/joint/qc.log",
        params:
            plait=config["plait"],
            options=joint_options,
            qc=qc_prefix,
        threads: config["threads"]
        resources:
            mem_mb=joint_memory_mb(),
            runtime=joint_minutes(shards=1),
        conda:
            "../envs/tools.yaml"
        shell:
            "{params.plait:q} joint {params.options:q} --threads {threads} -V {input.listed:q}"
            " --qc {params.qc:q} 2>{log:q}"
