"""The model under test, opened so that damage to its A is a finding and not an error."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from alcembed.alc.equations import Equations, word_weights
from alcembed.alc.means import context_means
from alcembed.alc.quality import WordIds
from alcembed.corpus.encoded import EncodedCorpus
from alcembed.errors import AlcembedError
from alcembed.model.folder import (
    TRANSFORM_FILE,
    UNREADABLE,
    Matrix,
    ModelFolder,
    Vectors,
    read_transform,
)
from alcembed.runtime.files import sha256_of
from alcembed.settings import AlcSettings
from alcembed.validation.instances import Instances

# Rounding leaves two runs of the solver many orders of magnitude closer than this.
MOST_DEVIATION = 1e-5


@dataclass(frozen=True)
class Subject:
    """`equations` are those of A, summed over all words."""

    corpus: EncodedCorpus
    vectors: Vectors
    alc: AlcSettings
    transform: Matrix
    equations: Equations

    @classmethod
    def open(
        cls,
        corpus: EncodedCorpus,
        vectors: Vectors,
        transform: Path,
        alc: AlcSettings,
        threads: int,
    ) -> Self:
        """An A that cannot be read becomes zeros, and lost equations are worked out again."""
        if len(vectors) != len(corpus.vocabulary):
            raise AlcembedError(f"The vectors of {transform} were trained on another corpus.")
        if not np.isfinite(vectors.sum()):
            raise AlcembedError(f"The vectors of {transform} are not all finite. Train them again.")
        matrix = np.zeros((vectors.shape[1],) * 2)
        try:
            matrix = read_transform(transform, vectors).reshape(matrix.shape)
            with np.load(transform) as stored:
                equations = Equations(*np.asarray_chkfinite([stored[k] for k in Equations._fields]))
        except (AlcembedError, *UNREADABLE):
            means = context_means(corpus.ids, vectors, alc.window, threads)
            weights = word_weights(corpus.vocabulary.counts, alc.weighting)
            equations = Equations.of(vectors, means, weights)
        return cls(corpus, vectors, alc, matrix, equations)

    @classmethod
    def published(cls, model: ModelFolder, corpus: EncodedCorpus, threads: int) -> Self:
        model.require_trained_on(corpus)
        alc = AlcSettings.model_validate(model.record["alc"], extra="ignore")
        return cls.open(corpus, model.vectors, model.path / TRANSFORM_FILE, alc, threads)

    def fit_without(self, words: WordIds, contexts: Instances) -> Matrix:
        """The A that a fit on all other words gives, without another pass over their contexts."""
        theirs = self.vectors[words], contexts.means_of(words), self.corpus.vocabulary.counts[words]
        return self.equations.without(*theirs, self.alc.weighting).solve()

    def transform_faults(self) -> list[str]:
        if not self.transform.any():
            return ["A is missing, unreadable, empty or fitted on other vectors."]
        gram, moments = self.equations
        with np.errstate(all="ignore"):
            deviation = np.linalg.norm(gram @ (self.transform - self.equations.solve()).T)
        if not deviation <= MOST_DEVIATION * np.linalg.norm(moments):
            return ["A is not the least-squares fit for these vectors and this corpus."]
        return []


def changed_files(model: ModelFolder) -> list[str]:
    """A fault for each exported file that is still there, but not as it was written."""
    faults = []
    for name, checksum in model.record["checksums"].items():
        path = (model.path.parent if name.endswith(".rds") else model.path) / name
        if path.is_file() and sha256_of(path) != checksum:
            faults.append(f"{name} has changed since it was exported.")
    return faults
