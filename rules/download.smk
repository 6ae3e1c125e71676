# Needs the internet. Makes each dump's manifest, its parts (temporary), and Stanza's model.

ON_SUBMIT_HOST = roster.config.cluster.download_on == "submit_host"
ORIGIN = lambda w: roster.config.download.origin
CONTACT = lambda w: option("--contact", roster.config.download.contact)


rule resolve_dump:
    output:
        manifest=layout.MANIFEST,
    log:
        "logs/{name}/resolve_dump.{dump}.log",
    localrule: ON_SUBMIT_HOST
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("light"),
        connections=1,
    params:
        database=lambda w: roster[w.name].database,
        origin=ORIGIN,
        contact=CONTACT,
    shell:
        """
        job {log:q} alcembed resolve_dump \
            --database {params.database:q} \
            --dump {wildcards.dump:q} \
            --origin {params.origin:q} {params.contact:q} \
            --output {output.manifest:q}
        """


rule refresh:
    """Look for newer dumps where `dump` is `latest`. The next run retrains those that have one."""
    input:
        [
            layout.REFRESHED.format(name=name)
            for name in roster.names
            if roster[name].dump == "latest"
        ],


# The manifest is not declared, so that it outlives a failure, and an equal one re-runs nothing.
rule refresh_dump:
    output:
        touch(layout.REFRESHED),
    log:
        "logs/{name}/refresh_dump.log",
    localrule: ON_SUBMIT_HOST
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("light"),
        connections=1,
    params:
        database=lambda w: roster[w.name].database,
        manifest=lambda w: layout.MANIFEST.format(name=w.name, dump="latest"),
        origin=ORIGIN,
        contact=CONTACT,
    shell:
        """
        job {log:q} alcembed resolve_dump \
            --database {params.database:q} \
            --dump latest \
            --origin {params.origin:q} {params.contact:q} \
            --output {params.manifest:q}
        """


rule download:
    input:
        **todo.inputs(
            "download",
            manifest=lambda w: todo[w.name].files.manifest,
        ),
    output:
        parts=temp(directory(layout.PARTS)),
    log:
        "logs/{name}/download.log",
    benchmark:
        layout.benchmark("download")
    localrule: ON_SUBMIT_HOST
    conda:
        "../envs/alcembed.yaml"
    resources:
        **sizing.resources("download"),
        connections=1,
        scratch_mb=lambda w: int(this_run.estimate(w.name).download_mb),
    params:
        origin=ORIGIN,
        contact=CONTACT,
        mirror=lambda w: option("--mirror", roster.config.download.mirror),
        resume=layout.resume("download", in_scratch=True),
    shell:
        """
        job {log:q} alcembed download \
            --manifest {input.manifest:q} \
            --origin {params.origin:q} {params.contact:q} {params.mirror:q} \
            --output {output.parts:q} \
            --resume {params.resume:q}
        """


rule fetch_tokenizer:
    output:
        model=directory(layout.TOKENIZER_MODEL),
    log:
        "logs/{name}/fetch_tokenizer.log",
    localrule: ON_SUBMIT_HOST
    conda:
        "../envs/stanza.yaml"
    resources:
        **sizing.resources("download"),
    params:
        settings=lambda w: roster[w.name].tokenizer.model_dump_json(),
    shell:
        """
        job {log:q} alcembed fetch_tokenizer \
            --settings {params.settings:q} \
            --output {output.model:q}
        """
