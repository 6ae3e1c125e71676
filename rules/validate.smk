# Needs the published models and their encoded corpus. Makes validation.json.


rule validate:
    input:
        **todo.inputs(
            "validate",
            released=lambda w: targets.released(w.name),
            encoded=layout.ENCODED,
        ),
    output:
        validation=report(
            layout.VALIDATION,
            category="Validation",
            labels={"corpus": "{name}", "content": "figures as JSON"},
        ),
    log:
        "logs/{name}/validate.log",
    benchmark:
        layout.benchmark("validate")
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("validate")
    resources:
        **sizing.resources("validate"),
    params:
        made=todo.stamp("validate"),
        settings=lambda w: roster.json(w.name, "validation"),
        folders=lambda w: [roster[w.name].path(layout.MODEL, kind) for kind in todo[w.name].models],
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed validate {params.folders:q} \
            --encoded {input.encoded:q} \
            --settings {params.settings:q} \
            --output {output.validation:q} \
            --threads {threads}
        """
