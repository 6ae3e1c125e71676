# Needs the tokenised corpus. Makes a model for each min count, and a page that compares them.

from pathlib import Path


rule sweep:
    """A comparison of `validation.sweep_min_counts` for every language and corpus."""
    input:
        expand(layout.SWEEP_PAGE, name=plan.names),


rule compare_min_counts:
    input:
        encoded=lambda w: plan.in_sweep(w.name, layout.ENCODED),
        trained=lambda w: plan.in_sweep(w.name, layout.TRAINED),
        transforms=lambda w: plan.in_sweep(w.name, layout.TRANSFORM),
        tokens_record=lambda w: plan.tokens_record(w.name),
        score_files=lambda w: plan[w.name].settings.validation.score_files,
    output:
        page=report(
            layout.SWEEP_PAGE,
            category="Validation",
            labels={"corpus": "{name}", "content": "min-count sweep"},
        ),
        record=layout.SWEEP_RECORD,
    log:
        "logs/{name}/compare_min_counts.log",
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("validate")
    resources:
        **sizing.resources("validate"),
    params:
        revision="r1",
        settings=lambda w: plan.json(w.name, "validation"),
        kinds=lambda w: option("--kind", list(plan[w.name].settings.models)),
        runs=lambda w, input: [Path(encoded).parent for encoded in input.encoded],
    shell:
        """
        job {log:q} alcembed compare_min_counts {params.runs:q} {params.kinds:q} \
            --name {wildcards.name:q} \
            --tokens-record {input.tokens_record:q} \
            --settings {params.settings:q} \
            --output {output.page:q} \
            --record {output.record:q} \
            --threads {threads}
        """
