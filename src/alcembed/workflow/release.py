"""The `release` stage: all that is new of a source goes into results/ at once."""

from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.model import export
from alcembed.model.folder import RECORD_FILE
from alcembed.model.result_names import bin_name
from alcembed.runtime.files import flush, link_or_copy, move_into_place, read_record, remove
from alcembed.settings import Kind
from alcembed.workflow import layout
from alcembed.workflow.inventory import KINDS, PublishedCorpus, write_stored
from alcembed.workflow.schedule import Schedule


def release(name: str, tokens_only: bool = False, threads: int = 1) -> None:
    """Nothing in results/ changes until the new files are whole, and the former ones go first."""
    schedule = Schedule.read(name)
    results = _path(schedule, layout.RESULTS)
    models = [] if tokens_only else schedule.new_models
    with export.staging_folder(results, "tokens" if tokens_only else "release") as staging:
        written = _stage_corpus(schedule, staging, tokens_only) if models or tokens_only else []
        for kind in models:
            written += _stage_model(schedule, kind, staging, threads)
        if models:
            folders = [(staging if kind in models else results) / kind for kind in schedule.models]
            _require_one_corpus(name, folders)
        if not tokens_only:
            for kind in {*schedule.models} - {*models}:
                written += export.write_missing_exports(results / kind, staging, threads)
        flush(staging)  # now, so that the former files are not away while this takes its time
        if models or tokens_only:
            _make_way(schedule, models)
        for file in written:
            (results / file).parent.mkdir(exist_ok=True)
            move_into_place(staging / file, results / file)


def _path(schedule: Schedule, pattern: str, kind: str = "") -> Path:
    return Path(pattern.format(name=schedule.name, db=schedule.database, kind=kind))


def _corpus(schedule: Schedule) -> PublishedCorpus:
    files = schedule.files
    text = read_record(files.text_record)
    if schedule.corpus:
        manifest = schedule.corpus.manifest
    else:
        manifest = read_record(files.manifest) if files.manifest else None
    return PublishedCorpus(
        recipes=(
            schedule.text.model_copy(update={"inputs": text["files"]}),
            schedule.recipes["tokenize"],
        ),
        text=text,
        tokenizer=read_record(files.tokens_record),
        manifest=manifest,
    )


def _stage_corpus(schedule: Schedule, staging: Path, tokens_only: bool) -> list[str]:
    """The record comes last, so that it never describes other tokens than those beside it."""

    def within(pattern: str) -> str:
        return str(_path(schedule, pattern).relative_to(staging.parent))

    copies = {within(layout.TOKENS): _path(schedule, layout.WORK_TOKENS)}
    if not schedule.has_new_tokens:
        made_again = tokens_only and read_record(_path(schedule, layout.TOKENS_RECORD))
        if made_again and made_again["tokens"] != _corpus(schedule).tokenizer["tokens"]:
            raise _not_repeated(schedule.name, "The tokens")
        copies = copies if tokens_only else {}
    elif schedule.files.document_ends.exists():
        copies[within(layout.PUBLISHED_ENDS)] = schedule.files.document_ends
    for file, origin in copies.items():
        (staging / file).parent.mkdir(exist_ok=True)
        link_or_copy(origin, staging / file)
    if not schedule.has_new_tokens:
        return list(copies)
    write_stored(staging / within(layout.CORPUS_RECORD), _corpus(schedule))
    return [*copies, within(layout.CORPUS_RECORD)]


def _stage_model(schedule: Schedule, kind: Kind, staging: Path, threads: int) -> list[str]:
    files, corpus = schedule.files, _corpus(schedule)
    sources = export.ExportInputs(
        _path(schedule, layout.ENCODED),
        files.trained[kind],
        files.transform[kind],
        files.text_record,
        files.tokens_record,
    )
    chain = [corpus.recipes[0], *schedule.chain(kind)[1:]]
    history = {
        "dump_date": corpus.manifest and corpus.manifest["date"],
        "manifest": corpus.manifest,
        "made_from": [recipe.model_dump() for recipe in chain],
    }
    return export.write_set(kind, schedule.database, sources, staging, threads, history)


def _require_one_corpus(name: str, folders: list[Path]) -> None:
    records = [read_record(folder / RECORD_FILE) for folder in folders]
    if len({record["corpus"]["fingerprint"] for record in records}) > 1:
        raise _not_repeated(name, "The encoded corpus")


def _not_repeated(name: str, what: str) -> AlcembedError:
    return AlcembedError(
        f"{what} of {name} came out otherwise than for the published models, perhaps because "
        f"a library has changed. `alcembed rebuild {name}` makes them all again."
    )


def _make_way(schedule: Schedule, models: list[Kind]) -> None:
    """Move aside what is replaced, and all that describes it or was made from it."""
    results, database = _path(schedule, layout.RESULTS), schedule.database
    kinds = list(KINDS) if schedule.has_models_of_other_tokens else models
    former = []
    if models and "validate" in schedule.due:
        former += [_path(schedule, layout.REPORT), _path(schedule, layout.VALIDATION)]
        if former[0].exists():
            remove(Path(layout.INDEX))
    present = {kind: files for kind in kinds if (files := export.files_of(kind, database, results))}
    former += [file for files in present.values() for file in files]
    if "fasttext" in kinds and schedule.has_new_fasttext:
        former += results.glob(bin_name(database) + "*")
    if schedule.has_new_tokens:
        former += results.glob(_path(schedule, layout.TOKENS).name + "*")
        former += [_path(schedule, p) for p in (layout.PUBLISHED_ENDS, layout.CORPUS_RECORD)]
    export.supersede(results, former, "-".join(present) or "corpus")
