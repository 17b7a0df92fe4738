rule call_on_gpu:
    input:
        reference=config["reference"],
        regions=config.get("regions", []),
        reads=reads_of,
    output:
        vcf="results/calls/{sample}.vcf.gz",
        gvcf="results/calls/{sample}.g.vcf.gz",
        indexes=multiext("results/calls/{sample}", ".vcf.gz.tbi", ".g.vcf.gz.tbi"),
        qc=SAMPLE_QC_FILES,
        stats="results/stats/{sample}/run.json",
    log:
        "logs/call/{sample}.log",
    params:
        plait=config["plait"],
        options=call_options,
        qc=sample_qc_prefix,
    threads: config["threads"]
    resources:
        gpu=1,
        mem_mb=8000,
        runtime=60,
    conda:
        "../envs/tools.yaml"
    shell:
        "{params.plait:q} call {params.options:q} --threads {threads}"
        " -O {output.vcf:q} --gvcf {output.gvcf:q} --qc {params.qc:q} --stats {output.stats:q} 2>{log:q}"
