# From Wikipedia dumps, or your own text, to word vectors and à la carte matrices.
# Settings are in config/config.yaml, and docs/workflow.md is the manual.

from snakemake.utils import min_version

from alcembed.workflow import layout
from alcembed.workflow.roster import option
from alcembed.workflow.run import Run

min_version("9.27")

this_run = Run(workflow)
roster, sizing = this_run.roster, this_run.sizing
todo, targets = this_run.todo, this_run.targets
shell.prefix(this_run.shell_prefix)


wildcard_constraints:
    name=roster.matching(lambda source: True, sweeps=True),
    kind="fasttext|glove",
    db="[^/]+",
    dump="latest|[0-9-]+",


rule all:
    """The vectors and matrices of every language and corpus, each with its report."""
    input:
        lambda w: roster.for_each(targets.vectors),
        expand([layout.VALIDATION, layout.REPORT], name=roster.names),
        layout.INDEX,


rule vectors:
    """The vectors and matrices, without validation."""
    input:
        lambda w: roster.for_each(targets.vectors),


rule tokens:
    """The tokenised corpora."""
    input:
        lambda w: roster.for_each(targets.tokens),


include: "rules/download.smk"
include: "rules/text.smk"
include: "rules/train.smk"
include: "rules/export.smk"
include: "rules/validate.smk"
include: "rules/report.smk"
include: "rules/sweep.smk"


onstart:
    this_run.start()


onsuccess:
    this_run.finish()


onerror:
    this_run.finish()
