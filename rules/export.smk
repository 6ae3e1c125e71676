# Needs trained vectors. Fits A, and publishes both under results/.


rule fit_transform:
    input:
        encoded=layout.ENCODED,
        trained=layout.TRAINED,
    output:
        transform=layout.TRANSFORM,
    log:
        "logs/{name}/fit_transform.{kind}.log",
    benchmark:
        layout.benchmark("fit_transform.{kind}")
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
        encoded=layout.ENCODED,
        trained=layout.TRAINED,
        transform=layout.TRANSFORM,
        text_record=lambda w: layout.TEXT_RECORD.format(name=plan[w.name].base),
        tokens_record=lambda w: plan.tokens_record(w.name),
        manifest=lambda w: plan.manifest(w.name),
    output:
        touch(layout.PUBLISHED),
    log:
        "logs/{name}/export.{kind}.log",
    benchmark:
        layout.benchmark("export.{kind}")
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("export")
    resources:
        **sizing.resources("export"),
    params:
        revision="r1",
        database=lambda w: plan[w.name].database,
        manifest=lambda w: option("--manifest", plan.manifest(w.name)),
        results=lambda w: layout.RESULTS.format(name=w.name),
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
            --results {params.results:q} \
            --threads {threads}
        """


rule export_bin:
    input:
        published=layout.of_kind(layout.PUBLISHED, "fasttext"),
        trained=layout.of_kind(layout.TRAINED, "fasttext"),
    output:
        model=layout.MODEL_BIN,
    log:
        "logs/{name}/export_bin.{db}.log",
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("export_bin"),
    params:
        revision="r1",
        folder=lambda w: layout.MODEL.format(name=w.name, kind="fasttext"),
    shell:
        """
        job {log:q} alcembed export_bin \
            --model {params.folder:q} \
            --trained {input.trained:q} \
            --output {output.model:q}
        """
