"""The `extract` stage: dump files to one text with a paragraph a line."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from itertools import accumulate
from pathlib import Path

from alcembed.dumps.dump_files import BLOCK_BYTES, dump_files
from alcembed.dumps.page_batches import read_batches, refuse_copies
from alcembed.dumps.pages import BatchText, extract_batch
from alcembed.errors import AlcembedError
from alcembed.languages import find_language, language_code
from alcembed.runtime.files import Record, describe_file, write_record
from alcembed.runtime.progress import log, progress
from alcembed.runtime.shards import sharded_output
from alcembed.runtime.workers import process_map
from alcembed.text.document_ends import marking_ends
from alcembed.text.markup.links import LANGUAGE_CODE

_MIN_PARALLEL_MEGABYTES = 0.5  # below this, starting workers takes longer than the work
_START: Record = {"file": 0, "end": 0, "read": 0, "articles": 0, "paragraphs": 0, "dropped": {}}


def extract(
    sources: Sequence[Path],
    language: str,
    output: Path | None = None,
    record: Path | None = None,
    resume: Path | None = None,
    threads: int = 1,
    ends: Path | None = None,
) -> Record:
    """Write the articles' prose to `output`, or to stdout, and return the counts of pages."""
    code = _wikipedia_code(language)
    files = dump_files(sources)
    _check_targets(files, {"--output": output, "--record": record, "--ends": ends}, resume)
    refuse_copies(files)
    megabytes = [file.stat().st_size / 1e6 for file in files]
    if sum(megabytes) < _MIN_PARALLEL_MEGABYTES:
        threads = 1
    # Progress is counted in whole batches, so that of other batches cannot be taken up.
    settings = {"language": code, "block_bytes": BLOCK_BYTES}
    with (
        process_map(threads) as map_batches,
        sharded_output(output, resume, files, settings) as shards,
        marking_ends(ends, resume, shards.state.get("paragraphs", 0)) as mark_ends,
    ):
        state = shards.state or _START
        done = sum(megabytes[: state["file"]]) + state["read"] / 1e6
        with progress("extract", sum(megabytes), "MB", done) as advance:
            for number in range(state["file"], len(files)):
                if number > state["file"]:
                    state = state | {"file": number, "end": 0, "read": 0}
                with closing(read_batches(files[number], threads, state["end"])) as batches:
                    for result in map_batches(partial(extract_batch, code), batches):
                        advance((result.bytes_read - state["read"]) / 1e6)
                        mark_ends(state["paragraphs"] + n for n in accumulate(result.lengths))
                        state = _state_after(state, result)
                        shards.append(result.text, state)
                advance(megabytes[number] - state["read"] / 1e6)
        counts = _counts(state)
        if record:
            write_record(record, counts | {"files": [describe_file(file) for file in files]})
    log(_summary(counts))
    return counts


def _wikipedia_code(language: str) -> str:
    """Any Wikipedia's code will do. What cannot be one gets the table's suggestion."""
    code = language_code(language)
    return code if LANGUAGE_CODE.fullmatch(code) else find_language(language).code


def _check_targets(files: list[Path], targets: dict[str, Path | None], resume: Path | None) -> None:
    if resume and not targets["--output"]:
        raise AlcembedError("--resume needs --output: what went to stdout cannot be taken up.")
    flags: dict[Path, str] = {}
    for flag, target in targets.items():
        if target and (other := flags.setdefault(target.resolve(), flag)) != flag:
            raise AlcembedError(f"{other} and {flag} are both {target}. Give each its own file.")
        # Writing replaces the target, so it must be neither a dump, a folder nor a device.
        if (
            target
            and target.exists()
            and (not target.is_file() or any(map(target.samefile, files)))
        ):
            raise AlcembedError(f"{target} cannot be replaced. Choose another file to write.")


def _state_after(state: Record, result: BatchText) -> Record:
    return {
        "file": state["file"],
        "end": result.end,
        "read": result.bytes_read,
        "articles": state["articles"] + len(result.lengths),
        "paragraphs": state["paragraphs"] + sum(result.lengths),
        "dropped": Counter(state["dropped"]) + result.dropped,
        "mended": state.get("mended", 0) + result.mended,
    }


def _counts(state: Record) -> Record:
    return {
        "pages": state["articles"] + sum(state["dropped"].values()),
        "articles": state["articles"],
        "paragraphs": state["paragraphs"],
        "dropped": dict(sorted(state["dropped"].items())),
    } | ({"mended": state["mended"]} if state.get("mended") else {})


def _summary(counts: Record) -> str:
    dropped = ", ".join(f"{why.replace('_', ' ')} {n:,}" for why, n in counts["dropped"].items())
    summary = (
        f"extract: {counts['paragraphs']:,} paragraphs from {counts['articles']:,} of "
        f"{counts['pages']:,} pages; dropped: {dropped or 'none'}"
    )
    if "mended" in counts:
        summary += f"; characters that XML forbids became spaces in {counts['mended']:,} page(s)"
    return summary
