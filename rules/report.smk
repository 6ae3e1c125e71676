# Needs validation.json. Makes a report for each corpus, and an index of them all.


rule report:
    input:
        validation=layout.VALIDATION,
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
        revision="r1",
        benchmarks=untracked(lambda w: layout.BENCHMARKS.format(name=w.name)),
    shell:
        """
        job {log:q} alcembed report {input.validation:q} \
            --benchmarks {params.benchmarks:q} \
            --output {output.page:q}
        """


rule index:
    input:
        validations=expand(layout.VALIDATION, name=plan.names),
        reports=expand(layout.REPORT, name=plan.names),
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
        revision="r1",
    shell:
        """
        job {log:q} alcembed index {input.validations:q} \
            --output {output.page:q}
        """
