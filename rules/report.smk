# Needs validation.json. Makes a report for each corpus, and an index of them all.


rule report:
    input:
        **todo.inputs(
            "report",
            validation=layout.VALIDATION,
        ),
    output:
        page=report(
            layout.REPORT,
            category="Validation",
            labels={"corpus": "{name}", "content": "report"},
        ),
    log:
        "logs/{name}/report.log",
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("report"),
    params:
        made=todo.stamp("report"),
        benchmarks=lambda w: layout.BENCHMARKS.format(name=w.name),
        index=layout.INDEX,
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed report {input.validation:q} \
            --benchmarks {params.benchmarks:q} \
            --index {params.index:q} \
            --output {output.page:q}
        """


rule index:
    input:
        validations=todo.index_inputs(layout.VALIDATION),
        reports=todo.index_inputs(layout.REPORT),
    output:
        page=report(
            layout.INDEX,
            category="Validation",
            labels={"corpus": "all", "content": "index"},
        ),
    log:
        "logs/index.log",
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("light"),
    params:
        made=todo.index_stamp,
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed index {input.validations:q} \
            --output {output.page:q}
        """
