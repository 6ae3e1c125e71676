"""The plain-text files that go with shared models: what they are, their terms, what to cite."""

import os
import re
from importlib.metadata import version
from pathlib import Path

from alcembed.documents.small_text import read_small_text
from alcembed.errors import AlcembedError
from alcembed.model.folder import SUBWORDS_FILE
from alcembed.model.pack import CHECKSUMS_FILE
from alcembed.model.result_names import REPORT_FILE
from alcembed.sharing.resource import Resource
from alcembed.validation.pages.references import bibtex, works_for
from alcembed.validation.pages.render import MODEL_NAMES

LICENCE_FILE = "LICENSE.txt"
CITATION_FILE = "CITATION.bib"
README_FILE = "README.txt"

_LONGEST_LICENCE_BYTES = 1_000_000
_WIKIPEDIA_TERMS = (
    "Wikipedia's text is by its contributors, under the Creative Commons Attribution-ShareAlike "
    "licence. These files are shared under version 4.0 of that licence (CC BY-SA 4.0): you may "
    "use, change and pass them on, if you give credit and keep the licence.\n"
    "https://creativecommons.org/licenses/by-sa/4.0/"
)
_NO_TERMS = (
    "Their maker has named no licence. Ask before you pass them on, or use them for anything "
    "but what you were given them for."
)


def own_terms(licence: str | None, resources: list[Resource]) -> str | None:
    """The terms for the user's own corpora, which are given as a file or in words."""
    if licence is None:
        return None
    if all(resource.is_wikipedia for resource in resources):
        raise AlcembedError(
            "--licence is for your own corpora. Models of Wikipedia go out under CC BY-SA 4.0."
        )
    # Unlike pathlib, os.path takes a sentence that is too long to be a file's name.
    if os.path.isfile(licence) or re.fullmatch(r"[^\s:]+\.(txt|md)", licence):  # noqa: PTH113
        return read_small_text(Path(licence), _LONGEST_LICENCE_BYTES).strip()
    return licence


def licence_text(resource: Resource, terms: str | None) -> str:
    dump = f" (dump of {date})" if (date := resource.dump_date) else ""
    chosen = _WIKIPEDIA_TERMS if resource.is_wikipedia else terms or _NO_TERMS
    return f"These word vectors were trained on {resource.title}{dump}.\n\n{chosen}\n"


def citation(resource: Resource) -> str:
    record = resource.first
    tokenizer = record["tokenizer"]["settings"]["name"]
    return bibtex(works_for([tokenizer, *resource.records], record["versions"]["alcembed"]))


def limits(resource: Resource) -> list[str]:
    """What the models in a pack cannot do by themselves."""
    found = []
    if (record := resource.records.get("fasttext")) and SUBWORDS_FILE not in record["checksums"]:
        found.append(
            "fastText's n-gram vectors are left out, so a word outside the vocabulary must be "
            "embedded from its contexts. Every other result is that of the whole model."
        )
    if model := resource.first["tokenizer"]["settings"]["model"]:
        found.append(
            f"The tokenizer needs the Stanza model `{model}`. Unless that is one of Stanza's own, "
            "it must be in the folder where the analysis runs."
        )
    if resource.validation is None:
        found.append("These models have not been validated, so there is no report.")
    return found


def readme(resource: Resource) -> str:
    models = "".join(
        f"  {kind}/: {MODEL_NAMES[kind]}, {record['words']:,} words, {record['dim']} dimensions, "
        + (f"graded {grade}\n" if (grade := resource.grade(kind)) else "not graded\n")
        for kind, record in resource.records.items()
    )
    report = f"  {REPORT_FILE}: how far the models can be trusted\n" if resource.validation else ""
    notes = "".join(f"\n{limit}\n" for limit in limits(resource))
    return f"""Word vectors and their à la carte (ALC) matrix, from {resource.title}

Install the Python package alcembed, and give it the zip file or this folder:

  import alcembed
  model = alcembed.load("PATH", kind="{next(iter(resource.records))}")
  hits = model.contexts("speeches.csv", "WORD", text="speech")
  hits.regress("party")

{models}{report}  {LICENCE_FILE}: the terms of use
  {CITATION_FILE}: what to cite
  {CHECKSUMS_FILE}: a checksum for each file
{notes}
The corpus is not included. This pack was written by alcembed {version("alcembed")}.
"""
