"""The min-count sweep: runs on one corpus at several thresholds, judged on the same words."""

from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.model.folder import open_vectors_of, read_transform_settings, reporting_damage
from alcembed.runtime.files import Record, read_record
from alcembed.validation.instances import gather_contexts
from alcembed.validation.reconstruction import HeldOut, reconstruct
from alcembed.validation.scores import score_all
from alcembed.validation.settings import ValidationSettings
from alcembed.validation.subject import Subject
from alcembed.validation.word_lists import speller


class SweepRun(NamedTuple):
    """`models` has the trained folder and the transform of each kind of model."""

    encoded: Path
    models: dict[str, tuple[Path, Path]]


def compare_min_counts(
    runs: list[SweepRun],
    tokens_record: Path,
    settings: ValidationSettings,
    threads: int = 1,
) -> Record:
    """Only the words of the smallest vocabulary are held out, retrieved and scored.

    Words are ordered by count, so it is the start of all the others, with the same ids.
    """
    corpora = [EncodedCorpus.open(run.encoded) for run in runs]
    shared = min((corpus.vocabulary for corpus in corpora), key=len)
    for run, corpus in zip(runs, corpora, strict=True):
        if corpus.vocabulary.words[: len(shared)] != shared.words:
            raise AlcembedError(
                f"{run.encoded} and the other runs are not of one tokenised corpus."
            )
    held_out, normalize = HeldOut.draw(shared.counts, settings), speller(read_record(tokens_record))

    def measure(run: SweepRun, corpus: EncodedCorpus) -> Record:
        reconstruction, scores = {}, {}
        for kind, (trained, transform) in run.models.items():
            with reporting_damage(trained):
                vectors, alc = open_vectors_of(corpus, trained), read_transform_settings(transform)
            subject = Subject.open(corpus, vectors, transform, alc, threads)
            scores[kind] = score_all(settings, shared.words, vectors[: len(shared)], normalize)
            [found] = gather_contexts(corpus, held_out.words, [vectors], alc.window, settings.seed)
            reconstruction[kind] = reconstruct(subject, held_out, found, threads)
        return {"corpus": corpus.record, "reconstruction": reconstruction, "scores": scores}

    with threadpool_limits(1):
        results = sorted(map(measure, runs, corpora), key=lambda each: each["corpus"]["min_count"])
    return {"shared_words": len(shared), "runs": results, "settings": settings.model_dump()}
