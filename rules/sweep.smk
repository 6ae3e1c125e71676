# Needs the tokenised corpus. Makes a model for each min count, and a page that compares them.

from pathlib import Path


rule sweep:
    """A comparison of `validation.sweep_min_counts` for every language and corpus."""
    input:
        expand(layout.SWEEP_PAGE, name=roster.names),


rule compare_min_counts:
    input:
        **todo.inputs(
            "compare_min_counts",
            encoded=lambda w: targets.in_sweep(w.name, layout.ENCODED),
            trained=lambda w: targets.in_sweep(w.name, layout.TRAINED),
            transforms=lambda w: targets.in_sweep(w.name, layout.TRANSFORM),
        ),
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
    threads: sizing.threads("compare_min_counts")
    resources:
        **sizing.resources("compare_min_counts"),
    params:
        made=todo.stamp("compare_min_counts"),
        settings=lambda w: roster.json(w.name, "validation"),
        tokens_record=lambda w: todo[w.name].files.tokens_record,
        kinds=lambda w: option("--kind", list(roster[w.name].settings.models)),
        runs=lambda w, input: [Path(encoded).parent for encoded in input.encoded],
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed compare_min_counts {params.runs:q} {params.kinds:q} \
            --name {wildcards.name:q} \
            --tokens-record {params.tokens_record:q} \
            --settings {params.settings:q} \
            --output {output.page:q} \
            --record {output.record:q} \
            --threads {threads}
        """
