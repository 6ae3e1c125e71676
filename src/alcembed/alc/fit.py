"""Fitting A, the matrix that turns the mean of a word's contexts into the word's vector."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from alcembed.alc.equations import Equations
from alcembed.alc.means import context_means
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.model.folder import open_vectors_of, write_transform
from alcembed.runtime.files import atomic
from alcembed.settings import AlcSettings


def fit_transform(
    encoded: Path, trained: Path, output: Path, settings: AlcSettings, threads: int = 1
) -> None:
    corpus = EncodedCorpus.open(encoded)
    vectors = open_vectors_of(corpus, trained)
    means = context_means(corpus.ids, vectors, settings.window, threads, show_progress=True)
    with threadpool_limits(threads):
        equations = Equations.to_fit(vectors, means, corpus.vocabulary.counts, settings.weighting)
    with atomic(output) as scratch:
        write_transform(scratch, equations.solve(), vectors, settings, **equations._asdict())
