# Needs a dump or the user's files. Makes the plain text, its tokens, and their array of ids.
#
# Snakemake cannot see a change inside the package. Here and in the other rule files, raise a rule's
# `revision` when its command starts to give another result for the same input.


rule extract:
    input:
        dump=lambda w: plan.dump(w.name),
    output:
        text="work/{name}/text.txt",
        record="work/{name}/text.json",
    log:
        "logs/{name}/extract.log",
    benchmark:
        "work/{name}/benchmarks/extract.tsv"
    wildcard_constraints:
        name=plan.matching(lambda source: source.is_wikipedia),
    # It frees the disk of a dump before the next one arrives.
    priority: 1
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("extract")
    resources:
        **sizing.resources("extract"),
    params:
        revision="r1",
        files=lambda w: plan.files_state(w.name),
        resume="work/{name}/resume/extract",
    shell:
        """
        job {log:q} alcembed extract \
            --language {wildcards.name:q} \
            --output {output.text:q} \
            --record {output.record:q} \
            --resume {params.resume:q} \
            --threads {threads} \
            -- {input.dump:q}
        """


rule collect:
    input:
        files=lambda w: plan[w.name].files,
    output:
        text="work/{name}/text.txt",
        record="work/{name}/text.json",
    log:
        "logs/{name}/collect.log",
    benchmark:
        "work/{name}/benchmarks/collect.tsv"
    wildcard_constraints:
        name=plan.matching(lambda source: not source.is_wikipedia),
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("collect"),
    params:
        revision="r1",
        files=lambda w: plan.files_state(w.name),
        column=lambda w: option("--text-column", plan[w.name].settings.text_column),
    shell:
        """
        job {log:q} alcembed collect {params.column:q} \
            --output {output.text:q} \
            --record {output.record:q} \
            -- {input.files:q}
        """


rule tokenize:
    input:
        text="work/{name}/text.txt",
        model=lambda w: plan.tokenizer_model(w.name),
    output:
        tokens="results/{name}/{db}_ppfinal.txt",
        record="work/{name}/{db}_tokens.json",
    log:
        "logs/{name}/tokenize.{db}.log",
    benchmark:
        "work/{name}/benchmarks/tokenize.{db}.tsv"
    conda:
        lambda w: "../envs/stanza.yaml" if plan.tokenizer_model(w.name) else "../envs/alcembed.yaml"
    threads: sizing.threads("tokenize")
    resources:
        **sizing.resources("tokenize"),
    params:
        revision="r1",
        settings=lambda w: plan[w.name].tokenizer.model_dump_json(),
        model=lambda w: option("--model", plan.tokenizer_model(w.name)),
        resume="work/{name}/resume/tokenize",
    shell:
        """
        job {log:q} alcembed tokenize {input.text:q} {params.model:q} \
            --settings {params.settings:q} \
            --output {output.tokens:q} \
            --record {output.record:q} \
            --resume {params.resume:q} \
            --threads {threads}
        """


rule encode:
    input:
        tokens=lambda w: plan.tokens(w.name),
    output:
        encoded=directory("work/{name}/encoded"),
    log:
        "logs/{name}/encode.log",
    benchmark:
        "work/{name}/benchmarks/encode.tsv"
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("encode")
    resources:
        **sizing.resources("encode"),
    params:
        revision="r1",
        min_count=lambda w: plan[w.name].min_count,
    shell:
        """
        job {log:q} alcembed encode {input.tokens:q} \
            --min-count {params.min_count} \
            --output {output.encoded:q} \
            --threads {threads}
        """
