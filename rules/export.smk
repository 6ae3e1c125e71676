# Needs trained vectors. Fits A, and publishes both under results/.


rule fit_transform:
    input:
        encoded="work/{name}/encoded",
        trained="work/{name}/{kind}",
    output:
        transform="work/{name}/{kind}_transform.npz",
    log:
        "logs/{name}/fit_transform.{kind}.log",
    benchmark:
        "work/{name}/benchmarks/fit_transform.{kind}.tsv"
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("fit_transform")
    resources:
        **sizing.resources("fit_transform"),
    params:
        revision="r1",
        settings=lambda w: plan.json(w.name, "alc"),
    shell:
        """
        job {log:q} alcembed fit_transform {input.encoded:q} \
            --trained {input.trained:q} \
            --settings {params.settings:q} \
            --output {output.transform:q} \
            --threads {threads}
        """


# Only a mark is declared. Snakemake deletes a job's outputs before it starts, and the former
# vectors and A must stay until their successors are whole.
rule export:
    input:
        encoded="work/{name}/encoded",
        trained="work/{name}/{kind}",
        transform="work/{name}/{kind}_transform.npz",
        text_record=lambda w: f"work/{plan[w.name].base}/text.json",
        tokens_record=lambda w: plan.tokens_record(w.name),
        manifest=lambda w: plan.manifest(w.name),
    output:
        touch("results/{name}/{kind}/.published"),
    log:
        "logs/{name}/export.{kind}.log",
    benchmark:
        "work/{name}/benchmarks/export.{kind}.tsv"
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("export")
    resources:
        **sizing.resources("export"),
    params:
        revision="r1",
        database=lambda w: plan[w.name].database,
        manifest=lambda w: option("--manifest", plan.manifest(w.name)),
    shell:
        """
        job {log:q} alcembed export {params.manifest:q} \
            --kind {wildcards.kind} \
            --database {params.database:q} \
            --encoded {input.encoded:q} \
            --trained {input.trained:q} \
            --transform {input.transform:q} \
            --text-record {input.text_record:q} \
            --tokens-record {input.tokens_record:q} \
            --results results/{wildcards.name:q} \
            --threads {threads}
        """


rule export_bin:
    input:
        published="results/{name}/fasttext/.published",
        trained="work/{name}/fasttext",
    output:
        model="results/{name}/fasttext_model_{db}.bin",
    log:
        "logs/{name}/export_bin.{db}.log",
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("export_bin"),
    params:
        revision="r1",
    shell:
        """
        job {log:q} alcembed export_bin \
            --model results/{wildcards.name:q}/fasttext \
            --trained {input.trained:q} \
            --output {output.model:q}
        """
