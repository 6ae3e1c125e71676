"""The min-count sweep: runs on one corpus at several thresholds, judged on the same words."""

from collections.abc import Sequence
from pathlib import Path

from threadpoolctl import threadpool_limits

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.model.folder import read_transform_settings
from alcembed.runtime.files import Record, read_record
from alcembed.validation.instances import gather_contexts
from alcembed.validation.reconstruction import HeldOut, reconstruct
from alcembed.validation.scores import Normalize, score_all
from alcembed.validation.settings import ValidationSettings
from alcembed.validation.subject import Subject
from alcembed.validation.word_lists import speller


def compare_min_counts(
    runs: list[Path],
    kinds: Sequence[str],
    tokens_record: Path,
    settings: ValidationSettings,
    threads: int = 1,
) -> Record:
    """Each of `runs` is a work folder, with `encoded`, `{kind}` and `{kind}_transform.npz`.

    Words are ordered by count, so the smallest vocabulary is the start of all the others, with
    the same ids. Only its words are held out, retrieved and scored.
    """
    corpora = {run: EncodedCorpus.open(run / "encoded") for run in runs}
    shared = min((corpus.vocabulary for corpus in corpora.values()), key=len)
    for run, corpus in corpora.items():
        if corpus.vocabulary.words[: len(shared)] != shared.words:
            raise AlcembedError(f"{run} and the other runs are not of one tokenised corpus.")
    held_out, normalize = HeldOut.draw(shared.counts, settings), speller(read_record(tokens_record))
    with threadpool_limits(1):
        results = [
            _measure(run, corpus, kinds, held_out, settings, normalize, threads)
            for run, corpus in corpora.items()
        ]
    return {
        "shared_words": len(shared),
        "runs": sorted(results, key=lambda result: result["corpus"]["min_count"]),
        "settings": settings.model_dump(),
    }


def _measure(
    run: Path,
    corpus: EncodedCorpus,
    kinds: Sequence[str],
    held_out: HeldOut,
    settings: ValidationSettings,
    normalize: Normalize,
    threads: int,
) -> Record:
    words = corpus.vocabulary.words[: held_out.candidates]
    result: Record = {"corpus": corpus.record, "reconstruction": {}, "scores": {}}
    for kind in kinds:
        transform = run / f"{kind}_transform.npz"
        alc = read_transform_settings(transform)
        subject = Subject.open(corpus, run / kind, transform, alc, threads)
        vectors = subject.vectors
        result["scores"][kind] = score_all(settings, words, vectors[: len(words)], normalize)
        (contexts,) = gather_contexts(corpus, held_out.words, [vectors], alc.window, settings.seed)
        result["reconstruction"][kind] = reconstruct(subject, held_out, contexts, threads)
    return result
