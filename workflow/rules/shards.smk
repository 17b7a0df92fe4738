SHARD_QC_ENDINGS = [".qc.shard", ".callable.bed.gz", ".callable.bed.gz.tbi"]


rule learn:
    input:
        reference=config["reference"],
        reads=reads_of,
    output:
        "results/shards/{sample}/model.vcf",
    log:
        "logs/learn/{sample}.log",
    params:
        plait=config["plait"],
        options=call_options,
    threads: config["threads"]
    resources:
        mem_mb=4000,
        runtime=60,
    conda:
        "../envs/tools.yaml"
    shell:
        "{params.plait:q} call {params.options:q} --threads {threads} --model-only -O {output:q} 2>{log:q}"


rule call_shard:
    input:
        model="results/shards/{sample}/model.vcf",
        regions=config.get("regions", []),
        reads=reads_of,
    output:
        vcf=temp("results/shards/{sample}/{shard}.vcf.gz"),
        gvcf=temp("results/shards/{sample}/{shard}.g.vcf.gz"),
        qc=temp(multiext("results/shards/{sample}/{shard}", *SHARD_QC_ENDINGS)),
        stats="results/shards/{sample}/{shard}.json",
    log:
        "logs/call/{sample}.{shard}.log",
    params:
        plait=config["plait"],
        options=call_options,
        shards=config["shards"],
        qc=sample_qc_prefix,
    threads: config["threads"]
    resources:
        mem_mb=8000,
        runtime=240,
    conda:
        "../envs/tools.yaml"
    shell:
        "{params.plait:q} call {params.options:q} --threads {threads} --model {input.model:q}"
        " --shard {wildcards.shard}/{params.shards} --index none"
        " -O {output.vcf:q} --gvcf {output.gvcf:q} --qc {params.qc:q} --stats {output.stats:q} 2>{log:q}"


rule gather:
    input:
        vcf=expand("results/shards/{{sample}}/{shard}.vcf.gz", shard=SHARDS),
        gvcf=expand("results/shards/{{sample}}/{shard}.g.vcf.gz", shard=SHARDS),
        qc=expand("results/shards/{{sample}}/{shard}{ending}", shard=SHARDS, ending=SHARD_QC_ENDINGS),
    output:
        vcf="results/calls/{sample}.vcf.gz",
        gvcf="results/calls/{sample}.g.vcf.gz",
        indexes=multiext("results/calls/{sample}", ".vcf.gz.tbi", ".g.vcf.gz.tbi"),
        qc=SAMPLE_QC_FILES,
    log:
        "logs/gather/{sample}.log",
    params:
        plait=config["plait"],
        qc=sample_qc_prefix,
        shards=shard_qc_prefixes,
    resources:
        mem_mb=1000,
        runtime=60,
    conda:
        "../envs/tools.yaml"
    shell:
        # --naive copies the records' bytes, where bcftools would otherwise format their numbers again.
        "(bcftools concat --naive -o {output.vcf:q} {input.vcf:q} && bcftools index --tbi {output.vcf:q} &&"
        " bcftools concat --naive -o {output.gvcf:q} {input.gvcf:q} && bcftools index --tbi {output.gvcf:q} &&"
        " {params.plait:q} gather-qc -O {params.qc:q} {params.shards:q}) 2>{log:q}"
