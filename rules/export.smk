# Needs trained vectors. Fits A, and publishes both under results/.


rule fit_transform:
    input:
        **todo.inputs(
            "fit_transform.{kind}",
            encoded=layout.ENCODED,
            trained=lambda w: todo[w.name].files.trained[w.kind],
        ),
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
        made=todo.stamp("fit_transform.{kind}"),
        settings=lambda w: roster.json(w.name, "alc"),
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed fit_transform {input.encoded:q} \
            --trained {input.trained:q} \
            --settings {params.settings:q} \
            --output {output.transform:q} \
            --threads {threads}
        """


# Only a mark is declared. Snakemake deletes a job's outputs before it starts, and the former
# results must stay until their successors are whole.
rule release:
    input:
        **todo.inputs("release", made=lambda w: todo[w.name].to_release()),
    output:
        touch(layout.RELEASED),
    log:
        "logs/{name}/release.log",
    benchmark:
        layout.benchmark("release")
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("export")
    resources:
        **sizing.resources("export"),
    shell:
        """
        job {log:q} alcembed release {wildcards.name:q} \
            --threads {threads}
        """


rule release_tokens:
    input:
        **todo.inputs(
            "release_tokens",
            made=lambda w: todo[w.name].tokens_to_release(),
            released=lambda w: targets.release_before_tokens(w.name),
        ),
    output:
        layout.TOKENS,
    log:
        "logs/{name}/release_tokens.{db}.log",
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("copy"),
    shell:
        """
        job {log:q} alcembed release {wildcards.name:q} --tokens-only
        """


rule export_bin:
    input:
        **todo.inputs(
            "export_bin",
            released=lambda w: targets.released(w.name),
            trained=lambda w: todo[w.name].files.trained["fasttext"],
        ),
    output:
        model=layout.MODEL_BIN,
    log:
        "logs/{name}/export_bin.{db}.log",
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("export_bin"),
    params:
        folder=lambda w: layout.MODEL.format(name=w.name, kind="fasttext"),
    shell:
        """
        job {log:q} alcembed export_bin \
            --model {params.folder:q} \
            --trained {input.trained:q} \
            --output {output.model:q}
        """
