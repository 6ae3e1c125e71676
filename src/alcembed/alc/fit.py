"""Fitting the estimators, which turn a word's contexts into the word's vector."""

from pathlib import Path

from threadpoolctl import threadpool_limits

from alcembed.alc.equations import Equations
from alcembed.alc.means import context_means
from alcembed.alc.positional_fit import fit_positional, profiles_of
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.model.folder import SUBWORDS_FILE, open_vectors_of, write_transform
from alcembed.runtime.files import atomic
from alcembed.settings import AlcSettings


def fit_transform(
    encoded: Path, trained: Path, output: Path, settings: AlcSettings, threads: int = 1
) -> None:
    corpus = EncodedCorpus.open(encoded)
    vectors = open_vectors_of(corpus, trained)
    means = context_means(corpus.ids, vectors, settings.window, threads, show_progress=True)
    counts = corpus.vocabulary.counts
    kind = "fasttext" if (trained / SUBWORDS_FILE).exists() else "glove"
    with threadpool_limits(threads):
        equations = Equations.to_fit(vectors, means, counts, settings.weighting)
        positional = fit_positional(corpus.ids, counts, vectors, profiles_of(means, counts), kind)
    arrays = equations._asdict() | positional.arrays()
    with atomic(output) as scratch:
        write_transform(scratch, equations.solve(), vectors, settings, **arrays)
