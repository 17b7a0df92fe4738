rule evaluate:
    input:
        truth=cell_of("truth"),
        confident=cell_of("confident"),
        calls="results/calls/{sample}.vcf.gz",
    output:
        multiext("results/eval/{sample}", ".summary.csv", ".extended.csv", ".html"),
    log:
        "logs/eval/{sample}.log",
    params:
        plait=config["plait"],
        options=eval_options,
    threads: 2
    resources:
        mem_mb=4000,
        runtime=30,
    conda:
        "../envs/tools.yaml"
    shell:
        "{params.plait:q} eval {input.truth:q} {input.calls:q} {params.options:q} --threads {threads} >{log:q} 2>&1"


rule run_statistics:
    input:
        stats=[path for sample in SAMPLES for path in stats_files(sample)],
        program=workflow.source_path("../scripts/run_statistics.jq"),
    output:
        "results/stats/plait_mqc.json",
    log:
        "logs/run_statistics.log",
    conda:
        "../envs/tools.yaml"
    shell:
        # A large cohort has more files than one program takes as arguments.
        "(printf '%s\\0' {input.stats:q} | xargs -0 jq '.file = input_filename' |"
        " jq --null-input --from-file {input.program:q}) >{output:q} 2>{log:q}"


rule multiqc:
    input:
        "results/stats/plait_mqc.json",
        expand("results/qc/{sample}{ending}", sample=SAMPLES, ending=MULTIQC_ENDINGS),
        expand("results/eval/{sample}.summary.csv", sample=[name for name, row in SAMPLES.items() if "truth" in row]),
        [path for path in QC_FILES if IS_JOINT and path.endswith("_mqc.json")],
    output:
        "results/multiqc.html",
    log:
        "logs/multiqc.log",
    conda:
        "../envs/tools.yaml"
    shell:
        "multiqc --force --no-data-dir --cl-config 'no_version_check: true' --filename {output:q} {input:q} >{log:q} 2>&1"
