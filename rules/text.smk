# Needs a dump or the user's files. Makes the plain text, its tokens, and their array of ids.
#
# The ends of the documents are written with the text but not declared, so that a text without
# them is not made again from a dump that may be gone. `encode` then holds out passages.

from alcembed.runtime.compressed import stored_as


rule extract:
    input:
        **todo.inputs(
            "extract",
            dump=lambda w: roster.dump(w.name),
        ),
    output:
        text=layout.TEXT,
        record=layout.TEXT_RECORD,
    log:
        "logs/{name}/extract.log",
    benchmark:
        layout.benchmark("extract")
    wildcard_constraints:
        name=roster.matching(lambda source: source.is_wikipedia),
    # It frees the disk of a dump before the next one arrives.
    priority: 1
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("extract")
    resources:
        **sizing.resources("extract"),
    params:
        made=todo.stamp("extract"),
        resume=layout.resume("extract"),
        ends=layout.DOCUMENT_ENDS,
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed extract \
            --language {wildcards.name:q} \
            --output {output.text:q} \
            --record {output.record:q} \
            --ends {params.ends:q} \
            --resume {params.resume:q} \
            --threads {threads} \
            -- {input.dump:q}
        """


rule collect:
    input:
        **todo.inputs(
            "collect",
            files=lambda w: roster[w.name].files,
        ),
    output:
        text=layout.TEXT,
        record=layout.TEXT_RECORD,
    log:
        "logs/{name}/collect.log",
    benchmark:
        layout.benchmark("collect")
    wildcard_constraints:
        name=roster.matching(lambda source: not source.is_wikipedia),
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("collect"),
    params:
        made=todo.stamp("collect"),
        reading=lambda w: [
            word for pair in roster[w.name].reading.items() for word in option(*pair)
        ],
        ends=layout.DOCUMENT_ENDS,
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed collect {params.reading:q} \
            --output {output.text:q} \
            --record {output.record:q} \
            --ends {params.ends:q} \
            -- {input.files:q}
        """


rule tokenize:
    input:
        **todo.inputs(
            "tokenize",
            text=layout.TEXT,
            model=lambda w: roster.tokenizer_model(w.name),
        ),
    output:
        tokens=layout.WORK_TOKENS,
        record=layout.TOKENS_RECORD,
    log:
        "logs/{name}/tokenize.{db}.log",
    benchmark:
        layout.benchmark("tokenize.{db}")
    conda:
        lambda w: (
            "../envs/stanza.yaml" if roster.tokenizer_model(w.name) else "../envs/alcembed.yaml"
        )
    threads: sizing.threads("tokenize")
    resources:
        **sizing.resources("tokenize"),
    params:
        made=todo.stamp("tokenize"),
        settings=lambda w: roster[w.name].tokenizer.model_dump_json(),
        model=lambda w: option("--model", roster.tokenizer_model(w.name)),
        resume=layout.resume("tokenize"),
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed tokenize {input.text:q} {params.model:q} \
            --settings {params.settings:q} \
            --output {output.tokens:q} \
            --record {output.record:q} \
            --resume {params.resume:q} \
            --threads {threads}
        """


rule unpack:
    input:
        **todo.inputs("unpack", tokens=lambda w: stored_as(roster[w.name].path(layout.TOKENS))),
    output:
        tokens=temp(layout.UNPACKED_TOKENS),
    log:
        "logs/{name}/unpack.log",
    wildcard_constraints:
        name=roster.matching(lambda source: True),
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("copy"),
    shell:
        """
        job {log:q} alcembed unpack {input.tokens:q} \
            --output {output.tokens:q}
        """


rule encode:
    input:
        **todo.inputs(
            "encode",
            tokens=lambda w: todo[w.name].files.tokens,
        ),
    output:
        encoded=directory(layout.ENCODED),
    log:
        "logs/{name}/encode.log",
    benchmark:
        layout.benchmark("encode")
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("encode")
    resources:
        **sizing.resources("encode"),
    params:
        made=todo.stamp("encode"),
        min_count=lambda w: roster[w.name].min_count,
        unseen=lambda w: roster.json(w.name, "unseen"),
        ends=lambda w: todo[w.name].files.document_ends,
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed encode {input.tokens:q} \
            --min-count {params.min_count} \
            --unseen {params.unseen:q} \
            --ends {params.ends:q} \
            --output {output.encoded:q} \
            --threads {threads}
        """
