"""The validation stage: every figure that a report shows, as one record."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from alcembed.alc.estimators import Estimator, PaperEstimator
from alcembed.alc.positional import PositionalEstimator
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.model.folder import TRANSFORM_FILE, ModelFolder
from alcembed.runtime.files import Record, write_record
from alcembed.runtime.progress import log
from alcembed.validation.instances import gather_contexts
from alcembed.validation.reconstruction import HeldOut, reconstruct
from alcembed.validation.repetition import measure_repetition
from alcembed.validation.scores import score_all
from alcembed.validation.settings import ValidationSettings
from alcembed.validation.subject import Subject, changed_files
from alcembed.validation.unseen import measure_unseen
from alcembed.validation.verdict import judge_model, worst
from alcembed.validation.word_lists import compare_neighbors, default_words, speller

FORMAT_VERSION = 2


def validate(
    encoded: Path, models: list[Path], output: Path, settings: ValidationSettings, threads: int = 1
) -> None:
    """Test the model folders in `models`, all trained on `encoded`, and write validation.json."""
    # BLAS's own threads spin while they wait, which wastes cores that other jobs share.
    with threadpool_limits(1):
        record = _measure(EncodedCorpus.open(encoded), models, settings, threads)
    write_record(output, record)
    log(f"verdict on {record['database']}: {record['verdict']['grade']}")


def _measure(
    corpus: EncodedCorpus, folders: list[Path], settings: ValidationSettings, threads: int
) -> Record:
    models = [ModelFolder.open(folder) for folder in folders]
    subjects = [Subject.published(model, corpus, threads) for model in models]
    records = [model.record for model in models]
    kinds = [record["kind"] for record in records]
    if len(set(kinds)) < len(kinds) or len({subject.alc.window for subject in subjects}) > 1:
        raise AlcembedError("Give at most one model of each kind, both from the same run.")
    source, vocabulary = records[0], corpus.vocabulary
    normalize = speller(source["tokenizer"])

    # First, so that a bad file is refused before any pass over the corpus.
    scores = [score_all(settings, vocabulary.words, s.vectors, normalize) for s in subjects]
    asked = list(dict.fromkeys(normalize(word.strip()) for word in settings.words))
    asked = asked or default_words(vocabulary, source["language"])
    shown = [word for word in asked if word in vocabulary.ids]
    held_out = HeldOut.draw(vocabulary.counts, settings)
    with ThreadPoolExecutor(max(threads - 1, 1)) as pool:
        changes = pool.map(changed_files, models)
        all_contexts = gather_contexts(
            corpus,
            np.array([*held_out.words, *(vocabulary.ids[word] for word in shown)]),
            [subject.vectors for subject in subjects],
            subjects[0].alc.window,
            settings.seed,
        )
        repetition = measure_repetition(corpus, settings.seed)
    distinct_tokens = round(corpus.record["tokens"] * (1 - repetition["boilerplate_share"]))
    estimators = {
        kind: (subject.vectors, _estimators(model, subject))
        for kind, model, subject in zip(kinds, models, subjects, strict=True)
    }
    unseen = measure_unseen(corpus, estimators, settings, threads)

    reconstruction, neighbors, verdicts = {}, {}, {}
    for kind, subject, contexts, changed in zip(
        kinds, subjects, all_contexts, changes, strict=True
    ):
        faults = subject.transform_faults() + changed
        reconstruction[kind] = reconstruct(subject, held_out, contexts, threads)
        on_unseen = unseen["models"].get(kind, {}).get("paper")
        verdicts[kind] = judge_model(on_unseen, reconstruction[kind], distinct_tokens, faults)
        neighbors[kind] = compare_neighbors(
            shown, vocabulary, contexts, subject.transform, settings.neighbors
        )
    return {
        "format_version": FORMAT_VERSION,
        "database": source["database"],
        "language": source["language"],
        "dump_date": source["dump_date"] or _date_in_names(source["text"]["files"]),
        "verdict": {"grade": worst([v["grade"] for v in verdicts.values()]), "models": verdicts},
        "corpus": corpus.record,
        "text": {key: value for key, value in source["text"].items() if key != "files"},
        "tokenizer": source["tokenizer"]["settings"],
        "repetition": repetition,
        "unseen": unseen,
        "reconstruction": reconstruction,
        "scores": dict(zip(kinds, scores, strict=True)),
        "neighbors": neighbors,
        "unknown_words": [word for word in asked if word not in shown],
        "models": {r["kind"]: {"alc": r["alc"], "training": r["training"]} for r in records},
        "settings": settings.model_dump(),
        "version": version("alcembed"),
    }


def _estimators(model: ModelFolder, subject: Subject) -> dict[str, Estimator]:
    """Those that the model has. Damage to their file is among the subject's faults."""
    paper = PaperEstimator(subject.vectors, subject.transform, subject.alc.window)
    with suppress(AlcembedError):
        read = PositionalEstimator.stored_in(model.path / TRANSFORM_FILE)
        if read and subject.transform.any():
            return {"paper": paper, "positional": read()}
    return {"paper": paper}


def _date_in_names(files: list[Record]) -> str | None:
    """The date of a dump that the user fetched, if its files keep Wikimedia's names."""
    found = [re.search(r"wiki-(\d{4})(\d\d)(\d\d)-", file["name"]) for file in files]
    dates = {"-".join(match.groups()) if match else None for match in found}
    return dates.pop() if len(dates) == 1 else None
