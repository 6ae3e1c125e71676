"""Every path that the workflow reads or writes. The fields are Snakemake's wildcards too."""

from pathlib import Path

from alcembed.model.result_names import REPORT_FILE, bin_name

WORK = "work/{name}"
MANIFEST = WORK + "/manifest.{dump}.json"
REFRESHED = WORK + "/refreshed"
TEXT = WORK + "/text.txt"
TEXT_RECORD = WORK + "/text.json"
DOCUMENT_ENDS = WORK + "/document_ends.int64"
TOKENIZER_MODEL = WORK + "/tokenizer_model"
TOKENS_RECORD = WORK + "/{db}_tokens.json"
ENCODED = WORK + "/encoded"
TRAINED = WORK + "/{kind}"
TRANSFORM = WORK + "/{kind}_transform.npz"
BENCHMARKS = WORK + "/benchmarks"

# A source's name at another min count, as in `mt/sweep/25`.
SWEEP = "/sweep/"
# The scratch folder stands beside those of the sources, so none of them may have its name.
SCRATCH_NAME = "scratch"
SCRATCH = WORK.format(name=SCRATCH_NAME)
PARTS = SCRATCH + "/{name}/parts"
COOCCURRENCES = SCRATCH + "/{name}/cooccurrences"

INDEX = "results/index.html"
RESULTS = "results/{name}"
TOKENS = RESULTS + "/{db}_ppfinal.txt"
MODEL = RESULTS + "/{kind}"
PUBLISHED = MODEL + "/.published"
MODEL_BIN = f"{RESULTS}/{bin_name('{db}')}"
VALIDATION = RESULTS + "/validation.json"
REPORT = f"{RESULTS}/{REPORT_FILE}"
SWEEP_PAGE = RESULTS + "/sweep.html"
SWEEP_RECORD = RESULTS + "/sweep.json"


def of_kind(pattern: str, kind: str) -> str:
    """`pattern` for one kind of model, with its other fields left open."""
    return pattern.replace("{kind}", kind)


def benchmark(stage: str) -> str:
    return f"{BENCHMARKS}/{stage}.tsv"


def resume(stage: str, in_scratch: bool = False) -> str:
    return f"{SCRATCH + '/{name}' if in_scratch else WORK}/resume/{stage}"


def within(folder: Path, pattern: str, kind: str = "") -> Path:
    """A path of WORK, in a work folder that the user named."""
    return folder / of_kind(pattern.removeprefix(WORK + "/"), kind)
