"""The `release` stage: all that is new of a source goes into results/ at once."""

from pathlib import Path

from alcembed.errors import AlcembedError
from alcembed.model import export
from alcembed.model.folder import RECORD_FILE
from alcembed.model.result_names import bin_name
from alcembed.runtime.files import flush, link_or_copy, move_into_place, read_record, remove
from alcembed.settings import Kind
from alcembed.workflow import layout
from alcembed.workflow.reruns.agenda import Agenda
from alcembed.workflow.reruns.inventory import KINDS, PublishedCorpus, write_stored


def release(name: str, tokens_only: bool = False, threads: int = 1) -> None:
    """Nothing in results/ changes until the new files are whole, and the former ones go first."""
    agenda = Agenda.read(name)
    results = _path(agenda, layout.RESULTS)
    models = [] if tokens_only else agenda.new_models
    with export.staging_folder(results, "tokens" if tokens_only else "release") as staging:
        written = _stage_corpus(agenda, staging, tokens_only) if models or tokens_only else []
        for kind in models:
            written += _stage_model(agenda, kind, staging, threads)
        if models:
            folders = [(staging if kind in models else results) / kind for kind in agenda.models]
            _require_one_corpus(name, folders)
        if not tokens_only:
            for kind in {*agenda.models} - {*models}:
                written += export.write_missing_exports(results / kind, staging, threads)
        flush(staging)  # now, so that the former files are not away while this takes its time
        if models or tokens_only:
            _make_way(agenda, models)
        for file in written:
            (results / file).parent.mkdir(exist_ok=True)
            move_into_place(staging / file, results / file)


def _path(agenda: Agenda, pattern: str, kind: str = "") -> Path:
    return Path(pattern.format(name=agenda.name, db=agenda.database, kind=kind))


def _corpus(agenda: Agenda) -> PublishedCorpus:
    files = agenda.files
    text = read_record(files.text_record)
    if agenda.corpus:
        manifest = agenda.corpus.manifest
    else:
        manifest = read_record(files.manifest) if files.manifest else None
    return PublishedCorpus(
        recipes=(
            agenda.text.model_copy(update={"inputs": text["files"]}),
            agenda.recipes["tokenize"],
        ),
        text=text,
        tokenizer=read_record(files.tokens_record),
        manifest=manifest,
    )


def _stage_corpus(agenda: Agenda, staging: Path, tokens_only: bool) -> list[str]:
    """The record comes last, so that it never describes other tokens than those beside it."""

    def within(pattern: str) -> str:
        return str(_path(agenda, pattern).relative_to(staging.parent))

    copies = {within(layout.TOKENS): _path(agenda, layout.WORK_TOKENS)}
    if not agenda.has_new_tokens:
        made_again = tokens_only and read_record(_path(agenda, layout.TOKENS_RECORD))
        if made_again and made_again["tokens"] != _corpus(agenda).tokenizer["tokens"]:
            raise _not_repeated(agenda.name, "The tokens")
        copies = copies if tokens_only else {}
    elif agenda.files.document_ends.exists():
        copies[within(layout.PUBLISHED_ENDS)] = agenda.files.document_ends
    for file, origin in copies.items():
        (staging / file).parent.mkdir(exist_ok=True)
        link_or_copy(origin, staging / file)
    if not agenda.has_new_tokens:
        return list(copies)
    write_stored(staging / within(layout.CORPUS_RECORD), _corpus(agenda))
    return [*copies, within(layout.CORPUS_RECORD)]


def _stage_model(agenda: Agenda, kind: Kind, staging: Path, threads: int) -> list[str]:
    files, corpus = agenda.files, _corpus(agenda)
    sources = export.ExportInputs(
        _path(agenda, layout.ENCODED),
        files.trained[kind],
        files.transform[kind],
        files.text_record,
        files.tokens_record,
    )
    chain = [corpus.recipes[0], *agenda.chain(kind)[1:]]
    history = {
        "dump_date": corpus.manifest and corpus.manifest["date"],
        "manifest": corpus.manifest,
        "made_from": [recipe.model_dump() for recipe in chain],
    }
    return export.write_set(kind, agenda.database, sources, staging, threads, history)


def _require_one_corpus(name: str, folders: list[Path]) -> None:
    records = [read_record(folder / RECORD_FILE) for folder in folders]
    if len({record["corpus"]["fingerprint"] for record in records}) > 1:
        raise _not_repeated(name, "The encoded corpus")


def _not_repeated(name: str, what: str) -> AlcembedError:
    return AlcembedError(
        f"{what} of {name} came out otherwise than for the published models, perhaps because "
        f"a library has changed. `alcembed rebuild {name}` makes them all again."
    )


def _make_way(agenda: Agenda, models: list[Kind]) -> None:
    """Move aside what is replaced, and all that describes it or was made from it."""
    results, database = _path(agenda, layout.RESULTS), agenda.database
    kinds = list(KINDS) if agenda.has_models_of_other_tokens else models
    former = []
    if models and "validate" in agenda.due:
        former += [_path(agenda, layout.REPORT), _path(agenda, layout.VALIDATION)]
        if former[0].exists():
            remove(Path(layout.INDEX))
    present = {kind: files for kind in kinds if (files := export.files_of(kind, database, results))}
    former += [file for files in present.values() for file in files]
    if "fasttext" in kinds and agenda.has_new_fasttext:
        former += results.glob(bin_name(database) + "*")
    if agenda.has_new_tokens:
        former += results.glob(_path(agenda, layout.TOKENS).name + "*")
        former += [_path(agenda, p) for p in (layout.PUBLISHED_ENDS, layout.CORPUS_RECORD)]
    export.supersede(results, former, "-".join(present) or "corpus")
