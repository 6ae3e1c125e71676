# Needs the encoded corpus. Makes a folder of trained vectors for each model.

from alcembed.installation import workflow_root
from alcembed.workflow.software import glove_python

# A trainer uses it only to refuse, at its start, a corpus too small to determine A.
WEIGHTING = lambda w: roster[w.name].settings.alc.weighting
ENGINE_TOKENS = lambda w: [
    todo[w.name].files.tokens for _ in roster[w.name].engine("fasttext").reads
]


rule train_fasttext:
    input:
        **todo.inputs(
            "train_fasttext",
            encoded=layout.ENCODED,
            tokens=ENGINE_TOKENS,
        ),
    output:
        trained=directory(layout.of_kind(layout.TRAINED, "fasttext")),
    log:
        "logs/{name}/train_fasttext.log",
    benchmark:
        layout.benchmark("train_fasttext")
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("train_fasttext")
    resources:
        **sizing.resources("train_fasttext"),
    params:
        made=todo.stamp("train_fasttext"),
        settings=lambda w: roster.json(w.name, "fasttext"),
        tokens=lambda w: option("--tokens", ENGINE_TOKENS(w)),
        weighting=WEIGHTING,
        resume=layout.resume("train_fasttext"),
        snapshot_seconds=sizing.snapshot_seconds,
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed train_fasttext {input.encoded:q} \
            --settings {params.settings:q} {params.tokens:q} \
            --weighting {params.weighting} \
            --output {output.trained:q} \
            --resume {params.resume:q} \
            --snapshot-seconds {params.snapshot_seconds} \
            --threads {threads}
        """


rule count_cooccurrences:
    input:
        **todo.inputs(
            "count_cooccurrences",
            encoded=layout.ENCODED,
        ),
    output:
        cooccurrences=temp(directory(layout.COOCCURRENCES)),
    log:
        "logs/{name}/count_cooccurrences.log",
    benchmark:
        layout.benchmark("count_cooccurrences")
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("count_cooccurrences")
    resources:
        **sizing.resources("count_cooccurrences"),
        scratch_mb=lambda w: int(this_run.estimate(w.name).counts_mb),
    params:
        made=todo.stamp("count_cooccurrences", recipe="train_glove"),
        window=lambda w: roster[w.name].settings.glove.window,
        memory_mb=lambda w: sizing.counting_mb(),
        resume=layout.resume("count_cooccurrences", in_scratch=True),
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed count_cooccurrences {input.encoded:q} \
            --window {params.window} \
            --memory-mb {params.memory_mb} \
            --output {output.cooccurrences:q} \
            --resume {params.resume:q} \
            --threads {threads}
        """


rule train_glove:
    input:
        **todo.inputs(
            "train_glove",
            encoded=layout.ENCODED,
            cooccurrences=layout.COOCCURRENCES,
        ),
    output:
        trained=directory(layout.of_kind(layout.TRAINED, "glove")),
    log:
        "logs/{name}/train_glove.log",
    benchmark:
        layout.benchmark("train_glove")
    wildcard_constraints:
        name=roster.matching(lambda s: s.engine("glove").trainer, sweeps=True),
    conda:
        "../envs/alcembed.yaml"
    threads: sizing.threads("train_glove")
    resources:
        **sizing.resources("train_glove"),
    params:
        made=todo.stamp("train_glove"),
        settings=lambda w: roster.json(w.name, "glove"),
        weighting=WEIGHTING,
        resume=layout.resume("train_glove"),
        snapshot_seconds=sizing.snapshot_seconds,
    shell:
        """
        stamp {params.made:q}
        job {log:q} alcembed train_glove {input.encoded:q} \
            --cooccurrences {input.cooccurrences:q} \
            --settings {params.settings:q} \
            --weighting {params.weighting} \
            --output {output.trained:q} \
            --resume {params.resume:q} \
            --snapshot-seconds {params.snapshot_seconds} \
            --threads {threads}
        """


rule train_glove_reference:
    input:
        **todo.inputs(
            "train_glove",
            cooccurrences=layout.COOCCURRENCES,
        ),
    output:
        trained=directory(layout.of_kind(layout.TRAINED, "glove")),
    log:
        "logs/{name}/train_glove_reference.log",
    benchmark:
        layout.benchmark("train_glove")
    wildcard_constraints:
        name=roster.matching(lambda s: s.engine("glove").script, sweeps=True),
    conda:
        "../envs/glove_reference.yaml"
    threads: sizing.threads("train_glove")
    resources:
        **sizing.resources("train_glove"),
    params:
        made=todo.stamp("train_glove"),
        settings=lambda w: roster.json(w.name, "glove"),
        python=lambda w: glove_python(),
        script=lambda w: workflow_root() / roster[w.name].engine("glove").script,
    shell:
        """
        stamp {params.made:q}
        job {log:q} {params.python:q} {params.script:q} \
            --cooccurrences {input.cooccurrences:q} \
            --settings {params.settings:q} \
            --output {output.trained:q} \
            --threads {threads}
        """
