"""Every path that the workflow reads or writes. The fields are Snakemake's wildcards too."""

from pathlib import Path

from alcembed.model.result_names import REPORT_FILE, SUPERSEDED, VALIDATION_FILE, bin_name

WORK_ROOT, RESULTS_ROOT = "work", "results"

WORK = WORK_ROOT + "/{name}"
MANIFEST = WORK + "/manifest.{dump}.json"
REFRESHED = WORK + "/refreshed"
TEXT = WORK + "/text.txt"
TEXT_RECORD = WORK + "/text.json"
DOCUMENT_ENDS = WORK + "/document_ends.int64"
TOKENIZER_MODEL = WORK + "/tokenizer_model"
WORK_TOKENS = WORK + "/{db}_tokens.txt"
UNPACKED_TOKENS = WORK + "/unpacked.txt"
TOKENS_RECORD = WORK + "/{db}_tokens.json"
ENCODED = WORK + "/encoded"
TRAINED = WORK + "/{kind}"
TRANSFORM = WORK + "/{kind}_transform.npz"
BENCHMARKS = WORK + "/benchmarks"
WORK_STAMPS = WORK + "/made_from"
AGENDA = WORK + "/agenda.json"
RELEASED = WORK + "/released"
# Copies of the published corpus's records, for the stages that read them.
KEPT_TEXT_RECORD = WORK + "/published/text.json"
KEPT_TOKENS_RECORD = WORK + "/published/tokens.json"

# A source's name at another min count, as in `mt/sweep/25`.
SWEEP = "/sweep/"
# The scratch folder stands beside those of the sources, so none of them may have its name.
SCRATCH_NAME = "scratch"
SCRATCH = WORK.format(name=SCRATCH_NAME)
PARTS = SCRATCH + "/{name}/parts"
COOCCURRENCES = SCRATCH + "/{name}/cooccurrences"

INDEX = RESULTS_ROOT + "/index.html"
INDEX_STAMP = RESULTS_ROOT + "/.index.json"
RESULTS = RESULTS_ROOT + "/{name}"
RESULTS_STAMPS = RESULTS + "/made_from"
CORPUS_RECORD = RESULTS_STAMPS + "/corpus.json"
PUBLISHED_ENDS = RESULTS_STAMPS + "/document_ends.int64"
REJECTED = RESULTS_STAMPS + "/rebuild.json"
TOKENS = RESULTS + "/{db}_ppfinal.txt"
MODEL = RESULTS + "/{kind}"
MODEL_RECORD = MODEL + "/model.json"
MODEL_TRANSFORM = MODEL + "/transform.npz"
MODEL_BIN = f"{RESULTS}/{bin_name('{db}')}"
VALIDATION = f"{RESULTS}/{VALIDATION_FILE}"
REPORT = f"{RESULTS}/{REPORT_FILE}"
FORMER = f"{RESULTS}/{SUPERSEDED}"
SWEEP_PAGE = RESULTS + "/sweep.html"
SWEEP_RECORD = RESULTS + "/sweep.json"


def of_kind(pattern: str, kind: str) -> str:
    """`pattern` for one kind of model, with its other fields left open."""
    return pattern.replace("{kind}", kind)


# What the job of each step writes.
OUTPUTS = {
    "download": [PARTS],
    "extract": [TEXT, TEXT_RECORD],
    "collect": [TEXT, TEXT_RECORD],
    "tokenize": [WORK_TOKENS, TOKENS_RECORD],
    "unpack": [UNPACKED_TOKENS],
    "release_tokens": [TOKENS],
    "encode": [ENCODED],
    "train_fasttext": [of_kind(TRAINED, "fasttext")],
    "count_cooccurrences": [COOCCURRENCES],
    "train_glove": [of_kind(TRAINED, "glove")],
    "fit_transform": [TRANSFORM],
    "release": [RELEASED],
    "export_bin": [MODEL_BIN],
    "validate": [VALIDATION],
    "report": [REPORT],
    "compare_min_counts": [SWEEP_PAGE, SWEEP_RECORD],
}


def benchmark(stage: str) -> str:
    return f"{BENCHMARKS}/{stage}.tsv"


def resume(stage: str, in_scratch: bool = False) -> str:
    return f"{SCRATCH + '/{name}' if in_scratch else WORK}/resume/{stage}"


def within(folder: Path, pattern: str, kind: str = "") -> Path:
    """A path of WORK, in a work folder that the user named."""
    return folder / of_kind(pattern.removeprefix(WORK + "/"), kind)
