# Needs the published models and their encoded corpus. Makes validation.json.

from pathlib import Path


rule validate:
    input:
        models=lambda w: plan.published(w.name),
        encoded=layout.ENCODED,
        score_files=lambda w: plan[w.name].settings.validation.score_files,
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
        revision="r1",
        settings=lambda w: plan.json(w.name, "validation"),
        folders=lambda w, input: [Path(mark).parent for mark in input.models],
    shell:
        """
        job {log:q} alcembed validate {params.folders:q} \
            --encoded {input.encoded:q} \
            --settings {params.settings:q} \
            --output {output.validation:q} \
            --threads {threads}
        """
