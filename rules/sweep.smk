# Needs the tokenised corpus. Makes a model for each min count, and a page that compares them.

from pathlib import Path

from alcembed.validation.sweep_folders import sweep_files


rule sweep:
    """A comparison of `validation.sweep_min_counts` for every language and corpus."""
    input:
        expand("results/{name}/sweep.html", name=plan.names),


rule compare_min_counts:
    input:
        encoded=lambda w: sweep_files(plan[w.name], "encoded"),
        trained=lambda w: sweep_files(plan[w.name], "{kind}"),
        transforms=lambda w: sweep_files(plan[w.name], "{kind}_transform.npz"),
        tokens_record=lambda w: plan.tokens_record(w.name),
        score_files=lambda w: plan[w.name].settings.validation.score_files,
    output:
        page=report(
            "results/{name}/sweep.html",
            category="Validation",
            labels={"corpus": "{name}", "content": "min-count sweep"},
        ),
        record="results/{name}/sweep.json",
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
